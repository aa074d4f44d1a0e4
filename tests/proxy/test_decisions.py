"""One context for each decision: its headers, its close, its verdict, and what happens when nobody closes it."""

import asyncio
import json
import multiprocessing
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from support import cli
from unswayed import InputError, Proxy, UnavailableError
from unswayed_verifier import verify

Q = "Should the loan be granted?"
ANA = "Grant it, because the income covers the instalment three times and nothing is overdue."
BODY = {"model": "m", "messages": [{"role": "user", "content": Q}]}
CLIENT = httpx.Client(trust_env=False, timeout=60)


def agent(service, name, kind=None):
    import openai

    http_client = service.async_http_client() if kind else service.http_client()
    return (kind or openai.OpenAI)(base_url=service.base_url(name), api_key="x", http_client=http_client, max_retries=0)


def ask(client, question=Q):
    return client.chat.completions.create(model="m", messages=[{"role": "user", "content": question}])


def answers(model, count):
    for number in range(count):
        model.says(f"Opinion {number}.")


def call(proxy, name, id="loan", headers=None):
    return CLIENT.post(f"{proxy}/{id}/{name}/v1/chat/completions", json=BODY, headers=headers)


def content(ledger, id, kind):
    return [record.content for record in ledger._log.records(id) if record.kind == kind]


def until(is_done):
    for _ in range(600):
        if is_done():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def test_a_decision_ends_with_its_outcome_and_the_verdict_that_verify_gives(proxy, model, ledger):
    service, labels = Proxy(proxy), {"région": "nord, est", "a=b": "100%"}
    ana, bo = agent(service, "ana"), agent(service, "bo/2")
    decisions = []
    for question in Q, f"{Q}\n{ANA}":
        model.says(ANA)
        model.says("Refuse it.")
        with service.decision(subject=f"Zoë {len(decisions)}", labels=labels) as decision:
            ask(ana)
            ask(bo, question)
            assert decision.verdict == "pending"
            decision.outcome = "granted"
        decisions.append(decision)
    judged = json.loads(cli("verify", "--json", status=1).stdout)["deliberations"]
    assert [(one.id, one.verdict, one.findings) for one in decisions] == [
        (one["id"], verdict, one["findings"]) for one, verdict in zip(judged, ["pass", "fail"], strict=True)
    ]
    (opening,), (close,) = (content(ledger, decisions[0].id, kind) for kind in ("open", "close"))
    assert (opening.subject, opening.labels, close.outcome) == ("Zoë 0", labels, "granted")
    assert "nswayed" not in str(model.requests[0][1])


def test_decisions_at_once_keep_their_calls_apart_in_threads_and_in_a_shared_pool(proxy, model, ledger):
    service, together = Proxy(proxy), threading.Barrier(3)
    ana, bo = agent(service, "ana"), agent(service, "bo")
    answers(model, 6)

    def decide(file):
        with service.decision(file, subject=file) as decision:
            together.wait(30)
            thread = threading.Thread(target=ask, args=[ana, file])
            thread.start()
            shared.submit(ask, bo, question=file).result()
            thread.join()
        return decision.verdict

    with ThreadPoolExecutor(1) as shared, ThreadPoolExecutor(3) as requests:
        assert list(requests.map(decide, "abc")) == ["pass"] * 3
        with pytest.raises(Exception, match="inside a decision"):
            shared.submit(ask, bo).result()
    for file in "abc":
        assert [one.prompt[0].content for one in content(ledger, file, "ask")] == [file] * 2


def test_decisions_at_once_keep_their_calls_apart_in_asyncio(proxy, model, ledger):
    import openai

    service = Proxy(proxy)
    ana, bo = agent(service, "ana", openai.AsyncOpenAI), agent(service, "bo")
    answers(model, 6)

    async def decide(file):
        async with service.decision(file) as decision:
            await asyncio.gather(ask(ana, file), asyncio.get_running_loop().run_in_executor(None, ask, bo, file))
        return decision.verdict

    async def serve(files):
        return await asyncio.gather(*map(decide, files))

    assert [asyncio.run(serve(files)) for files in ("ab", "c")] == [["pass"] * 2, ["pass"]]
    for file in "abc":
        assert [one.prompt[0].content for one in content(ledger, file, "ask")] == [file] * 2


def test_anthropics_and_geminis_sdks_take_the_client_too(proxy, model):
    import anthropic
    from google import genai

    service = Proxy(proxy)
    ana = anthropic.Anthropic(base_url=service.base_url("ana"), api_key="x", http_client=service.http_client())
    options = {"base_url": service.base_url("bo"), "httpx_client": service.http_client()}
    bo = genai.Client(api_key="x", http_options=options)
    model.reply({"content": [{"type": "text", "text": ANA}]})
    model.reply({"candidates": [{"content": {"parts": [{"text": "Refuse it."}]}, "finishReason": "STOP"}]})
    with service.decision() as decision:
        ana.messages.create(max_tokens=9, **BODY)
        bo.models.generate_content(model="g", contents=Q)
    assert decision.verdict == "pass"


def test_a_client_of_ones_own_is_attached_and_a_call_may_name_its_decision(proxy, model, ledger):
    service = Proxy(proxy)
    client, url = service.attach(httpx.Client(trust_env=False)), f"{service.base_url('ana')}/chat/completions"
    answers(model, 3)

    async def post():
        async with service.attach(httpx.AsyncClient(trust_env=False)) as client:
            await client.post(url, json=BODY)

    with service.decision("outer") as outer, service.decision("inner"):
        client.post(url, json=BODY)
        asyncio.run(post())
        client.post(url, json=BODY, headers=outer.headers)
    assert [len(content(ledger, id, "answer")) for id in ("inner", "outer")] == [2, 1]


