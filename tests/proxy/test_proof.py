"""What the proxy records for the proof's sake: marks, tools' names, `tool_choice`, caches' hits and the approval."""

import json
import threading

import httpx
import pytest

from unswayed_verifier import verify

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and the team already runs it well in production today."
USER = {"role": "user", "content": Q}
CLIENT = httpx.Client(trust_env=False, timeout=60)


def post(proxy, name, request, route="chat/completions"):
    return CLIENT.post(f"{proxy}/db/{name}/v1/{route}", json=request).raise_for_status()


def as_persona(name):
    return {"messages": [{"role": "system", "content": f"You are {name}."}, USER]}


def recorded(ledger, kind):
    return [record.content for record in ledger._log.records("db") if record.kind == kind]


@pytest.mark.parametrize(("has_begun", "status"), [(False, "independent"), (True, "unknown")])
def test_a_prompt_that_is_sent_while_a_peer_streams_is_not_early(proxy, model, statuses, has_begun, status):
    answered = threading.Event()
    words, wait = {"choices": [{"delta": {"content": ANA}}]}, lambda: answered.wait(30)
    model.streams(*([words, wait] if has_begun else [wait, words]), {"choices": [{"finish_reason": "stop"}]})
    model.says("SQLite.")
    with CLIENT.stream("POST", f"{proxy}/db/ana/v1/chat/completions", json=as_persona("ana")) as response:
        lines = response.iter_lines()
        if has_begun:
            assert ANA in next(lines)
        post(proxy, "bo", as_persona("bo"))
        answered.set()
        list(lines)
    assert statuses() == [("bo", status), ("ana", "independent")]


CALL = {"id": "c1", "type": "function", "function": {"name": "lookup", "arguments": '{"file": 7}'}}
ITEM = {"type": "function_call", "call_id": "c1", "name": "lookup", "arguments": '{"file": 7}'}
USE = {"type": "tool_use", "id": "c1", "name": "lookup", "input": {"file": 7}}
# By route: the field with the conversation, a reply that calls the tool, the turns that hand it back, and an answer.
SHAPES = {
    "chat/completions": (
        "messages",
        {"choices": [{"message": {"tool_calls": [CALL]}, "finish_reason": "tool_calls"}]},
        [{"role": "assistant", "tool_calls": [CALL]}, {"role": "tool", "tool_call_id": "c1", "content": "No debts."}],
        {"choices": [{"message": {"content": "SQLite."}}]},
    ),
    "responses": (
        "input",
        {"output": [ITEM]},
        [ITEM, {"type": "function_call_output", "call_id": "c1", "output": "No debts."}],
        {"output": [{"type": "message", "content": [{"type": "output_text", "text": "SQLite."}]}]},
    ),
    "messages": (
        "messages",
        {"content": [USE], "stop_reason": "tool_use"},
        [
            {"role": "assistant", "content": [USE]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "No debts."}]},
        ],
        {"content": [{"type": "text", "text": "SQLite."}]},
    ),
}


@pytest.mark.parametrize("route", SHAPES)
def test_a_step_and_its_result_name_the_tool_so_that_only_that_source_explains_it(
    proxy, model, ledger, statuses, route
):
    field, calling, turns, answer = SHAPES[route]
    for name, reply, conversation in ("ana", answer, []), ("bo", calling, []), ("bo", answer, turns):
        model.reply(reply)
        post(proxy, name, {field: [USER, *conversation]}, route)
    assert [step.tool for step in recorded(ledger, "step")] == ["lookup"]
    result = recorded(ledger, "ask")[-1].prompt[-1]
    assert (result.role, result.name, result.content) == ("tool", "lookup", "No debts.")
    for source, status in ("calculator", "unknown"), ("lookup", "independent"):
        ledger.record({"event": "approval", "id": "db", "by": "dee", "sources": [source]})
        assert statuses()[1] == ("bo", status)


@pytest.mark.parametrize(
    ("choice", "status"),
    [("auto", "independent"), ("none", "unknown"), ({"type": "function", "function": {"name": "veto"}}, "unknown")],
)
def test_a_tool_choice_that_the_first_prompt_lacked_is_unread(proxy, model, statuses, choice, status):
    tools = [{"type": "function", "function": {"name": name}} for name in ("approve", "veto")]
    for name, more in ("ana", {}), ("bo", {"tool_choice": choice}):
        model.says(f"Postgres, says {name}.")
        post(proxy, name, {"messages": [USER], "tools": tools} | more)
    assert statuses() == [("ana", "independent"), ("bo", status)]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"cf-aig-cache-status": "HIT"}, "unknown"),
        ({"x-litellm-cache-key": "5d41"}, "unknown"),
        ({"cf-aig-cache-status": "MISS"}, "independent"),
    ],
)
def test_a_peers_reply_that_a_cache_served_again_is_no_second_opinion(proxy, model, statuses, headers, status):
    for name, more in ("ana", {}), ("bo", headers):
        model.reply({"id": name, "choices": [{"message": {"content": ANA}}]}, headers=more)
        post(proxy, name, {"messages": [USER]})
    assert statuses() == [("ana", "independent"), ("bo", status)]


def test_the_approved_file_is_signed_once_into_each_deliberation(start, model, ledger, home):
    opening = '[[opening]]\nof = "{0}"\nmessages = [{{role = "system", text = "You are {0}."}}, {1}]\n'
    question = f'{{role = "user", text = {json.dumps(Q)}}}'
    (home / "approved.toml").write_text('by = "dee"\n' + "".join(opening.format(n, question) for n in ("ana", "bo")))
    proxy = start("--approved", "approved.toml").url
    for name in "ana", "bo":
        model.says(f"Postgres, says {name}.")
        post(proxy, name, as_persona(name))
    ledger.deliberation("db").close()
    (judgement,) = verify().deliberations
    assert (judgement.verdict, judgement.approved_by, len(recorded(ledger, "approval"))) == ("pass", "dee", 1)
