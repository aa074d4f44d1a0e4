"""`proxy --guard`: what the caller is told, what is recorded, and that an honest service is never refused."""

import functools
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from support import cli
from unswayed.drafting.approval_file import parse_approved
from unswayed_verifier import plan_erasure

Q = "Should the loan be granted?"
ANA = "Grant it, because the income covers the instalment three times and nothing is overdue."
CLIENT = httpx.Client(trust_env=False, timeout=60)
SOURCES = parse_approved('by = "dee"\nsources = ["notes"]', "approved.toml")


def ask(proxy, name, *turns, id="loan", headers=None, **more):
    messages = [{"role": "user", "content": turn} if isinstance(turn, str) else turn for turn in turns]
    return CLIENT.post(f"{proxy}/{id}/{name}/v1/chat/completions", json={"messages": messages} | more, headers=headers)


def close(proxy, id="loan"):
    closed = CLIENT.post(f"{proxy}/{id}/close").json()
    return closed["verdict"], [finding["code"] for finding in closed["findings"]]


def test_a_leak_reaches_no_model_and_the_agents_error_says_why(serve, model, ledger, caplog):
    import openai

    proxy = serve(guard=True)
    model.says(ANA)
    ask(proxy, "ana", Q)
    bo = openai.OpenAI(base_url=f"{proxy}/loan/bo/v1", api_key="x")
    with pytest.raises(openai.PermissionDeniedError, match=r"bo would have seen a peer .* ana.s answer") as raised:
        bo.chat.completions.create(model="m", messages=[{"role": "user", "content": f"{Q} {ANA}"}], stream=True)
    error, blocked = raised.value, ledger._log.records("loan")[-1]
    assert (error.type, error.response.headers["x-should-retry"]) == ("unswayed_blocked", "false")
    assert (error.body["finding"]["code"], error.body["finding"]["entry"]) == ("contaminated", blocked.index)
    assert (blocked.kind, blocked.content.prompt[0].content) == ("blocked", f"{Q} {ANA}")
    assert "blocked as contaminated" in caplog.text and "instalment" not in caplog.text
    assert "is unread" in ask(proxy, "bo", Q, "Most say yes.").json()["error"]["message"]
    assert len(model.requests) == 1
    for name, prompt in ("bo", Q), ("chair", ANA):
        model.says(f"No, says {name}.")
        ask(proxy, name, prompt).raise_for_status()
    assert close(proxy) == ("pass", ["blocked", "blocked"])
    assert "never shown" in cli("show", "loan").stdout and "never shown" in cli("verify", "--strict", status=1).stdout


def test_a_call_to_a_tool_whose_result_was_blocked_does_not_stand_for_the_answer(serve, model, ledger, home):
    proxy, call = serve(guard=True, approved=SOURCES), {"id": "1", "function": {"name": "notes", "arguments": "{}"}}
    model.says(ANA)
    model.says(None, "tool_calls", tool_calls=[call])
    ask(proxy, "ana", Q)
    ask(proxy, "bo", Q)
    turns = {"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "1", "content": ANA}
    assert ask(proxy, "bo", Q, *turns).status_code == 403
    assert close(proxy) == ("unproven", ["incomplete", "blocked"])
    ledger.erase(plan_erasure("loan", participant="ana"), "On request.")
    assert not any(b"instalment" in file.read_bytes() for file in (home / "ledger").iterdir())


def test_personas_that_start_at_once_through_two_proxies_are_not_refused(serve, model):
    proxies, together = [serve(guard=True), serve(guard=True)], threading.Barrier(6)
    for number in range(6):
        model.reply(lambda: together.wait(30), {"choices": [{"message": {"content": f"Opinion {number}."}}]})
    with ThreadPoolExecutor(6) as pool:
        responses = list(pool.map(lambda n: ask(proxies[n % 2], f"p{n}", f"You are number {n}.", Q), range(6)))
    assert [response.status_code for response in responses] == [200] * 6
    assert close(proxies[0]) == ("pass", [])


def test_personas_that_were_approved_from_runs_at_once_may_begin_late(serve, model, home):
    def opine(proxy, name, file):
        return ask(proxy, name, f"You are the {name} analyst.", f"Review loan file {file}.", id=file).status_code

    proxy, together = serve(), threading.Barrier(2)
    for file in "1041", "2210":
        for answer in "Yes.", "No.":
            model.reply(lambda: together.wait(30), {"choices": [{"message": {"content": answer}}]})
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(opine, [proxy] * 2, ["credit", "fraud"], [file] * 2))
        assert close(proxy, file) == ("pass", [])
    assert "Added 2 openings" in cli("approve", "--yes", "-o", "approved.toml").stdout
    assert "None of the 2 runs awaits" in cli("approve", "--yes", "-o", "approved.toml").stdout
    guarded = serve(guard=True, approved=parse_approved((home / "approved.toml").read_text(), "approved.toml"))
    for name in "credit", "fraud":
        model.says(f"No, says {name}.")
        assert opine(guarded, name, "3977") == 200
    assert close(guarded, "3977") == ("pass", [])


