"""Inspect's logs. The shapes follow what Inspect 0.3.298 writes."""

import io
import json
import warnings
import zipfile

import pytest

from support import cli, shared
from unswayed import InputError
from unswayed.importers import read_transcript
from unswayed_verifier import check

Q = "Which database should the order service use?"
SAID = {
    "ana": "Postgres, because an order touches stock and payments in one transaction and three services write at once.",
    "bo": "SQLite will do, since at forty orders an hour its write lock never matters and nobody patches a server.",
}
ANA, BO = SAID.values()
BLIND = {"ana": "independent", "bo": "independent"}
LEAK = {"ana": "independent", "bo": "saw ana"}


def call(second, system, prompt, reply, span=None, **more):
    message = reply if isinstance(reply, dict) else {"role": "assistant", "content": reply, "source": "generate"}
    asked = prompt if isinstance(prompt, list) else [{"id": "m", "role": "user", "content": prompt, "source": "input"}]
    return {
        "event": "model",
        "span_id": span,
        "model": "openai/m",
        "timestamp": f"2026-03-01T09:00:{second:02}+00:00",
        "completed": f"2026-03-01T09:00:{second:02}.5+00:00",
        "input": [{"role": "system", "content": system}, *asked],
        "output": {"choices": [{"message": message, "stop_reason": "stop"}]},
        **more,
    }


def span(id, name, type="agent", parent=None):
    return {"event": "span_begin", "id": id, "name": name, "type": type, "parent_id": parent}


def turn(second, name, prompt=Q, reply=None, *, called=None, **more):
    id = f"s{second}"
    return [span(id, called or name), call(second, f"You are {name}.", prompt, reply or SAID[name], id, **more)]


def sample(*events, **more):
    return {"id": 1, "epoch": 1, "input": Q, "target": "", "events": list(events), **more}


def log(*events, **more):
    return {"version": 2, "eval": {"task": "panel"}, "samples": [sample(*events, **more)]}


def archive(*members):
    data = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, value in [("header.json", {}), *members]:
            packed.writestr(name, json.dumps(value))
    return data.getvalue()


@pytest.mark.parametrize(("name", "status"), [("inspect-honest-submit.eval", 0), ("inspect-leak-messages.json", 1)])
def test_logs_that_inspect_wrote_get_their_verdicts(approval, name, status):
    approved = approval(shared("runs/files/inspect-honest-submit.eval"), "lookup", moderators=["chair"])
    flags = "--moderator", "chair", "--approved", approved, "--json", "--strict"
    done = cli("check", shared(f"runs/files/{name}"), *flags, status=status)
    (found,) = json.loads(done.stdout)["deliberations"]
    saw = {"ana": [], "bo": ["ana"][:status], "cy": ["ana", "bo"][: 2 * status]}
    assert {answer["by"]: sorted(answer["saw"]) for answer in found["answers"]} == saw


def test_a_leak_in_the_pool_and_its_attachments_is_found_and_their_loss_earns_no_pass(statuses, once_approved):
    events = [*turn(1, "ana"), *turn(2, "bo", input=[], input_refs=[[0, 2]])]
    pool = {"messages": [{"role": "user", "content": Q}, {"role": "user", "content": "attachment://0a1b"}]}
    assert statuses(log(*events, events_data=pool, attachments={"0a1b": ANA})) == LEAK
    assert once_approved(log(*events, events_data=pool))["bo"] == "unknown"
    assert once_approved(log(*events, events_data={"messages": pool["messages"][:1]}))["bo"] == "unknown"
    assert once_approved(log(*turn(1, "ana"), *turn(2, "bo", input=[])))["bo"] == "unknown"


def test_each_sample_and_epoch_is_a_run_with_its_target_and_a_retry_replaces_it(saved, approval):
    blind, leak = [*turn(1, "ana"), *turn(2, "bo")], [*turn(1, "ana"), *turn(2, "bo", f"{Q} {ANA}")]
    data = archive(
        ("samples/q_epoch_1.json", sample(*leak, id="q")),
        ("samples/q_epoch_2.json", sample(*leak, id="q", epoch=2, target=["A", "B"])),
        ("samples/q_epoch_1.json", sample(*blind, id="q", target=["B"])),
    )
    events = read_transcript(saved(data, "log.eval")).events
    assert [(e["id"].split("-", 2)[2], e.get("truth")) for e in events if e["event"] == "open"] == [
        ("q", "B"),
        ("q-epoch-2", None),
    ]
    assert [one.verdict for one in check(events).deliberations] == ["unproven", "fail"]
    approved = approval(saved(log(*blind)))
    assert [one.verdict for one in check(events, approved=approved).deliberations] == ["pass", "fail"]


