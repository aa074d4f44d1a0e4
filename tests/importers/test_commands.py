import copy
import hashlib
import json
import pickle
import random

import pytest

from support import cli, lines, shared
from unswayed import InputError
from unswayed.importers import import_transcript, read_transcript
from unswayed.importers.transcript import FORMATS
from unswayed_verifier import check, verify

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and several writers."
BLIND = f'participant,text,prompt,time\nana,"{ANA}",{Q},2026-03-01\nbo,SQLite,{Q},2026-03-02\n'


def run(prompt=Q, **seat):
    return [
        {"event": "open", "id": "d", "protocol": "observed", "question": Q, "participants": [{"name": "ana", **seat}]},
        {"event": "join", "id": "d", "name": "bo"},
        {"event": "answer", "id": "d", "by": "ana", "text": ANA, "prompt": Q},
        {"event": "answer", "id": "d", "by": "bo", "text": "SQLite", "prompt": prompt},
    ]


def test_an_import_never_proves_a_lock(ledger, saved):
    path = saved(BLIND, "answers.csv")
    cli("check", path)
    cli("import", path)
    (found,) = json.loads(cli("verify", "--json", status=4).stdout)["deliberations"]
    assert (found["capture"], found["gates"]) == ("import", {"G1": "pass", "G2": "unproven"})
    source = ledger._log.chain(found["id"]).opening.content.imported
    assert (source.format, source.file) == ("csv", "answers.csv")
    assert source.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("content", [BLIND, lines(run())])
def test_importing_again_under_another_name_adds_nothing(ledger, saved, content):
    cli("import", saved(content, "one"))
    before = ledger.checkpoint()
    done = cli("import", saved(content, "two"), "--moderator", "ana")
    assert "already imported" in done.stdout and "other moderators" in done.stderr
    assert ledger.checkpoint() == before


def test_a_taken_id_refuses_the_whole_file(ledger, saved):
    import_transcript(ledger, read_transcript(saved(lines(run()))))
    before = ledger.checkpoint()
    other = [event | {"id": "e"} for event in run()] + run()
    assert "already has another deliberation 'd'" in cli("import", saved(lines(other)), status=2).stderr
    assert ledger.checkpoint() == before


def test_a_file_cannot_add_to_a_live_deliberation(ledger, saved):
    ledger.open("d", Q, ["ana"])
    assert "line 1: the file does not open 'd'" in cli("import", saved(lines(run()[2:3])), status=2).stderr


def test_a_bad_file_is_refused_whole_and_the_others_go_on(ledger, saved):
    bad = saved(lines([*run(), {"event": "answer", "id": "d", "by": "cy", "text": "x"}]), "bad.jsonl")
    good = saved(BLIND, "good.csv")
    for command in "import", "check":
        done = cli(command, bad, "absent.json", good, status=2)
        assert "bad.jsonl: line 5" in done.stderr and "absent.json: No such file" in done.stderr
        assert "csv-" in done.stdout
    assert [one.id[:4] for one in verify().deliberations] == ["csv-"]


def test_two_files_with_one_id_are_both_judged(saved):
    done = cli("check", "--json", saved(lines(run()), "a"), saved(lines(run(f"{Q} {ANA}")), "b"), status=1)
    assert [one["verdict"] for one in json.loads(done.stdout)["deliberations"]] == ["pass", "fail"]


def test_an_event_file_with_public_keys_is_checked_without_the_private_ones(ledger, saved):
    from unswayed.format.signing import Signer

    path = saved(lines(run(key=Signer().key)))
    cli("check", path)
    cli("import", path)


@pytest.mark.parametrize("write", [json.dumps, lambda events: "\ufeff\r\n" + lines(events).replace("\n", "\r\n\r\n")])
def test_events_as_editors_save_them_are_read(statuses, write):
    assert statuses(write(run(f"{Q} {ANA}"))) == {"ana": "independent", "bo": "saw ana"}


