"""Who is who in a trace, and the shapes that real tracers were seen to write."""

import json

import pytest

from support import ROOT, cli, shared
from unswayed import InputError
from unswayed.importers import read_transcript
from unswayed_verifier import check

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and the team already runs it well in production today."
BO = "SQLite is plenty for forty orders an hour, and nobody has to patch or back up a server."
BLIND = {"ana": "independent", "bo": "independent"}
LEAKED = {"ana": "independent", "bo": "saw ana"}
TRACES = json.loads((ROOT / "tests/importers/trace_verdicts.json").read_text())


def span(id, start, attributes, parent=None):
    times = {"start_time": 1_790_000_000 + start, "end_time": 1_790_000_001 + start}
    return {"trace_id": "t", "span_id": id, "parent_span_id": parent, "attributes": attributes, **times}


def chat(name, start, prompt, reply, extra=(), parent=None):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "m",
        "gen_ai.agent.name": name,
        "gen_ai.tool.definitions": [{"type": "function", "name": "lookup"}, {"type": "function", "name": "notes"}],
        "gen_ai.input.messages": [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt,
        "gen_ai.output.messages": reply and [{"role": "assistant", "content": reply}],
    }
    return span(f"{name}{start}{parent}", start, attributes | dict(extra), parent)


def node(tasks, start, prompt, reply, step=1, run=None, extra=()):
    metadata = {"langgraph_node": "x", "langgraph_checkpoint_ns": tasks, "langgraph_step": step}
    return chat(None, start, prompt, reply, {"metadata": json.dumps(metadata), **dict(extra)}, run)


@pytest.mark.parametrize("name", TRACES)
def test_a_frameworks_trace_gets_its_verdict_after_one_approval(approval, name):
    run, file = TRACES[name], shared(f"runs/files/{name}")
    approved = approval(file, "lookup", moderators=["chair"]) if run["allow"] == ["pass"] else None
    done = cli("check", file, *run.get("args", ()), *["--approved", approved] * bool(approved), "--json", status=None)
    judgement = json.loads(done.stdout)["deliberations"][-1]
    names = {answer["by"] for answer in judgement["answers"]}
    assert judgement["verdict"] in run["allow"] and names == set(run.get("names", names))
    assert (done.returncode == 0) == (judgement["verdict"] == "pass")


@pytest.mark.parametrize("path", ["{}:1", "{}:1|model:2", "team:0|{}:1", "{}:1|draft:2"])
def test_a_graphs_node_names_its_agent(statuses, path):
    spans = [node(path.format("ana"), 0, Q, ANA), node(path.format("bo"), 2, f"{Q} {ANA}", BO, step=2)]
    assert statuses(spans) == LEAKED


@pytest.mark.parametrize("provider", ["langgraph", None])
def test_a_name_over_the_whole_graph_is_no_agents(statuses, provider):
    graph = span("g", 0, {"gen_ai.agent.name": "panel", "gen_ai.agent.id": "7", "gen_ai.provider.name": provider})
    assert statuses([graph, node("ana:1", 0, Q, ANA, run="g"), node("bo:2", 2, Q + ANA, BO, run="g")]) == LEAKED


def test_a_node_that_is_sent_two_tasks_at_once_is_two_agents(statuses):
    spans = [node("juror:1", 0, Q, ANA), node("juror:2", 2, Q + ANA, BO)]
    assert statuses(spans) == {"juror #1": "independent", "juror #2": "saw juror #1"}


def test_a_graph_that_is_run_again_starts_a_new_round(statuses):
    first = [node("ana:1", 0, Q, ANA, run="a"), node("bo:2", 0.5, Q, BO, run="a")]
    again = [node("ana:3", 2, ANA + BO, "No.", run="b"), node("bo:4", 2.5, ANA + BO, "Yes.", run="b")]
    assert statuses([*first, *again]) == BLIND | {"ana:2": "saw bo", "bo:2": "saw ana"}


@pytest.mark.parametrize("indent", [None, 4])
def test_a_consoles_other_lines_are_passed_over(statuses, indent):
    ana, bo = (json.dumps(one, indent=indent) for one in (chat("ana", 0, Q, ANA), chat("bo", 2, Q + ANA, BO)))
    lines = ["[INFO] starting {", '{"level": "info", "msg": "x"}', ana, "{'ana': 1}", f"12:00 DEBUG {bo}", "Done."]
    assert statuses("\r\n".join(lines)) == LEAKED


@pytest.mark.parametrize("indent", [None, 4])
@pytest.mark.parametrize("kept", [-9, 20])
def test_a_damaged_span_is_not_taken_for_a_log_line(saved, indent, kept):
    ana, bo = (json.dumps(one, indent=indent) for one in (chat("ana", 0, Q, ANA), chat("bo", 2, Q + ANA, BO)))
    with pytest.raises(InputError, match="damaged or cut short"):
        read_transcript(saved(f"starting\n{ana}\n{bo[:kept]}"))


def test_messages_in_log_records_are_joined_to_their_span(statuses):
    def logged(event, body):
        return {"trace_id": "t", "span_id": "bo2None", "event_name": event, "body": body}

    records = [logged("gen_ai.user.message", {"content": ANA}), logged("gen_ai.choice", {"message": {"content": BO}})]
    assert statuses([*records, chat("ana", 0, Q, ANA), chat("bo", 2, None, None)]) == LEAKED


def test_a_call_that_never_ended_puts_later_new_text_in_doubt(saved):
    spans = [chat("cy", 0, Q, None) | {"end_time": None}, chat("ana", 0, Q, ANA), chat("bo", 2, f"{Q} Try DuckDB.", BO)]
    (judgement,) = check(read_transcript(saved(spans)).events).deliberations
    assert [answer.status for answer in judgement.answers] == ["independent", "unknown"]


def test_a_call_that_two_tracers_log_side_by_side_counts_once(statuses):
    same = {"gen_ai.response.id": "msg_1"}
    assert statuses([chat("ana", 0, Q, ANA, same), chat("ana", 0.1, None, None, same), chat("bo", 2, Q, BO)]) == BLIND


def looked_up(name, *reasoning):
    call = {"type": "tool-call", "toolName": "lookup", "input": {"for": name}}
    return [
        {"role": "user", "content": Q},
        {"role": "assistant", "content": [*reasoning, call]},
        {"role": "tool", "content": "Forty an hour."},
    ]


def test_a_tool_call_that_only_the_next_prompt_holds_is_no_answer(statuses):
    assert statuses([chat("ana", 0, Q, None), chat("ana", 2, looked_up("ana"), ANA), chat("bo", 4, Q, BO)]) == BLIND


@pytest.mark.parametrize(("whose", "status"), [("bo", "independent"), ("ana", "saw ana")])
def test_reasoning_that_only_prompts_hold_is_put_down_to_its_reply(once_approved, whose, status):
    def agent(name, start, owner, answer):
        reasoning = {"type": "reasoning", "text": "", "providerOptions": {"openai": {"itemId": f"rs_{owner}"}}}
        return [
            chat(name, start, Q, looked_up(name)[1]["content"]),
            chat(name, start + 2, looked_up(name, reasoning), answer),
        ]

    assert once_approved([*agent("ana", 0, "ana", ANA), *agent("bo", 4, whose, BO)], "lookup")["bo"] == status
