"""Whole runs through the proxy, and the verdicts that they must get."""

import http.client
import json
import threading
import time

import httpx
import pytest

from support import ROOT, cli
from unswayed.proxy.logs import InAStore
from unswayed_verifier import verify

RUNS = ROOT / "tests/runs"
EXPECTED = {name: run for name, run in json.loads((RUNS / "expected.json").read_text()).items() if "calls/" in name}
Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and the team already runs it well in production today."
BO = "SQLite is plenty for forty orders an hour, and nobody has to patch or back up a server."
CLIENT = httpx.Client(trust_env=False, timeout=60)


def ask(proxy, name, *turns, headers=None, **request):
    messages = [{"role": "user", "content": turn} if isinstance(turn, str) else turn for turn in turns]
    return CLIENT.post(f"{proxy}/db/{name}/v1/chat/completions", json={"messages": messages} | request, headers=headers)


def calls(model, tool, text):
    """Has the model call a tool. Returns the turn by which a client hands that back."""
    call = {"id": "1", "type": "function", "function": {"name": tool, "arguments": json.dumps({"text": text})}}
    model.says(None, "tool_calls", tool_calls=[call])
    return {"role": "assistant", "tool_calls": [call]}


def result(text):
    return {"role": "tool", "tool_call_id": "1", "content": text}


def closed(ledger):
    ledger.deliberation("db").close()
    (judgement,) = verify().deliberations
    return judgement


@pytest.mark.parametrize("name", EXPECTED)
def test_a_run_gets_its_verdict(proxy, model, ledger, name):
    for call in json.loads((RUNS / name).read_text()):
        model.streams(*call["reply"]) if isinstance(call["reply"], list) else model.reply(call["reply"])
        CLIENT.post(f"{proxy}/db/{call['by']}/v1/{call['route']}", json=call["request"]).raise_for_status()
    judgement = closed(ledger)
    if judgement.verdict == "unproven" and "pass" in EXPECTED[name]["allow"]:
        assert {finding.code for finding in judgement.findings if finding.severity != "warning"} == {"unread"}
        cli("approve", "--by", "dee", stdin="y\n" * 9)
        judgement = closed(ledger)
        assert judgement.approved_by == "dee"
    assert judgement.verdict in EXPECTED[name]["allow"]
    assert not any(record.content.details for record in ledger._log.records("db"))


def test_half_a_reply_from_before_a_kill_does_not_pass_unseen(start, proxy, model, ledger):
    killed, dead = start(), threading.Event()
    model.streams({"choices": [{"delta": {"content": ANA}}]}, lambda: dead.wait(30))
    with CLIENT.stream("POST", f"{killed.url}/db/ana/v1/chat/completions", json={"messages": [Q]}) as response:
        lines = response.iter_lines()
        assert ANA in next(lines)
        killed.kill()
        with pytest.raises(httpx.TransportError):  # a proxy that still lived would record our hanging up
            list(lines)
    dead.set()
    for name, prompt, answer in ("bo", f"{Q} {ANA}", BO), ("ana", Q, "MariaDB."):
        model.says(answer)
        ask(proxy, name, prompt)
    assert [(answer.by, answer.status) for answer in closed(ledger).answers] == [
        ("bo", "unknown"),
        ("ana", "independent"),
    ]


def test_an_error_and_a_retry_leave_no_doubt_and_no_warning(proxy, model, ledger):
    model.reply({"error": {"message": "Slow down"}}, status=429)
    model.says(ANA)
    model.says(BO)
    assert [ask(proxy, name, Q).status_code for name in ("ana", "ana", "bo")] == [429, 200, 200]
    judgement = closed(ledger)
    assert (judgement.verdict, list(judgement.findings)) == ("pass", [])


def test_a_listed_panellist_who_missed_the_proxy_leaves_it_unproven(proxy, model, ledger):
    ledger.open("db", Q, ["ana", "bo", "cy"], protocol="observed")
    for name, answer in ("ana", ANA), ("bo", BO):
        model.says(answer)
        ask(proxy, name, Q)
    assert closed(ledger).verdict == "unproven"


