"""Real transcripts against what is known of who saw what."""

import json
import re
from collections import Counter, defaultdict

import pytest

from support import ROOT, cli, shared
from unswayed.drafting.events import Answer
from unswayed.importers import Transcript, read_transcript, read_transcripts
from unswayed_verifier import check


def judged(transcript, approved=None):
    """Each answer's event with its status."""
    return [
        (transcript._events[answer.entry], answer)
        for judgement in check(transcript.events, approved=approved).deliberations
        for answer in judgement.answers
    ]


def wire_of(transcript):
    wire = transcript.file.with_name(transcript.file.name.split(".")[0] + ".wire.json")
    return {call["reply"][:6]: call["saw"] for call in json.loads(wire.read_text())}


def truly_saw(transcript, approved):
    """For each answer in turn: its event, its status, and whom it was shown directly."""
    answers, spoken = judged(transcript, approved), defaultdict(set)
    authors = {event.text[:6]: event.by for event, _ in answers}
    for event, answer in answers:
        if transcript.format == "du-debate":
            peers = transcript._participants if event.round > 1 else set()
        elif transcript.format == "ag2":
            peers = set(spoken[event.id])
        else:
            peers = {authors[tag] for tag in wire_of(transcript)[event.text[:6]]}
        spoken[event.id].add(event.by)
        yield event, answer, peers - {event.by}


@pytest.fixture(scope="module")
def counts(tmp_path_factory):
    """Plurals' files have personas and no times, so each gets one `approve --yes`."""
    folders = [shared(f"transcripts/{name}") for name in ("du-debate", "autogen", "plurals", "otlp", "ag2")]
    found = defaultdict(Counter)
    for transcript in read_transcripts(folders):
        if not isinstance(transcript, Transcript):
            assert transcript.skipped and re.search(r"LICENSE|\.wire\.json", transcript.file.name), transcript.reason
            continue
        count = found[transcript.format]
        count["files"] += 1
        approved = tmp_path_factory.mktemp("approval") / "approved.toml"
        if transcript.format.startswith("plurals"):
            cli("approve", transcript.file, "--yes", "-o", approved)
        for _, answer, peers in truly_saw(transcript, approved if approved.exists() else None):
            count["exposed" if peers else "blind", answer.status] += 1
            count["sources missed"] += answer.status == "contaminated" and not peers <= set(answer.saw)
    return found


def test_no_blind_answer_is_accused_and_no_exposed_one_is_cleared(counts):
    assert len(counts) == 7
    for format, count in counts.items():
        wrong = count["blind", "contaminated"], count["exposed", "independent"], count["sources missed"]
        assert wrong == (0, 0, 0), format


@pytest.mark.parametrize("format", ["du-debate", "autogen-state", "otel"])
def test_recorded_prompts_give_a_definite_status(counts, format):
    count = counts[format]
    definite = count["blind", "independent"] + count["exposed", "contaminated"]
    assert definite >= 0.99 * (definite + count["blind", "unknown"] + count["exposed", "unknown"]) > 0


@pytest.mark.parametrize(("format", "listed_too_early"), [("plurals", 0), ("plurals-csv", 1)])
def test_without_times_the_first_speakers_of_a_leaking_run_stay_unknown(counts, format, listed_too_early):
    """So does an answer that the CSV lists before the one that it saw."""
    assert (counts[format]["blind", "unknown"], counts[format]["exposed", "unknown"]) == (5, listed_too_early)


def test_the_counts_in_the_docs_are_not_stale(counts):
    page = (ROOT / "docs/importing.md").read_text()
    keys = [
        "files",
        ("blind", "independent"),
        ("blind", "unknown"),
        ("exposed", "contaminated"),
        ("exposed", "unknown"),
    ]
    rows = [f"| `{name}` | {' | '.join(str(count[key]) for key in keys)} |" for name, count in counts.items()]
    assert [row for row in rows if row not in page] == []


def test_separate_branches_are_shown_not_to_be_blind(home):
    done = cli("check", shared("transcripts/autogen/graphflow_two_branches.state.json"), status=1)
    assert "junior saw pm" in done.stdout
    assert "SQLite, because one small server handles our load" in done.stdout
    assert "graphflow_two_branches.state.json, $.agent_states.junior.agent_state.llm_context" in done.stdout
    assert "system message" in done.stdout
    assert list(home.iterdir()) == []


def test_a_moderator_may_see_everything():
    fan_in = shared("transcripts/autogen/graphflow_fanin.state.json")
    cli("check", fan_in, status=1)
    cli("check", fan_in, "--moderator", "chair")


def test_order_in_a_task_result_is_no_evidence():
    done = cli("check", shared("transcripts/autogen/roundrobin.taskresult.json"), status=4)
    assert "save_state" in done.stdout


@pytest.mark.parametrize(
    ("name", "agent", "statuses"),
    [
        ("agentevals_helm_2", "helm_agent", ["independent"]),
        ("agentevals_tempo_export_with_batches", "helm_agent", ["independent"]),
        ("anyagent_OPENAI", "any_agent", ["unknown"]),
        ("anyagent_LANGCHAIN", "any_agent", ["unknown", "unknown"]),
    ],
)
def test_a_dialect_gives_each_answer_once_and_no_tool_call(name, agent, statuses):
    transcript = read_transcript(shared(f"transcripts/otel-dialects/{name}.json"))
    assert transcript._participants == {agent}
    assert [answer.status for _, answer in judged(transcript)] == statuses
    assert all(
        event.text and "tool.name" not in event.text for event in transcript._events if isinstance(event, Answer)
    )


def test_no_api_key_or_setting_reaches_the_ledger(ledger, home):
    cli("import", shared("transcripts/plurals"))
    stored = b"".join(file.read_bytes() for file in (home / "ledger").iterdir())
    assert b"ANS000" in stored
    assert b"dummy-not-a-key" not in stored and b"127.0.0.1" not in stored


def test_checking_a_case_gives_the_gates_of_recording_it():
    expected = json.loads(shared("cases/expected.json").read_text())
    result = json.loads(cli("check", "--json", *(shared(f"cases/{n}.jsonl") for n in expected), status=1).stdout)
    assert len(result["deliberations"]) == len(expected)
    for found, (name, wanted) in zip(result["deliberations"], expected.items(), strict=True):
        assert found["file"].endswith(f"{name}.jsonl")
        assert wanted["gates"].items() <= found["gates"].items(), name
