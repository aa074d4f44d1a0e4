import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from histories import opened
from panels import (
    QUESTION,
    TEXTS,
    answer,
    ending,
    event,
    honest,
    leaky,
    opening,
    record,
    reveals,
    sayings,
    stream,
    tick,
    with_id,
)
from support import cli
from unswayed import InputError, Message
from unswayed.capture.shown import Shown
from unswayed.format.content import unpack
from unswayed.proxy.recorder import Recorder
from unswayed_verifier import export, plan_erasure, prove, query, report, verify
from unswayed_verifier.tables import named
from unswayed_verifier.tables.schema import TABLES

ANA = TEXTS["ana"]


def parquet_in(folder):
    return "".join(str(pq.read_table(file).to_pylist()) for file in Path(folder).rglob("*.parquet"))


def everything_shown():
    export("export")
    tables = [query(name).to_pylist() for name in (*(f"FROM {table}" for table in TABLES), *named.names())]
    reports = [report(id, format=form) for id in ("d", None) for form in ("text", "md", "html", "json")]
    return str([tables, reports, verify(), prove("d"), parquet_in("export"), parquet_in("cache")])


def test_nothing_shows_an_answer_before_its_reveal(ledger):
    draft = "A first draft about pelicans that was thrown away unread."
    events = [
        opening(),
        event("attempt", by="ana", text=draft, reason="mentions walruses", prompt=QUESTION),
        answer("ana", stance="marmalade", confidence=0.987, details={"raw": "ocelot"}, prompt=f"You wrote: {draft}"),
        answer("bo", prompt=f"{QUESTION} {ANA}"),
        event("notice", text=f"So far: {ANA}"),
        answer("cy", prompt=f"{TEXTS['bo']} {ANA}"),
    ]
    record(ledger, events)
    secrets = ["invoices must commit", "pelicans", "walruses", "marmalade", "ocelot"]
    shown = everything_shown()
    assert [secret for secret in [*secrets, "0.987"] if secret in shown] == []
    record(ledger, [event("lock"), *reveals("cy", "bo"), event("synthesis", text="Done."), event("close")])
    shown = everything_shown()
    assert "0.987" in shown and TEXTS["bo"] in shown
    assert [secret for secret in secrets if secret in shown] == []
    assert verify().deliberations[0].gates["G1"] == "fail"


def test_absent_participants_attempt_does_not_leave_a_closed_bundle_unproven(ledger):
    gave_up = [
        event("attempt", by="di", text="?", reason="empty", prompt=QUESTION),
        event("absent", by="di", reason="mute"),
    ]
    record(ledger, [opening(names=[*TEXTS, "di"]), *gave_up, *map(answer, TEXTS), *ending()])
    Path("bundle").write_bytes(prove("d"))
    assert verify("bundle").deliberations == verify().deliberations


def test_erasing_a_participant_takes_text_salts_and_copies_from_every_file(ledger, home):
    record(ledger, [json.loads(json.dumps(one).replace('"ana"', '"anastasia"')) for one in leaky()])
    kept = ledger.checkpoint()
    query("FROM answers")
    with opened(home / "ledger") as database:
        salt = unpack(database.execute("SELECT data FROM contents WHERE idx = 1").fetchone()[0])["text"][:32]
    erase = ["erase", "--id", "d", "--participant", "anastasia", "--reason", "On request."]
    assert "entry 2 (answer): prompt" in cli(*erase, "--dry-run").stdout
    cli(*erase, stdin="n\n", status=2)
    assert ledger.checkpoint() == kept and "invoices must" in parquet_in("cache")
    cli(*erase, stdin="y\n")  # while another connection keeps the write-ahead log in place
    stored = b"".join(file.read_bytes() for file in (home / "ledger").iterdir())
    assert not any(secret in stored for secret in (b"invoices must", b"anastasia", salt)) and b"hosted broker" in stored
    assert not any(secret in parquet_in("cache") for secret in ("invoices must", "anastasia"))
    (judgement,) = verify(extends=kept).deliberations
    assert (judgement.gates["G1"], judgement.gates["G2"]) == ("unproven", "pass")
    shown = everything_shown()
    assert "invoices must" not in shown and "anastasia" not in shown and "On request." in report("d")
    assert "Nothing is left" in cli(*erase, "--yes").stderr


