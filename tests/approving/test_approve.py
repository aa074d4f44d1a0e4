import json
import tomllib

import pytest

from approving.loans import ANSWERS, loan, run, save, texts, verdicts
from support import cli, lines, shared

SOURCES = ["--source", "lookup_document", "--source", "calculator"]


def test_yes_replaces_no_opening_that_someone_else_signed_into_a_run(ledger, home):
    cli("approve", save(home, loan(1), loan(2)), "-o", "a.toml", "--by", "eve", "--yes")
    signed = {"event": "approval", "id": "r3", **tomllib.loads((home / "a.toml").read_text(encoding="utf-8"))}
    cli("record", stdin=lines([*loan(3, " Be extra strict."), signed]))
    assert "eve has approved another opening" in cli("approve", "--id", "r3", "--by", "dee", "--yes").stderr
    assert verdicts("verify") == ["unproven"]


def test_a_listed_approver_can_approve_what_an_unlisted_one_has(ledger, home):
    cli("record", stdin=lines([*loan(1), *loan(2)]))
    cli("approve", "--by", "eve", "--yes")
    listed = cli("keys", "generate", "dee").stdout.strip()
    (home / "trust.toml").write_text(f'[approvers]\ndee = "{listed}"\n')
    assert verdicts("verify", "--trust", "trust.toml") == ["unproven"] * 2
    cli("approve", "--by", "dee", "--yes", "--trust", "trust.toml")
    assert verdicts("verify", "--trust", "trust.toml") == ["pass"] * 2


@pytest.mark.parametrize(
    ("honest", "more", "leaks"),
    [
        ("agno-in-turn", [], {"agno-leak-notes": "fail", "agno-leak-routed": "unproven"}),
        ("agno-at-once", [], {"agno-in-turn": "pass", "agno-leak-routed": "unproven"}),
        ("smolagents-in-turn", ["--source", "final_answer"], {"smolagents-leak-notes": "fail"}),
    ],
)
def test_three_runs_of_a_service_explain_its_others_and_no_leak(home, honest, more, leaks):
    folder = shared("runs/service")
    events = list(map(json.loads, (folder / f"{honest}.jsonl").read_text(encoding="utf-8").splitlines()))
    first = list(dict.fromkeys(event["id"] for event in events))[:3]
    cli("approve", save(home, (one for one in events if one["id"] in first)), "-o", "a.toml", "--yes", *SOURCES, *more)
    assert set(verdicts("check", folder / f"{honest}.jsonl", "--approved", "a.toml")) == {"pass"}
    before = (home / "a.toml").read_bytes()
    for name, verdict in leaks.items():
        cli("approve", folder / f"{name}.jsonl", "-o", "a.toml", "--yes")
        assert (home / "a.toml").read_bytes() == before
        assert set(verdicts("check", folder / f"{name}.jsonl", "--approved", "a.toml")) == {verdict}


def test_constant_text_stays_and_the_case_becomes_a_blank(home):
    cli("approve", save(home, loan(1), loan(2)), "-o", "a.toml", "--by", "dee", "--yes")
    assert texts(home) == ["You check credit. File {{same:file}}.", "You check fraud. File {{same:file}}."]
    assert "approved by dee" in cli("check", save(home, loan(77)), "--approved", "a.toml").stdout


@pytest.mark.parametrize("more", [" Be strict.", f" ana: {ANSWERS['ana']}"])
def test_yes_takes_no_opening_that_one_run_does_not_fit(home, more):
    done = cli("approve", save(home, loan(1), loan(2), loan(3, more)), "-o", "a.toml", "--yes")
    assert "Not taken" in done.stderr and not any("fraud" in text for text in texts(home))


def test_a_steered_opening_is_shown_beside_the_usual_one_and_can_be_refused(home):
    runs = save(home, *map(loan, range(4)), loan(8, " Mind the income."), loan(9, " Mind the income."))
    shown = cli("approve", runs, "-o", "a.toml", stdin="y\ny\nn\n").stdout
    assert "bo got 2 different openings" in shown and "Only a peer's output had these words: income" in shown
    assert shown.count("Approve it?") == 3
    assert verdicts("check", runs, "--approved", "a.toml") == ["pass"] * 4 + ["unproven"] * 2