def test_a_moderator_can_be_named_in_an_event_file_and_a_stranger_is_reported(saved):
    done = cli("check", saved(lines(run(f"{Q} {ANA}"))), "--moderator", "Bo", "--moderator", "zed", status=None)
    assert "saw" not in done.stdout
    assert "'zed' matches nobody" in done.stderr and "'Bo'" not in done.stderr


def test_a_folder_says_what_it_skipped_and_never_passes_empty(saved, home):
    for name, content in {"LICENSE": "MIT", "settings.json": {"a": 1}, ".hidden.json": "{"}.items():
        saved(content, f"runs/{name}")
    assert "holds no transcript" in cli("check", "runs", status=2).stderr
    saved(BLIND, "runs/answers.csv")
    skipped = cli("check", "runs").stderr
    assert "LICENSE" in skipped and "settings.json" in skipped and "hidden" not in skipped
    cli("check", "runs", "--strict", status=2)
    cli("check", "runs/settings.json", status=2)
    saved('{"messages": [', "runs/cut.json")
    saved("Internal Server Error", "runs/lost.json")
    errors = cli("check", "runs", status=2).stderr
    assert "error: runs/cut.json: line 1, column 15" in errors and "error: runs/lost.json" in errors


def test_a_transcripts_events_are_plain_json(saved):
    events = read_transcript(saved(BLIND)).events
    assert json.loads(json.dumps(events)) == events
    assert [event["event"] for event in events] == ["open", "ask", "answer", "ask", "answer", "close"]


def test_a_pickle_is_never_loaded(saved):
    with pytest.raises(InputError, match="pickle"):
        read_transcript(saved(pickle.dumps({"q": []})))


@pytest.mark.parametrize("content", ["", "[" * 100_000, "[]", "{}", '{"a": ' + "9" * 5000 + "}", b"\0\1\2\xff"])
@pytest.mark.parametrize("format", [None, *FORMATS])
def test_nonsense_is_refused_in_every_format(saved, content, format):
    with pytest.raises(InputError, match=r"run\.json"):
        read_transcript(saved(content), format=format)


def test_the_help_names_every_format():
    words = cli("check", "--help").stdout.replace("-\n", "-")
    assert all(format in "".join(words.split()) for format in FORMATS)


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize(
    "sample",
    ["autogen/roundrobin.state.json", "autogen/roundrobin.taskresult.json", "plurals/graph.json",
     "otlp/pydantic_ai_panel.otlp.json", "ag2/groupchat_1.json", "otel-dialects/anyagent_OPENAI.json"],
)  # fmt: skip
def test_a_mangled_file_is_refused_or_judged_and_never_crashes(saved, sample):
    original, chance, judged = json.loads(shared(f"transcripts/{sample}").read_text()), random.Random(4), 0
    for _ in range(100):
        document = copy.deepcopy(original)
        for holder, key in chance.sample(list(places(document)), 2):
            holder[key] = chance.choice(
                [None, "", " ", "x" * 300, "\ud83d", -1, 10**400, 1.5, True, [], {}, [[]], [{}]]
            )
        try:
            transcript = read_transcript(saved(document))
        except InputError:
            continue
        judged += len(check(transcript.events).deliberations)
    assert judged > 10


def test_a_review_is_signed_and_never_changes_the_verdict(ledger, saved):
    cli("import", saved(lines([*run(f"{Q} {ANA}"), {"event": "close", "id": "d"}])))
    review = ["--by", "dee", "--decision", "accept", "--reason"]
    assert json.loads(cli("review", "d", *review, "Only advisory.").stdout)["entry"] == 5
    assert ledger._log.records("d")[5].content.reason == "Only advisory."
    cli("verify", status=1)
    assert "blank" in cli("review", "d", *review, " ", status=2).stderr
    assert "no deliberation 'e'" in cli("review", "e", *review, "x", status=2).stderr
