"""The guard objects to just those prompts that `judge` would call unread or contaminated; and what it leaves behind."""

import json

import pytest

from outcomes import ANA, ASKED, HINT, MODERATED, PERSONA, TWO, approval, ask, blind, bo, framed, g1, g1_without, said
from panels import QUESTION, answer, codes, event, judged, opening, with_id
from support import ROOT
from unswayed.drafting.events import Answer, to_event
from unswayed.drafting.scratch import Scratch
from unswayed.drafting.sequencing import unsigned_ask
from unswayed_verifier.auditing.live import LiveRules
from unswayed_verifier.auditing.runs import runs_in_events
from unswayed_verifier.rules.evidence.stock import Stock
from unswayed_verifier.rules.proof.matching import Matching

BLOCKED = event("blocked", to="bo", prompt=f"{QUESTION} ana: {ANA}", reason="contaminated")


class Guarded:
    """Events are taken as they are. `tries` asks about a prompt."""

    def __init__(self, *events, judged=None, earlier=()):
        self._log = Scratch()
        for one in (*earlier, *events):
            self._log.append(to_event(one))
        self._guard = LiveRules(judged).guard(self._log.records["d"], [self._log.records["earlier"]] if earlier else [])

    def takes(self, *events):
        for one in events:
            self._guard.take(self._log.append(to_event(one)))

    def tries(self, to, prompt, **fields):
        chain, asked = self._log.chains["d"], to_event(ask(to, prompt, **fields))
        finding = self._guard.objection(unsigned_ask(asked, chain.seat_of(to), self._log.size, chain.number + 1))
        return finding and finding["code"]


def as_judged(before, asked):
    """What `judge` says of a prompt that is answered at once, in words that tell nothing."""
    case = runs_in_events([*before, asked, Answer(id="d", by=asked.to, text="Hm.", call=asked.call)])[-1].judged("last")
    index = case.view.all("ask")[-1].index
    exposures = case.assessed[-1].exposures
    if any(one.entry == index and one.how == "prompt" for one in exposures):
        return "contaminated"
    if exposures:
        return "settled"
    return "unread" if any(one.record.index == index and one.misfit for one in case.readings) else None


def compared(events):
    """Each prompt is tried before it is taken, whatever the guard says of it. Yields what both say."""
    opened, *rest = with_id("d", events)
    opened = {key: value for key, value in opened.items() if key != "imported"}
    before, guarded = [opened], None
    for one in ({key: value for key, value in one.items() if key != "at"} for one in rest):
        name = one.get("to") or one.get("by")
        if one.get("prompt") and name:
            guarded = guarded or Guarded(*before, judged="last")
            fields = {key: one[key] for key in ("opaque", "call") if key in one}
            chain, calls = guarded._log.chains["d"], [e["call"] for e in before if e.get("call")]
            is_under_way = any(calls.count(call) == 1 for call in calls)  # where the two differ on purpose
            if not chain.is_moderator(chain.seat_of(name)) and not is_under_way:
                expected = as_judged(before, to_event(ask(name, one["prompt"], **fields)))
                if expected != "settled":
                    yield guarded.tries(name, one["prompt"], **fields), expected
        before.append(one)
        if one["event"] == "approval":
            guarded = None
        elif guarded:
            guarded.takes(one)


def first_run(file):
    events = [json.loads(line) for line in file.read_text().splitlines() if line.strip()]
    return [one for one in events if one["id"] == events[0]["id"]]


def test_it_agrees_with_the_judge_on_every_prompt_of_the_runs():
    files = [file for folder in ("events", "pipelines") for file in (ROOT / "tests/runs" / folder).glob("*.jsonl")]
    runs = [first_run(file) for file in sorted(files)]
    pairs = [pair for run in runs if run[0]["protocol"] == "observed" for pair in compared(run)]
    assert [ours for ours, _ in pairs] == [theirs for _, theirs in pairs]
    assert {ours for ours, _ in pairs} == {None, "unread", "contaminated"}


def test_a_prompt_that_is_tried_leaves_nothing_behind():
    persona = framed(PERSONA, "{{same:task}}")
    guarded = Guarded(opening("observed"), approval(persona, framed("{{same:task}}")), answer("ana"))
    for _ in range(2):
        assert guarded.tries("bo", [ASKED, said("user", HINT)]) == "unread"
        assert guarded.tries("bo", [ASKED, said("system", f"ana: {ANA}")]) == "contaminated"
        assert guarded.tries("bo", [PERSONA, said("user", "Another task.")]) == "unread"
        assert guarded.tries("bo", [PERSONA, ASKED]) is guarded.tries("cy", [PERSONA, ASKED]) is None


def test_a_call_that_is_under_way_moves_no_horizon_until_its_reply_begins():
    guarded = Guarded(opening("observed"), ask("ana", call="1"))
    assert guarded.tries("bo", [PERSONA, ASKED]) is None
    guarded.takes(event("streaming", by="ana", call="1"))
    assert guarded.tries("bo", [PERSONA, ASKED]) == "unread"


@pytest.mark.parametrize(("which", "objection"), [(None, None), ("last", "contaminated")])
def test_it_guards_until_the_answer_that_is_judged(which, objection):
    guarded = Guarded(opening("observed", MODERATED), answer("ana"), answer("bo"), judged=which)
    assert guarded.tries("bo", f"{QUESTION} {ANA}") == objection
    assert guarded.tries("mo", f"{QUESTION} {ANA}") is None


