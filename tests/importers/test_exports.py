"""MLflow 3.19, LangSmith's SDK 0.18, Phoenix and Claude Code 2.1, in the shapes that they were seen to write."""

import csv
import io
import json

import pytest

from importers.flat_spans import ANA, BO, Q
from support import ROOT, cli, lines
from unswayed.importers import read_transcript

BLIND = {"ana": "independent", "bo": "independent"}
LEAK = {"ana": "independent", "bo": "saw ana"}
EXPORTS = {
    name: run
    for name, run in json.loads((ROOT / "tests/runs/expected.json").read_text()).items()
    if name.startswith("exports/")
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gets_its_verdict(approval, name):
    file, run = ROOT / "tests/runs" / name, EXPORTS[name]
    approved = ["--approved", approval(file)] if run.get("unread") else []
    (found,) = json.loads(cli("check", file, *approved, "--json", status=None).stdout)["deliberations"]
    assert found["verdict"] in run["allow"]


def at(second):
    return f"2026-03-01T09:00:{second:02}Z"


def turns(prompt):
    """The name, the second, the request and the reply of each call."""
    for name, second, asked, said in ("ana", 1, Q, ANA), ("bo", 3, prompt, BO):
        reply = {"choices": [{"message": {"role": "assistant", "content": said}, "finish_reason": "stop"}]}
        yield name, second, {"model": "m", "messages": [{"role": "user", "content": asked}]}, reply


def mlflow(prompt):
    def span(id, parent, second, **attributes):
        times = {"start_time_unix_nano": (1_790_000_000 + second) * 10**9}
        times["end_time_unix_nano"] = times["start_time_unix_nano"] + 10**9
        own = {f"mlflow.{key.replace('_', '.')}": json.dumps(value) for key, value in attributes.items()}
        return {"trace_id": "dA==", "span_id": id, "parent_span_id": parent, "name": id, "attributes": own, **times}

    spans = []
    for name, second, request, reply in turns(prompt):
        content = {"spanInputs": request, "spanOutputs": reply, "message_format": "openai"}
        spans += [
            span(name, None, second, spanType="AGENT"),
            span(f"c{second}", name, second, spanType="CHAT_MODEL", **content),
        ]
    return {"info": {"trace_id": "tr-1"}, "data": {"spans": spans}}


def langsmith(prompt):
    runs = []
    for name, second, request, reply in turns(prompt):
        kwargs = {"content": request["messages"][0]["content"], "type": "human"}
        message = {"lc": 1, "type": "constructor", "id": ["langchain", "HumanMessage"], "kwargs": kwargs}
        extra = {"metadata": {"langgraph_node": name}, "invocation_params": {"model": "m", "_type": "openai-chat"}}
        outputs = {"generations": [[{"text": reply["choices"][0]["message"]["content"]}]]}
        own = {"id": name, "run_type": "llm", "start_time": at(second), "end_time": at(second + 1), "extra": extra}
        runs.append(own | {"inputs": {"messages": [[message]]}, "outputs": outputs})
    return runs


def phoenix(prompt):
    return [
        {
            "span_kind": "LLM",
            "start_time": at(second),
            "end_time": at(second + 1),
            "context.span_id": f"a{second}",
            "context.trace_id": "t",
            "attributes.metadata": {"agent_name": name},
            "attributes.llm.invocation_parameters": '{"model": "m"}',
            "attributes.llm.input_messages": [
                {"message.role": "user", "message.content": request["messages"][0]["content"]}
            ],
            "attributes.output.value": json.dumps(reply),
        }
        for name, second, request, reply in turns(prompt)
    ]


def by_column(rows):
    return {key: {place: row[key] for place, row in enumerate(rows)} for key in rows[0]}


def as_csv(rows, written=str):
    """pandas writes a cell as Python prints it."""
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *(map(written, row.values()) for row in rows)])
    return text.getvalue()


def found_by_mlflow(prompt):
    return [{"trace_id": "tr-1", "spans": mlflow(prompt)["data"]["spans"]}]


def from_langsmiths_command(prompt):
    renamed = (
        {"run_id": run.pop("id"), "custom_metadata": run["extra"].pop("metadata")} | run for run in traced(prompt)
    )
    return lines(renamed)


def traced(prompt):
    return [run | {"trace_id": "t"} for run in langsmith(prompt)]


def in_milliseconds(runs):
    times = ({"start_time": 1_790_000_000_000 + n, "end_time": 1_790_000_000_001 + n} for n in (0, 2))
    return [run | own for run, own in zip(runs, times, strict=True)]