def test_the_subject_goes_to_no_other_host_and_a_decision_without_calls_has_no_verdict(proxy, model):
    service = Proxy(proxy)
    model.says(ANA)
    with pytest.raises(InputError, match="no call"), service.decision(subject="applicant 17") as decision:
        service.http_client().post(f"{model.url}/v1/chat/completions", json=BODY)
    assert "applicant" not in str(model.requests[0][1]) and decision.verdict == "pending"


def test_an_exception_cancels_the_decision_and_is_not_hidden(proxy, model, ledger):
    service = Proxy(proxy)
    answers(model, 2)
    with pytest.raises(KeyError), service.decision("loan") as decision:
        for name in "ana", "bo":
            ask(agent(service, name))
        raise KeyError("hush")
    assert (decision.verdict, content(ledger, "loan", "close")[0].cancelled) == (
        "unproven",
        "the service raised KeyError",
    )
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = Proxy(f"http://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(KeyError), down.decision():
            raise KeyError
        with pytest.raises(UnavailableError, match="has no verdict"), down.decision():
            pass


def test_an_exception_after_the_close_does_not_end_in_a_pass(proxy, model, caplog):
    answers(model, 2)
    with pytest.raises(KeyError), Proxy(proxy).decision("loan") as decision:
        for name in "ana", "bo":
            call(proxy, name)
        assert CLIENT.post(f"{proxy}/loan/close").json()["verdict"] == "pass"  # as --close-after would
        raise KeyError
    assert decision.verdict == "pending" and "so it cannot be cancelled" in caplog.text


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_shares_no_connection_with_its_parent(start):
    service, (receiving, sending) = Proxy(start().url), multiprocessing.Pipe(duplex=False)
    clients = service.http_client(), service.attach(httpx.Client(trust_env=False)), service._closing

    def ports():
        found = []
        for client in clients:
            with client.stream("GET", f"{service.url}/health") as response:
                found.append(response.extensions["network_stream"].get_extra_info("client_addr"))
                response.read()
        return found

    parents = ports()
    worker = multiprocessing.get_context("fork").Process(target=lambda: sending.send(ports()))
    worker.start()
    worker.join()
    assert receiving.poll() and not set(parents) & set(receiving.recv())


def test_one_url_does_not_merge_two_subjects(serve, model, ledger):
    proxy = serve(labels={"env": "prod"})
    answers(model, 2)
    first = {"Unswayed-Subject": "Zoë".encode(), "Unswayed-Labels": "region = north, product=car%20loan,"}
    assert call(proxy, "ana", headers=first).status_code == call(proxy, "bo").status_code == 200
    assert "another subject" in call(proxy, "cy", headers={"Unswayed-Subject": "Max"}).text
    for labels in '{"region": "north"}', "=north", "a=1,a=2":
        assert "region=north" in call(proxy, "cy", "other", {"Unswayed-Labels": labels}).json()["error"]["message"]
    (opening,) = content(ledger, "loan", "open")
    assert (opening.subject, opening.labels) == ("Zoë", {"env": "prod", "region": "north", "product": "car loan"})
    assert ledger._log.chain("loan").names == ["ana", "bo"] and "other" not in ledger


def test_an_outcome_is_never_lost_without_a_word(proxy, model, ledger):
    answers(model, 2)
    for name in "ana", "bo":
        call(proxy, name)
    for body in b"granted", b'{"outcom": "granted"}', b'{"outcome": 7}':
        assert CLIENT.post(f"{proxy}/loan/close", content=body).status_code == 400
    cli("close", "loan", "--outcome", "granted")
    closed = CLIENT.post(f"{proxy}/loan/close", json={"outcome": "granted"}).json()
    assert (closed["verdict"], closed["findings"]) == ("pass", [])
    assert "not with this outcome" in CLIENT.post(f"{proxy}/loan/close", json={"outcome": "refused"}).text
    assert "not with this outcome" in cli("close", "loan", "--outcome", "refused", status=2).stderr


def test_an_idle_run_is_closed_and_says_so_but_not_during_a_call(serve, model, ledger):
    answers(model, 2)
    earlier = serve()
    for name in "ana", "bo":
        call(earlier, name, "left")
    ledger.open("not a proxy's", Q, ["ana", "bo"])
    proxy = serve(idle_seconds=0.2)
    model.reply(lambda: time.sleep(0.7), {"choices": [{"message": {"content": ANA}}]})
    assert call(proxy, "ana", "slow").status_code == 200
    until(lambda: ledger._log.chain("left").closed and ledger._log.chain("slow").closed)
    left, other, _ = verify().deliberations
    assert (left.verdict, other.verdict) == ("pass", "pending")
    assert [finding.message for finding in left.findings] == [
        "nobody closed it, so the proxy did after 0.2 s without a call"
    ]


def test_the_health_route_says_whether_the_ledger_can_be_read(proxy, ledger):
    assert CLIENT.get(f"{proxy}/health").json() == {"status": "ok"}
    assert CLIENT.head(f"{proxy}/health").status_code == 200
    with ledger._log.writer.transaction():
        ledger._log.writer.reader.database.execute("UPDATE head SET checkpoint = x'00'")
    assert CLIENT.get(f"{proxy}/health").status_code == 503


@pytest.mark.parametrize(("asked", "verdict"), [(("ana", "bo", "cy"), "pass"), (("ana", "bo"), "unproven")])
def test_a_listed_agent_that_was_never_asked_leaves_the_decision_unproven(serve, model, asked, verdict):
    service = Proxy(serve())
    answers(model, len(asked))
    with service.decision(panel=["ana", "bo", "cy"]) as decision:
        for name in asked:
            ask(agent(service, name))
    assert decision.verdict == verdict
    assert ("cy" in str(decision.findings)) == (verdict == "unproven")