@pytest.mark.parametrize(("read", "objection"), [("Brief the panel.", None), (ANA, "contaminated")])
def test_a_moderators_words_pass_until_it_has_seen_a_panellist(read, objection):
    brief = "Think of the winter sale, when there are ten times as many invoices as in other weeks."
    guarded = Guarded(opening("observed", MODERATED))
    guarded.takes(*[answer("ana")] * (read == ANA), answer("mo", brief, prompt=read), answer("ana"))
    assert guarded.tries("bo", [ASKED, said("user", brief)]) == objection


def test_a_peers_opaque_item_is_contact_and_a_strange_one_only_a_doubt():
    guarded = Guarded(opening("observed"), answer("ana", issued=["r1"]))
    tried = [guarded.tries("bo", QUESTION, opaque=[{"hash": hash, "what": "an id"}]) for hash in ("r1", "r2")]
    assert tried == ["contaminated", None]


def test_a_structure_is_guarded_by_what_it_allows():
    guarded = Guarded(opening("chain", last_n=1))
    guarded.takes(answer("ana"))
    assert guarded.tries("bo", f"{QUESTION} ana: {ANA}") is None
    guarded.takes(answer("bo", prompt=f"{QUESTION} ana: {ANA}"))
    assert [guarded.tries("cy", f"{QUESTION} {more}") for more in (f"ana: {ANA}", HINT)] == ["breach", "unread"]


def test_a_peers_answer_from_an_earlier_run_of_the_subject_is_refused_even_in_the_first_prompt():
    earlier = with_id("earlier", [opening("observed", subject="7"), answer("ana"), answer("bo")])
    guarded = Guarded(opening("observed", subject="7"), earlier=earlier)
    memory = [said("system", f"You remember: {ANA}"), ASKED]
    assert [guarded.tries(name, memory) for name in TWO] == [None, "contaminated"]


def test_the_work_for_a_prompt_does_not_grow_with_the_run(monkeypatch):
    work = []
    for owner, name in (Stock, "_read"), (Matching, "later_prompt"):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, do=method, **more: work.append(1) or do(*given, **more))
    guarded, counts = Guarded(opening("observed", TWO), approval(sources=["read"]), answer("ana"), ask("bo")), []
    for turn in range(30):
        prompt, before = [ASKED, said("tool", f"Page {turn} is blank.", "read")], len(work)
        guarded.takes(event("step", by="bo", text=f"page {turn}", tool="read"))
        assert [guarded.tries("bo", one) for one in (prompt, [*prompt, said("user", HINT)])] == [None, "unread"]
        guarded.takes(ask("bo", prompt))
        counts.append(len(work) - before)
    assert set(counts) == {3}


def test_a_blocked_prompt_was_never_shown_and_moves_no_horizon():
    retried = judged(opening("observed", TWO), answer("ana"), BLOCKED, answer("bo"))
    assert (retried.verdict, codes(retried)) == ("pass", {"blocked"})
    assert blind(BLOCKED, ask("ana", [PERSONA, ASKED]), ask("bo"), *(answer(one, prompt=None) for one in TWO)) == "pass"
    assert g1_without("prompt", 2, answer("ana"), BLOCKED, answer("bo")) == "pass"
    assert g1(answer("ana"), answer("bo"), BLOCKED, inferred_rounds=True) == "pass"


def test_a_blocked_prompt_explains_and_excuses_nothing():
    assert blind(answer("ana"), BLOCKED | {"prompt": HINT}, bo(said("user", HINT))) == "unread"
    assert blind(answer("ana"), BLOCKED, answer("bo", prompt=BLOCKED["prompt"])) == "fail"


@pytest.mark.parametrize("kind", ["model", "person"])
@pytest.mark.parametrize("later", [[], [event("step", by="bo", text="Hm.", kind="draft"), ask("bo")]])
def test_a_prompt_that_was_answered_cannot_be_passed_off_as_blocked(kind, later):
    names = ["ana", {"name": "bo", "kind": kind}]
    events = [ask("bo", round=1), answer("ana"), BLOCKED, *later, answer("bo", prompt=None)]
    assert blind(*events, names=names) == "unknown"


def test_a_call_that_was_under_way_may_end_after_a_blocked_one():
    events = [ask("ana"), ask("bo", call="1"), answer("ana", prompt=None), BLOCKED, answer("bo", prompt=None, call="1")]
    assert blind(*events) == "pass"


def field(name, value="1", **more):
    return [{"hash": value, "what": f"the field `{name}`", "unknown": True} | more]


@pytest.mark.parametrize(
    ("item", "outcome"),
    [
        (field("tenant"), "approved"),
        (field("memory"), "unknown"),
        (field("tenant", what="the part `tenant`"), "unknown"),
        (field("tenant", unknown=False), "unknown"),
        (field("tenant") + field("memory", "2"), "unknown"),
        (field("tenant", "r1"), "fail"),
    ],
)
def test_an_approval_may_name_a_harmless_field(item, outcome):
    assert blind(approval(fields=["tenant"]), answer("ana", issued=["r1"]), answer("bo", opaque=item)) == outcome


def test_a_field_rests_on_the_approval_only_where_nothing_else_explains_it():
    for value, by in ("1", None), ("2", "dee"):
        answers = answer("ana", opaque=field("tenant")), answer("bo", opaque=field("tenant", value))
        found = judged(opening("observed", TWO), approval(fields=["tenant"]), *answers)
        assert (found.approved_by, found.answers[1].accounted, codes(found)) == (by, by is None, set())