@pytest.mark.parametrize("how", ["python", "command", "route"])
def test_every_way_of_closing_takes_a_last_call_for_the_answer(proxy, model, ledger, how):
    for name, answer in ("ana", ANA), ("bo", BO):
        calls(model, "verdict", answer)
        ask(proxy, name, Q)
    close = {
        "python": ledger.deliberation("db").close,
        "command": lambda: cli("close", "db").stdout,
        "route": lambda: CLIENT.post(f"{proxy}/db/close").json(),
    }[how]
    assert close() == close()
    assert [json.loads(answer.text)["text"] for answer in ledger.deliberation("db").answers()] == [ANA, BO]
    cli("verify", "--strict")


@pytest.mark.parametrize("history", [True, False])
def test_a_structured_answer_is_judged_though_a_second_round_follows(proxy, model, ledger, history):
    forced = {} if history else {"tool_choice": {"type": "function", "function": {"name": "Verdict"}}}
    turns = {}
    for name, answer in ("ana", ANA), ("bo", BO):
        turns[name] = [calls(model, "Verdict", answer), result("Final result processed.")] * history
        ask(proxy, name, Q, **forced)
    for name in turns:
        calls(model, "Verdict", "As before.")
        ask(proxy, name, Q, *turns[name], json.dumps({"ana": {"text": ANA}, "bo": {"text": BO}}), **forced)
    judgement = closed(ledger)
    assert (judgement.verdict, [answer.round for answer in judgement.answers]) == ("pass", [1, 1, 2, 2])


@pytest.mark.parametrize(
    ("tool", "following"),
    [
        ("notes", [result(ANA), "Go on."]),
        ("notes", [f"The notes say: {ANA}"]),
        ("final_result", [result(f"No. {ANA}")]),
    ],
)
def test_a_call_whose_result_comes_back_is_not_the_blind_answer(proxy, model, ledger, tool, following):
    model.says(ANA)
    ask(proxy, "ana", Q)
    turn = calls(model, tool, "the load")
    ask(proxy, "bo", Q, tool_choice="required")
    model.says(BO)
    ask(proxy, "bo", Q, turn, *following)
    assert closed(ledger).verdict == "fail"


@pytest.mark.parametrize(
    ("action", "following", "verdict"),
    [
        ("Action: approve", "ana said:", "unproven"),
        ("**Action:** Decline (too costly)", "ana said:", "unproven"),
        ("Action: notes", "The notes say:", "unproven"),
        ("Action: notes", "Observation:", "fail"),
        ("Action: read_notes", "The notes say:", "fail"),
        ("Action: notes\nAction Input: all", "The notes say:", "fail"),
    ],
)
def test_an_action_that_may_be_a_call_neither_passes_nor_accuses(proxy, model, ledger, action, following, verdict):
    bos = f"{BO}\n{action}"
    for answer in ANA, bos, "As before.":
        model.says(answer)
    ask(proxy, "ana", Q)
    ask(proxy, "bo", Q)
    ask(proxy, "bo", Q, {"role": "assistant", "content": bos}, f"{following} {ANA}")
    assert closed(ledger).verdict == verdict
    named = [verify(judge=which).deliberations[0].verdict for which in ("first", "last")]
    assert named == ["pass" if verdict == "unproven" else "fail", "fail"]


def test_a_shared_conversation_is_contact_though_it_was_sent_before_any_output(proxy, model, ledger):
    for name, answer in ("ana", ANA), ("bo", BO):
        model.says(answer)
        ask(proxy, name, Q, conversation={"id": "conv_1"})
    assert closed(ledger).verdict == "fail"


def test_no_credential_is_stored_wherever_it_sits(proxy, model, ledger, home):
    secrets = [f"hush-{letter}-hushhushhush" for letter in "abcdef"]
    server = {"type": "mcp", "authorization": secrets[0], "headers": {"X-Auth": f"Bearer {secrets[1]}"}}
    model.says(f"You sent {' '.join(secrets[:3])}", reasoning_content=secrets[2])
    model.says(BO)
    ask(
        proxy,
        "ana",
        f"{Q} {secrets[0]}",
        {"type": "additional_tools", "role": "developer", "tools": [server]},
        {"type": "unheard_of", "pat": secrets[3]},
        gateway={"login": secrets[4]},
        tools=[{"type": "function", "function": {"name": "f"}, "connection": secrets[5]}],
        headers={"Ocp-Apim-Subscription-Key": secrets[2]},
    )
    ask(proxy, "bo", f"{Q} ana's key is {secrets[2]}")
    stored = b"".join(file.read_bytes() for file in (home / "ledger").iterdir())
    assert b"You sent [credential " in stored and b"hush" not in stored