@pytest.mark.parametrize(
    ("format", "export"),
    [
        ("mlflow", mlflow),
        ("mlflow", found_by_mlflow),
        ("mlflow", lambda prompt: {"traces": [mlflow(prompt)], "next_page_token": None}),
        ("mlflow", lambda prompt: by_column(found_by_mlflow(prompt))),
        ("mlflow", lambda prompt: dict(enumerate(found_by_mlflow(prompt)))),
        ("mlflow", lambda prompt: as_csv(found_by_mlflow(prompt))),
        ("langsmith", lambda prompt: lines(traced(prompt))),
        ("langsmith", lambda prompt: by_column(in_milliseconds(traced(prompt)))),
        ("langsmith", from_langsmiths_command),
        ("phoenix", lambda prompt: as_csv(phoenix(prompt))),
        ("phoenix", lambda prompt: as_csv(phoenix(prompt), json.dumps)),
        (
            "langsmith",
            lambda prompt: {"id": "r", "run_type": "chain", "start_time": at(0), "child_runs": langsmith(prompt)},
        ),
        ("phoenix", lambda prompt: lines(phoenix(prompt))),
        ("phoenix", lambda prompt: by_column(phoenix(prompt))),
    ],
)
def test_a_tracers_export_passes_when_blind_and_fails_when_it_leaks(saved, statuses, format, export):
    assert (statuses(export(Q)), statuses(export(f"{Q} {ANA}"))) == (BLIND, LEAK)
    assert read_transcript(saved(export(Q))).format == format
    cli("check", saved(export(Q)), "--strict")


@pytest.mark.parametrize("nothing", ["<openai.Omit object at 0x7faa7a99a2d0>", "NOT_GIVEN"])
def test_an_argument_that_was_not_given_is_no_shared_conversation(statuses, nothing):
    trace = mlflow(Q)
    for attributes in (span["attributes"] for span in trace["data"]["spans"][1::2]):
        request = json.loads(attributes["mlflow.spanInputs"]) | {"conversation": nothing, "prompt": nothing}
        attributes["mlflow.spanInputs"] = json.dumps(request)
    assert statuses(trace) == BLIND


def test_langsmith_has_the_agents_sdks_previous_response_in_its_metadata(statuses):
    ana, bo = traced(Q)
    ana["outputs"] = {"output": [{"id": "msg_1", "type": "message", "content": [{"type": "text", "text": ANA}]}]}
    bo["extra"]["metadata"]["previous_response_id"] = "resp_1"
    assert statuses([ana, bo])["bo"] == "unknown"


def test_the_output_that_phoenix_makes_up_is_no_answer(statuses):
    ana, bo = phoenix(f"{Q} {ANA}")
    assert statuses([ana | {"attributes.output.value": '{"id": "msg_1", "model": "m"}'}, bo])["bo"] == "unknown"


def test_phoenix_lists_every_type_of_an_otlp_value(statuses):
    def span(name, second, request, reply):
        own = {"gen_ai.agent.name": name, "llm.model_name": "m", "input.value": json.dumps(request)}
        own["output.value"] = json.dumps(reply)
        pairs = [{"key": key, "value": {"int_value": None, "string_value": value}} for key, value in own.items()]
        return {"trace_id": "t", "span_id": name, "start_time": at(second), "duration": 9, "attributes": pairs}

    assert statuses({"data": [span(*turn) for turn in turns(f"{Q} {ANA}")]}) == LEAK


@pytest.mark.parametrize(
    ("mark", "asked", "said"),
    [("langsmith.span.kind", "gen_ai.prompt", "gen_ai.completion"), ("logfire.msg", "request_data", "response_data")],
)
def test_a_whole_request_in_one_attribute_is_read_as_a_request(statuses, mark, asked, said):
    def spans(prompt):
        for name, second, request, reply in turns(prompt):
            own = {"gen_ai.agent.name": name, "gen_ai.request.model": "m", mark: "llm"}
            own |= {asked: json.dumps(request), said: json.dumps(reply)}
            yield {"trace_id": "t", "span_id": name, "start_time": at(second), "duration": 9, "attributes": own}

    assert (statuses(list(spans(Q))), statuses(list(spans(f"{Q} {ANA}")))) == (BLIND, LEAK)


def test_the_numbers_that_early_mlflow_adds_to_a_span_name_no_agents(saved):
    calls = mlflow(Q)["data"]["spans"][1::2]
    for number, span in enumerate(calls, 1):
        span["name"] = f"Completions_{number}"
        del span["attributes"]["mlflow.message.format"]
    assert "name no agent" in cli("check", saved({"spans": calls}), status=4).stdout


def test_panellists_in_traces_of_their_own_are_told_to_share_one(saved):
    assert "the whole panel under one span" in cli("check", saved(langsmith(Q)), status=4).stdout


def subagent(name, second, prompt, reply, *, system="You advise.", attached=None):
    """Without a `system` prompt, it is as early versions wrote it."""
    own = {"sessionId": "s", "agentId": f"a{second}", "isSidechain": True, "timestamp": at(second)}
    log = [own | {"type": "user", "uuid": f"{name}1", "message": {"role": "user", "content": prompt}}]
    if attached:
        log.append(own | {"type": "attachment", "uuid": f"{name}2", "rendered": [{"content": attached}]})
    if system:
        log.append(own | {"type": "api-request-shape", "shapeHash": name, "shape": {"system": system, "tools": []}})
        log.append(own | {"type": "api-request", "id": name, "shapeHash": name})
    message = {"id": f"msg_{name}", "content": [{"type": "text", "text": reply}], "stop_reason": "end_turn"}
    about = {"type": "assistant", "uuid": f"{name}3", "requestRef": name, "attributionAgent": name}
    return [*log, own | about | {"message": message, "timestamp": at(second + 2)}]