@pytest.mark.parametrize("participant", [None, *TEXTS])
@pytest.mark.parametrize("events", [honest(), leaky()], ids=["honest", "leaky"])
def test_erasure_launders_nothing_and_all_proofs_hold(ledger, events, participant):
    record(ledger, events)
    ledger.erase(plan_erasure("d", participant=participant), "On request.")
    Path("bundle").write_bytes(prove("d"))
    export("export")
    judgements = [verify(where).deliberations[0] for where in (None, "bundle", "export")]
    assert judgements[0] == judgements[1] == judgements[2]
    assert "pass" not in (judgements[0].gates["G1"], judgements[0].gates["G3"], judgements[0].gates["G4"])


def test_plan_that_was_just_carried_out_is_no_error_until_more_is_recorded(ledger):
    record(ledger, [opening("chain"), answer("ana")])
    plan = plan_erasure("d", participant="ana")
    assert [ledger.erase(plan, "On request.") for _ in range(2)] == [2, None]
    ledger.record(answer("cy", prompt=ANA))
    with pytest.raises(InputError, match="has changed"):
        ledger.erase(plan, "On request.")


def test_others_own_words_stay_and_are_pointed_out(ledger):
    record(ledger, [opening("chain"), answer("ana"), answer("bo", f"You said: {ANA} No.", prompt=ANA)])
    plan = plan_erasure("d", participant="ana")
    assert plan.quoted == ((2, 2, "answer", "text"),)
    ledger.record(answer("cy", prompt=ANA))
    with pytest.raises(InputError, match="has changed"):
        ledger.erase(plan, "On request.")


def test_erasing_a_stream_reaches_the_cached_verdict_of_the_next(ledger):
    record(ledger, with_id("before", [stream(), tick(sayings(1), "scout"), event("close")]))
    record(ledger, [stream(continues="before"), tick(sayings(2), "scout")])
    verdicts = "SELECT verdict FROM deliberations ORDER BY entry"
    assert query(verdicts)["verdict"].to_pylist() == ["pass", "pass"]
    ledger.erase(plan_erasure("before"), "Too old.")
    assert query(verdicts)["verdict"].to_pylist() == ["unproven", "unproven"]
    assert "shelf 1" not in parquet_in("cache")


def test_sealed_answer_does_not_show_through_what_quotes_it(ledger):
    summary = f"So far: {ANA}"
    events = [answer("ana"), answer("mo", summary, prompt=ANA), answer("bo", prompt=summary)]
    record(ledger, [opening(names=[*TEXTS, {"name": "mo", "role": "moderator"}]), *events])
    ledger.record(event("absent", by="cy", reason=f"Overheard: {ANA}"))
    assert "invoices must commit" not in everything_shown()


def test_erasing_a_participant_takes_the_divergence_that_describes_their_position(ledger):
    record(ledger, honest())
    ledger.erase(plan_erasure("d", participant="ana"), "On request.")
    assert query("SELECT text FROM divergences")["text"].to_pylist() == [None]


def test_erasing_from_python_clears_the_erasers_cache(ledger):
    record(ledger, honest())
    export("export")
    query("FROM answers"), query("FROM answers", "export")
    assert "invoices must" in parquet_in("cache")
    ledger.erase(plan_erasure("d"), "On request.")
    assert "invoices must" not in parquet_in("cache")


def proxied(ledger, prompts):
    """As the proxy records a run, whose question is the first prompt."""
    recorder = Recorder(ledger)
    for name, prompt in prompts.items():
        recorder.ask("d", name, Shown([Message("user", prompt)]), "m", ())
        ledger.record(answer(name, prompt=None))


def test_a_question_that_is_someones_first_prompt_goes_with_it(ledger, home):
    proxied(ledger, {"ana": f"You are a widowed nurse. {QUESTION}", "bo": f"You are a pilot. {QUESTION}"})
    assert b"nurse" not in prove("d", withhold=["ana"]) + prove("d", withhold_prompts=True)
    assert b"nurse" in prove("d", withhold=["bo"])
    ledger.erase(plan_erasure("d", participant="ana"), "On request.")
    assert not any(b"nurse" in file.read_bytes() for file in (home / "ledger").iterdir())
    assert verify().deliberations[0].verdict == "unproven"


def test_a_question_that_others_were_asked_too_stays(ledger):
    proxied(ledger, dict.fromkeys(["ana", "bo"], QUESTION))
    ledger.erase(plan_erasure("d", participant="ana"), "On request.")
    assert query("SELECT question FROM deliberations")["question"].to_pylist() == [QUESTION]