@pytest.mark.parametrize("stand_in", ["experimental", "not-needed-here"])
def test_a_stand_in_key_is_not_cut_from_another_deliberation(proxy, model, ledger, stand_in):
    model.says(ANA)
    headers = {"Authorization": f"Bearer {stand_in}"}
    CLIENT.post(f"{proxy}/other/cy/v1/chat/completions", json={"messages": [Q]}, headers=headers).raise_for_status()
    model.says(f"That is {stand_in}.")
    ask(proxy, "ana", Q)
    assert ledger.deliberation("db").answers()[0].text == f"That is {stand_in}."


def test_a_secret_keeps_its_placeholder_through_another_proxy_and_is_a_warning(start, proxy, model, ledger):
    for address, name, answer in (proxy, "ana", ANA), (start().url, "bo", BO):
        model.says(answer)
        ask(address, name, f"{Q} The log shows ghp_{'Zx81kQ0pL' * 4}.")
    judgement = closed(ledger)
    opening, *records = ledger._log.records("db")
    prompts = [record.content.prompt[0].content for record in records if record.kind == "ask"]
    assert prompts == [opening.content.question] * 2 and "ghp_" not in prompts[0]
    assert judgement.verdict == "pass"
    assert [finding.code for finding in judgement.findings] == ["caveat"]


def test_a_leak_after_a_private_key_is_found(proxy, model, ledger):
    answer = "Postgres because orders need transactions and the team already runs it well"
    model.says(answer)
    ask(proxy, "ana", Q)
    model.says(BO)
    ask(proxy, "bo", f"{Q}\n-----BEGIN PRIVATE KEY-----\n{'Zx81kQ0p' * 8}\n-----END PRIVATE KEY-----\n{answer}")
    assert closed(ledger).verdict == "fail"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("after_headers", [False, True])
def test_a_call_whose_caller_hung_up_is_no_answer(proxy, model, ledger, stream, after_headers):
    arrived, gone = threading.Event(), threading.Event()

    def stall():
        arrived.set()
        gone.wait(30)

    if after_headers and not stream:
        model.reply(stall, {"choices": [{"message": {"content": BO}}]})
    elif after_headers:
        model.streams(stall, {"choices": [{"delta": {"content": BO}, "finish_reason": "stop"}]})
    else:
        model.before_replying = stall
        model.says(BO)
    body = json.dumps({"messages": [Q], "stream": stream})
    caller = http.client.HTTPConnection(proxy.removeprefix("http://"))
    caller.request("POST", "/db/ana/v1/chat/completions", body)
    assert arrived.wait(30)
    caller.close()
    for _ in range(300):
        if (last := ledger._log.records("db")[-1]).kind != "ask":
            break
        time.sleep(0.05)
    gone.set()
    assert last.kind == "attempt" or (stream and last.content.text == "")
    for name, answer in ("ana", ANA), ("bo", "MariaDB."):
        model.says(answer)
        ask(proxy, name, Q)
    assert closed(ledger).verdict == "pass"
    assert [answer.text for answer in ledger.deliberation("db").answers()] == [ANA, "MariaDB."]


def test_a_long_run_reads_back_only_what_others_added_and_that_once(proxy, model, ledger, monkeypatch):
    read, records = [], InAStore.records

    def counted(log, id, start):
        found = list(records(log, id, start))
        read.extend(record.number for record in found)
        return found

    monkeypatch.setattr(InAStore, "records", counted)
    turns = [Q]
    for number in range(20):
        turn = calls(model, "read", f"page {number}")
        ask(proxy, "ana", *turns).raise_for_status()
        turns += [turn, result(BO * 20)]
        ledger.deliberation("db").notice("Go on.")
    assert len(read) == len(set(read)) == 19