MAIN = {"type": "user", "sessionId": "s", "uuid": "u", "timestamp": at(0), "message": {"content": "Ask the panel."}}


@pytest.mark.parametrize(
    ("second", "prompt", "more", "status"),
    [
        (4, Q, {}, "independent"),
        (4, f"{Q} {ANA}", {}, "saw ana"),
        (4, Q, {"attached": ANA}, "saw ana"),
        (4, Q, {"system": ANA}, "saw ana"),
        (4, Q, {"system": None}, "unknown"),
        (2, Q, {"system": None}, "independent"),
    ],
)
def test_claude_codes_subagents_are_a_panel(statuses, second, prompt, more, status):
    log = [MAIN, *subagent("ana", 1, Q, ANA), *subagent("bo", second, prompt, BO, **more)]
    assert statuses(lines(log)) == {"ana": "independent", "bo": status}


def test_a_subagent_whose_log_is_missing_or_begins_in_the_middle_earns_no_pass(statuses):
    log = [MAIN, *subagent("ana", 1, Q, ANA), *subagent("bo", 2, Q, BO)]
    result = {"uuid": "r", "toolUseResult": {"agentId": "a9"}, "message": {"content": [{"type": "tool_result"}]}}
    assert statuses(lines([*log, MAIN | result | {"timestamp": at(9)}])) == BLIND | {"subagent": "unknown"}
    forked = [line | {"tail": ["a", "b", "c"]} if line.get("id") == "bo" else line for line in log]
    assert statuses(lines(forked))["bo"] == "unknown"


@pytest.mark.parametrize("named", ["project", "project/s.jsonl"])
def test_a_session_is_read_with_its_folder_of_subagents(home, named):
    folder = home / "project/s/subagents"
    folder.mkdir(parents=True)
    (home / "project/s.jsonl").write_text(lines([MAIN]))
    (folder / "agent-a1.jsonl").write_text(lines(subagent("ana", 1, Q, ANA)))
    (folder / "agent-a4.jsonl").write_text(lines(subagent("bo", 4, f"{Q} {ANA}", BO)))
    (found,) = json.loads(cli("check", named, "--json", status=1).stdout)["deliberations"]
    assert [(answer["by"], answer["saw"]) for answer in found["answers"]] == [("ana", []), ("bo", ["ana"])]


def test_the_tokens_of_an_unlogged_system_prompt_are_no_surprise(statuses):
    log = [MAIN, *subagent("ana", 1, Q, ANA, system=None), *subagent("bo", 2, Q, BO, system=None)]
    for line in log[2::2]:
        line["message"]["usage"] = {"input_tokens": 3, "cache_read_input_tokens": 14_000}
    assert statuses(lines(log)) == BLIND


@pytest.mark.parametrize(("agent", "prompt"), [("acompact-dd538c", f"Sum up: {ANA}"), ("a5", "Warmup")])
def test_the_main_agents_errands_are_no_panellists(statuses, agent, prompt):
    errand = [line | {"agentId": agent} for line in subagent("x", 9, prompt, "Done.")]
    assert statuses(lines([MAIN, *subagent("ana", 1, Q, ANA), *subagent("bo", 2, Q, BO), *errand])) == BLIND


@pytest.mark.parametrize(("prompt", "status"), [(Q, 0), (f"{Q} {ANA}", 1)])
def test_version_2_0_keeps_subagents_beside_the_session_and_without_their_prompts(home, prompt, status):
    session = [MAIN]
    (home / "project").mkdir()
    for name, second, asked, said in ("ana", 1, Q, ANA), ("bo", 4, prompt, BO):
        started = {"type": "tool_use", "id": name, "input": {"prompt": asked, "subagent_type": name}}
        result = {"agentId": f"a{second}", "totalDurationMs": 9000 if asked == Q else 0}
        returned = {"content": [{"type": "tool_result", "tool_use_id": name}]}
        session += [
            MAIN | {"uuid": f"{name}?", "message": {"content": [started]}},
            MAIN | {"uuid": f"{name}!", "message": returned, "toolUseResult": result, "timestamp": at(9)},
        ]
        (home / f"project/agent-a{second}.jsonl").write_text(lines(subagent(name, second, "", said, system=None)[1:]))
    (home / "project/5d2de63c-0dc5-47b4-a51a-47a352c8db4e.jsonl").write_text(lines(session))
    assert len(json.loads(cli("check", "project", "--json", status=status).stdout)["deliberations"]) == 1


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ({"type": "system", "session_id": "s", "claude_code_version": "2.1"}, "the session's own log"),
        (b"PAR1\x15\x80PAR1", "pandas.read_parquet"),
    ],
)
def test_an_export_that_cannot_be_read_names_the_one_that_can(saved, content, advice):
    assert advice in cli("check", saved(content), status=2).stderr
