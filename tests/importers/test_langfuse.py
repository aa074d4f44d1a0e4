"""Langfuse's exports. The shapes follow its server's source, and what its Python SDK 5.3 sends."""

import csv
import io
import json

import pytest

from support import cli, lines
from unswayed.capture.values import snake_case
from unswayed.importers import read_transcript
from unswayed_verifier import check

Q = "Which database should the order service use?"
ANA = "Postgres, because an order touches stock and payments in one transaction and three services write at once."
BO = "SQLite will do, since at forty orders an hour its write lock never matters and nobody patches a server."
BLIND = {"ana": "independent", "bo": "independent"}
LEAK = {"ana": "independent", "bo": "saw ana"}


def observation(id, type, name, second, parent=None, **more):
    times = {"startTime": f"2026-03-01T09:00:{second:02}.000Z", "endTime": f"2026-03-01T09:00:{second:02}.500Z"}
    return {"id": id, "traceId": "t", "type": type, "name": name, "parentObservationId": parent, **times, **more}


def messages(name, prompt):
    return [{"role": "system", "content": f"You are {name}."}, {"role": "user", "content": prompt}]


def turn(second, name, prompt, reply, *, under=("AGENT", None), called="OpenAI-generation", **more):
    content = {"input": messages(name, prompt), "output": {"role": "assistant", "content": reply}, "model": "m"}
    return [
        observation(f"a{second}", under[0], under[1] or name, second),
        observation(f"g{second}", "GENERATION", called, second, f"a{second}", **content | more),
    ]


def panel(prompt=f"{Q} {ANA}", **more):
    return [*turn(2, "bo", prompt, BO, **more), *turn(1, "ana", Q, ANA)]


def as_text(observations, times=1):
    for _ in range(times):
        observations = [o | {key: json.dumps(o[key]) for key in ("input", "output") if key in o} for o in observations]
    return observations


def download(observations):
    """The trace's own list of its observations has no content."""
    outline = [one | {"input": None, "output": None, "metadata": "{}"} for one in observations]
    return {"trace": {"id": "t", "observations": outline}, "observations": as_text(observations)}


def as_csv(observations, *, quotes_text):
    """Early versions write every cell as JSON, and later ones leave text as it is."""
    file = io.StringIO()
    writer = csv.DictWriter(file, list(observations[1]), quoting=csv.QUOTE_ALL)
    writer.writeheader()
    for one in observations:
        cells = {key: value or "" for key, value in one.items()}
        writer.writerow({k: v if isinstance(v, str) and not quotes_text else json.dumps(v) for k, v in cells.items()})
    return file.getvalue()


@pytest.mark.parametrize(
    "export",
    [
        download,
        lambda found: as_csv(found, quotes_text=True),
        lambda found: as_csv(as_text(found), quotes_text=True),
        lambda found: as_csv(as_text(found), quotes_text=False),
        lambda found: {"trace": {"id": "t", "name": "panel"}, "observations": found},
        lambda found: {"observations": as_text(found), "scores": []},
        lambda found: {"id": "t", "observations": as_text(found, 2)},
        lambda found: {"data": found, "meta": {}},
        lambda found: found,
        lambda found: lines({snake_case(k): v for k, v in o.items()} for o in as_text(found)).replace("01T09", "01 09"),
    ],
)
def test_each_kind_of_export_gives_the_same_verdicts(statuses, saved, approval, export):
    approved = approval(saved(export(panel(Q))))
    assert (statuses(export(panel(Q)), approved), statuses(export(panel()), approved)) == (BLIND, LEAK)


@pytest.mark.parametrize("export", [lambda rows: {"data": rows}, lines, lambda rows: as_csv(rows, quotes_text=False)])
def test_a_list_of_traces_is_not_taken_for_a_panels_answers(saved, export):
    trace = {"timestamp": "2026-03-01", "sessionId": None, "release": None, "public": False, "input": Q, "output": ANA}
    refusal = cli("check", saved(export([trace | {"name": name} for name in BLIND])), status=2).stderr
    assert "Export the Observations table" in refusal


def test_each_trace_is_a_run(saved):
    events = read_transcript(saved([*panel(Q), *(one | {"traceId": "u"} for one in panel())])).events
    assert [one.verdict for one in check(events).deliberations] == ["unproven", "fail"]


@pytest.mark.parametrize(
    "naming",
    [
        lambda name: {"under": ("CHAIN", "model"), "metadata": {"langgraph_node": json.dumps(name)}},
        lambda name: {"under": ("SPAN", "x"), "metadata": {"attributes": {"gen_ai.agent.name": name}}},
        lambda name: {"under": ("SPAN", "x"), "metadata": json.dumps({"attributes.gen_ai.agent.name": name})},
    ],
)
def test_agents_are_named_where_langfuse_documents_it(statuses, naming):
    found = [*turn(1, "ana", Q, ANA, **naming("ana")), *turn(2, "bo", f"{Q} {ANA}", BO, **naming("bo"))]
    assert statuses(found) == LEAK