def test_only_a_person_approves_an_outside_blank(home):
    notes = ["Rates rose in May", "Two banks failed", "Wages are flat", "Oil is dear"]
    runs = save(home, *(loan(number, f" News: {note}") for number, note in enumerate(notes)))
    cli("approve", runs, "-o", "a.toml", "--yes")
    assert not any("outside" in text for text in texts(home))
    cli("approve", runs, "-o", "a.toml", stdin="y\n")
    assert "You check fraud. File {{same:file}}. News: {{outside:news}}" in texts(home)
    assert set(verdicts("check", runs, "--approved", "a.toml")) == {"pass"}


def test_yes_takes_no_further_message_that_only_some_runs_have(home):
    def retried(number, nudge):
        opening, ana, bo = run(f"r{number}", {"ana": "Lend?", "bo": "Lend?"})
        yield from (opening, ana, {**bo, "event": "step", "text": "A draft."})
        turns = [
            ("user", "Lend?"),
            ("assistant", "A draft."),
            ("user", "Check it."),
            *([("user", nudge)] if nudge else []),
        ]
        yield {**bo, "prompt": [{"role": role, "content": text} for role, text in turns]}

    runs = save(home, retried(1, ""), retried(2, "Be strict."), retried(3, "Be strict."))
    cli("approve", runs, "-o", "a.toml", "--yes")
    assert texts(home) == ["Check it."]
    assert verdicts("check", runs, "--approved", "a.toml") == ["pass", "unproven", "unproven"]


@pytest.mark.parametrize(
    "varying",
    [
        lambda n: f"Now: 2026-03-02T10:00:0{n}Z",
        lambda n: f"Now: Monday, March 2, 2026 at 10:0{n} AM",
        lambda n: f"request=7c1f23aa-90b1-4e25-8d1c-02f3b6a1e7d{n}",
        lambda n: f"job_4e6dc90ecff64e6e93cc617{n}",
    ],
)
def test_one_run_is_enough_to_show_a_time_or_an_id(home, varying):
    def stamped(first):
        return run("r", {"ana": f"Credit. {varying(first)}", "bo": f"Fraud. {varying(first + 1)}"})

    cli("approve", save(home, stamped(1)), "-o", "a.toml", "--yes")
    assert verdicts("check", save(home, stamped(5)), "--approved", "a.toml") == ["pass"]


@pytest.mark.parametrize(
    "text", ["{{name}} and {{time}}", "a ''' b \" c \\n '", "tab\there\r\nline \x1b[31m \u202e", "风控"]
)
def test_any_prompt_survives_the_file_as_literal_text(home, text):
    runs = save(home, run("r", {"ana": "Lend?", "bo": f"Lend? {text}"}))
    assert "\x1b" not in cli("approve", runs, "-o", "a.toml", "--yes").stdout
    assert verdicts("check", runs, "--approved", "a.toml") == ["pass"]


PIPELINES = [
    *("ok-chain-last-one", "ok-chain-edit-carried", "ok-graph-diamond", "ok-graph-fan-in", "ok-voice-plain-a"),
    *("ok-voice-winner-summary", "ok-fact-same-page-found", "ok-forecast-request-ids", "ok-loan-zh-personas"),
]


@pytest.mark.parametrize("name", PIPELINES)
def test_saying_yes_to_everything_explains_an_honest_pipeline(home, name):
    file = shared(f"runs/pipelines/{name}.jsonl")
    assert "explains 1 of the 1 unread runs" in cli("approve", file, "-o", "a.toml", stdin="y\n" * 20).stdout
    assert "unread" not in cli("check", file, "--approved", "a.toml", status=None).stdout