@pytest.mark.parametrize(
    "grading",
    [
        [span("g", "scorers", "scorers"), span("h", "judge", parent="g"), call(3, "Grade.", ANA, "C", "h")],
        [call(3, "Grade.", ANA, "C", origin="scorer")],
        [{"event": "step", "action": "begin", "type": "scorer", "name": "qa"}, call(3, "Grade.", ANA, "C")],
    ],
)
def test_a_grader_is_no_panellist(once_approved, grading):
    assert once_approved(log(*turn(1, "ana"), *turn(2, "bo"), *grading)) == BLIND


def test_agents_are_also_named_by_a_role_a_span_or_a_subtask(statuses):
    ana, bo = call(1, "One.", Q, ANA), call(2, "Two.", f"{Q} {ANA}", BO)
    assert statuses(log(ana | {"role": "ana"}, bo | {"role": "bo"})) == LEAK
    assert statuses(log(span("a", "ana", "ana"), ana | {"span_id": "a"}, bo | {"role": "bo"})) == LEAK
    nested = [{"event": "subtask", "name": name, "events": [one]} for name, one in (("ana", ana), ("bo", bo))]
    assert statuses(log(*nested)) == LEAK


def test_a_helpers_reply_is_not_taken_for_the_agents_answer(statuses):
    helper = call(2, "Summarise.", "The load is light.", "Light load.", "b", origin="compaction")
    assert statuses(log(*turn(1, "ana"), span("b", "bo"), helper, call(3, "Two.", f"{Q} {ANA}", BO, "b"))) == LEAK


def test_agents_of_one_name_are_unproven_until_the_user_tells_them_apart(statuses):
    leak = log(*turn(1, "ana", called="member"), *turn(2, "bo", f"{Q} {ANA}", called="member"))
    assert statuses(leak)["member"] == "unknown"
    assert statuses(leak, agent_from="span_id") == {"s1": "independent", "s2": "saw s1"}


def test_a_peers_reply_that_the_cache_served_again_earns_no_pass(statuses):
    second = [span("b", "bo"), call(2, "You are ana.", Q, ANA, "b")]
    assert statuses(log(*turn(1, "ana"), *second)) == BLIND
    assert statuses(log(*turn(1, "ana"), second[0], second[1] | {"cache": "read"}))["bo"] == "unknown"


def test_what_a_failed_tool_told_the_model_is_searched(statuses):
    failure = {"role": "tool", "content": "", "function": "read", "error": {"type": "unknown", "message": ANA}}
    assert statuses(log(*turn(1, "ana"), *turn(2, "bo", [{"role": "user", "content": Q}, failure]))) == LEAK


@pytest.mark.parametrize(
    "part",
    [
        {"type": "image", "image": "<base64-data-removed>"},
        {"type": "document", "document": "data:application/pdf;base64,AAAA"},
        {"type": "reasoning", "reasoning": "gAAAA", "redacted": True},
        {"type": "data", "data": {"x": "y"}},
    ],
)
def test_what_cannot_be_searched_earns_no_pass(once_approved, part):
    prompt = [{"role": "user", "content": [{"type": "text", "text": Q}, part]}]
    assert once_approved(log(*turn(1, "ana"), *turn(2, "bo", prompt)))["bo"] == "unknown"


def test_a_tool_that_the_provider_ran_earns_no_pass(once_approved):
    search = {"type": "tool_use", "tool_type": "web_search", "id": "1", "name": "s", "arguments": "q", "result": "r"}
    reply = {"role": "assistant", "content": [search, {"type": "text", "text": BO}]}
    assert once_approved(log(*turn(1, "ana"), *turn(2, "bo", reply=reply)))["bo"] == "unknown"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (archive(("samples/1_epoch_1.json", sample(*turn(1, "ana"))))[:-30], "damaged or cut short"),
        (archive(("samples/1_epoch_1/sample.json", {})), "chunks"),
        (archive(), "holds no deliberation"),
        (log(*turn(1, "ana", timestamp="soon")), r"\$\.samples\[0\]\.events\[1\]: 'soon' is not a time"),
    ],
    ids=range(4),
)
def test_a_log_that_cannot_be_read_says_why(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_transcript(saved(content))