@pytest.mark.parametrize(
    ("naming", "attribute"),
    [
        (lambda name: {"under": ("SPAN", name), "called": "draft"}, "parent.name"),
        (lambda name: {"under": ("SPAN", "round-1"), "called": name}, "name"),
        (lambda name: {"under": ("AGENT", "panellist"), "called": name}, "name"),
        (lambda name: {"under": ("SPAN", "x"), "metadata": {"seat": name}}, "seat"),
    ],
)
def test_any_other_name_counts_only_on_the_users_word(saved, statuses, naming, attribute):
    found = [*turn(1, "ana", Q, ANA, **naming("ana")), *turn(2, "bo", f"{Q} {ANA}", BO, **naming("bo"))]
    assert f"names the agents: {attribute}" in cli("check", saved(found), status=4).stdout.replace(
        "system_prompt, ", ""
    )
    assert statuses(found, agent_from=attribute) == LEAK


@pytest.mark.parametrize(
    "input",
    [
        f"{Q} {ANA}",
        {"messages": messages("bo", Q), "tools": [{"type": "function", "function": {"name": "f", "description": ANA}}]},
        [*messages("bo", Q), {"role": "tool", "content": {"type": "function", "name": "f", "description": ANA}}],
        [{"role": "user", "content": {"notes": ANA}}],
        [{"role": "user", "parts": [{"type": "text", "content": ANA}]}],
        {"args": [ANA], "kwargs": {}},
    ],
)
def test_a_leak_is_found_in_any_shape_of_input(statuses, input):
    assert statuses(panel(input=input)) == LEAK


@pytest.mark.parametrize(
    "output",
    [
        ANA,
        {"answer": ANA},
        {"role": "assistant", "content": {"answer": ANA}, "additional_kwargs": {"refusal": None}},
        {"role": "assistant", "content": "", "tool_calls": [{"name": "f", "args": {"answer": ANA}, "id": "1"}]},
        {"choices": [{"message": {"role": "assistant", "content": ANA}, "finish_reason": "stop"}]},
        [{"type": "text", "text": ANA}],
        {"choices": [{"message": {"role": "assistant", "content": {"answer": ANA}}, "finish_reason": "stop"}]},
        {"message": json.dumps([{"text": ANA}]), "finish_reason": "end_turn"},
        {"message": {"role": "assistant", "blocks": [{"block_type": "text", "text": ANA}]}, "raw": {}},
    ],
)
def test_an_answer_is_found_in_any_shape_of_output(statuses, output):
    assert statuses([*turn(1, "ana", Q, "", output=output), *turn(2, "bo", f"{Q} {ANA}", BO)]) == LEAK


@pytest.mark.parametrize(
    "lacking",
    [
        {"input": None},
        {"input": {"messages": [{"role": "user", "content": "NA"}]}},
        {"usageDetails": {"input": 2, "input_cache_read": 60000, "output": 20}},
        {"input": "<truncated due to size exceeding limit>"},
        {"input": "<fully masked due to failed mask function>"},
        {"input": json.dumps({"messages": messages("bo", Q)})[:-20]},
        {"input": {"args": [Q], "kwargs": {}}},
        {"metadata": {"attributes": {"llm.invocation_parameters": '{"instructions": "Earl'}}},
        {"output": {"id": "msg_1", "type": "message", "role": "assistant", "content": [{"type": "text", "text": BO}]}},
    ],
)
def test_a_prompt_that_may_not_be_whole_earns_no_pass(once_approved, lacking):
    assert once_approved(panel(Q, **lacking)) == {"ana": "independent", "bo": "unknown"}


def test_an_agent_whose_calls_were_not_logged_earns_no_pass(statuses):
    assert statuses([*panel(Q), observation("c", "AGENT", "cy", 3, input=Q, output="DynamoDB")])["cy"] == "unknown"


@pytest.mark.parametrize(("prompt", "expected"), [(Q, BLIND), (f"{Q} {ANA}", LEAK)])
def test_its_sdks_spans_are_read_without_its_server(once_approved, prompt, expected):
    spans = [
        {
            "context": {"trace_id": "t", "span_id": one["id"]},
            "parent_id": one["parentObservationId"],
            "name": one["name"],
            "start_time": one["startTime"],
            "end_time": one["endTime"],
            "attributes": {f"langfuse.observation.{key}": one.get(key) for key in ("type", "input", "output")},
        }
        for one in as_text(panel(prompt))
    ]
    assert once_approved(spans) == expected