def test_a_chains_answers_become_allowed_so_that_the_next_run_fits(home):
    def chain(id, first):
        prompts = {"ana": "Lend?", "bo": f"Earlier answers:\nana: {first}\nLend?"}
        return run(id, prompts, ANSWERS | {"ana": first}, protocol="chain")

    cli("approve", save(home, chain("a", ANSWERS["ana"])), "-o", "a.toml", "--yes")
    assert verdicts("check", save(home, chain("b", "Yes, lend!")), "--approved", "a.toml") == ["pass"]


def test_a_moderators_prompt_is_proposed_where_a_panellist_got_its_output(home):
    members = [{"name": "ana"}, {"name": "mo", "role": "moderator"}, {"name": "bo"}]
    brief = "Look at the bank statements of the last six months."
    prompts = {"ana": "Lend?", "mo": "Write a task for the fraud analyst.", "bo": f"Your task: {brief}"}
    runs = save(home, run("r", prompts, ANSWERS | {"mo": brief}, participants=members))
    cli("approve", runs, "-o", "a.toml", "--yes")
    assert "Your task: {{allowed}}" in texts(home) and verdicts("check", runs, "--approved", "a.toml") == ["pass"]


def test_by_signs_into_the_runs_that_it_explains_and_only_once(home):
    cli("init")
    cli("record", save(home, loan(1), loan(2), [{"event": "close", "id": "r1"}], run("plain", {"ana": "Q", "bo": "Q"})))
    assert "unswayed approve --by YOUR_NAME" in cli("verify", status=4).stdout
    assert "Nothing is approved yet" in cli("approve").stdout
    assert "cannot approve" in cli("approve", "--by", "Bo", "--yes", status=2).stderr
    cli("approve", "--id", "r1", "--id", "r2", "--by", "dee", "--yes")
    cli("record", save(home, loan(3), loan(4, " Be strict.")))
    cli("approve", "--by", "dee", "--yes")
    judged = json.loads(cli("verify", "--json", status=4).stdout)
    assert [one["approved_by"] for one in judged["deliberations"]] == ["dee", "dee", None, "dee", None]
    assert judged["size"] == 5 * 3 + 1 + 3
    assert "approval of dee" in cli("verify", "--id", "r1", "--require", "accounted", status=4).stdout


def test_a_file_is_signed_by_approve_and_by_import(home):
    cli("approve", save(home, loan(1), loan(2)), "-o", "a.toml", "--by", "dee", "--yes")
    cli("init")
    cli("record", save(home, loan(3)))
    cli("approve", "--approved", "a.toml")
    for _ in range(2):
        cli("import", save(home, loan(4)), "--approved", "a.toml")
    judged = json.loads(cli("verify", "--json", status=4).stdout)
    assert [(one["gates"]["G1"], one["approved_by"]) for one in judged["deliberations"]] == [("pass", "dee")] * 2
    assert judged["size"] == 2 * 4


def test_many_unread_runs_are_told_of_once_with_the_command(home):
    shown = cli("check", save(home, *map(loan, range(30))), status=4).stdout
    assert shown.count("is unread") == 2 and "In 30 deliberations no leak was found" in shown
    assert "unswayed approve runs.jsonl -o approved.toml" in shown


def test_extending_a_file_keeps_its_comments(home):
    (home / "a.toml").write_text(
        '\ufeff# Read in March.\r\nby = "dee"\r\nsources = ["x"]  # the store\r\n', encoding="utf-8"
    )
    cli("approve", save(home, loan(1)), "-o", "a.toml", "--yes", "--source", "y")
    text = (home / "a.toml").read_text(encoding="utf-8")
    assert (
        text.startswith('# Read in March.\nby = "dee"\nsources = ["x", "y"]  # the store\n') and len(texts(home)) == 2
    )


def test_without_an_answer_nothing_is_written(home):
    assert "--yes" in cli("approve", save(home, loan(1)), "-o", "a.toml", status=2).stderr
    assert not (home / "a.toml").exists()
    assert "would go nowhere" in cli("approve", "runs.jsonl", "--yes", status=2).stderr