def test_it_follows_a_restart_and_an_approval_that_others_sign(serve, model, ledger):
    model.says(ANA)
    ask(serve(), "ana", Q)
    proxy = serve(guard=True)
    assert [ask(proxy, "bo", *turns).status_code for turns in ([Q, ANA], ["Be brief.", Q])] == [403, 403]
    openings = [{"messages": [{"role": "user", "text": text} for text in one]} for one in ([Q], ["Be brief.", Q])]
    ledger.record({"event": "approval", "id": "loan", "by": "dee", "opening": openings})
    model.says("No.")
    assert ask(proxy, "bo", "Be brief.", Q).status_code == 200


def test_memory_of_an_earlier_run_of_the_subject_is_refused(serve, model):
    proxy, memory = serve(guard=True), {"role": "system", "content": f"Last time ana said: {ANA}"}
    for name, answer in ("ana", ANA), ("bo", "No."):
        model.says(answer)
        ask(proxy, name, Q, id="first", headers={"Unswayed-Subject": "file 7"})
    refused = ask(proxy, "bo", memory, Q, id="second", headers={"Unswayed-Subject": "file 7"})
    assert refused.status_code == 403 and "earlier run 'first'" in refused.json()["error"]["message"]


def test_trying_a_decision_again_does_not_get_its_leak_through(serve, model):
    proxy, about = serve(guard=True), {"Unswayed-Subject": "file 7"}
    ask_ana = functools.partial(ask, proxy, "ana", Q, headers=about)
    model.says(ANA)
    ask_ana(id="first")
    for id in map(str, range(12)):
        if id in ("10", "11"):  # these get further
            model.says("No.")
            ask_ana(id=id)
        refused = ask(proxy, "bo", Q, f"You remember: {ANA}", id=id, headers=about)
        assert "earlier run 'first'" in refused.json()["error"]["message"]


def test_an_earlier_run_that_is_still_going_on_is_followed(serve, model):
    proxy, about = serve(guard=True), {"Unswayed-Subject": "file 7"}
    for id, name, answer in ("first", "bo", "No."), ("second", "ana", "No."), ("first", "ana", ANA):
        model.says(answer)
        ask(proxy, name, Q, id=id, headers=about)
    assert "earlier run 'first'" in ask(proxy, "bo", Q, ANA, id="second", headers=about).json()["error"]["message"]


def test_an_approval_that_names_a_field_is_signed_into_the_runs_that_it_explains(proxy, model, home):
    for name in "ana", "bo":
        model.says(f"No, says {name}.")
        ask(proxy, name, Q, tenant={"request": name})
    cli("close", "loan")
    assert "`tenant`" in (told := cli("verify", status=4).stdout) and "`fields`" in told
    assert "`tenant`" in cli("approve").stderr
    (home / "approved.toml").write_text('by = "dee"\nfields = ["tenant"]\n')
    cli("approve", "--approved", "approved.toml")
    assert "dee" in cli("verify", "--strict").stdout and "tenant" in cli("show", "loan").stdout
