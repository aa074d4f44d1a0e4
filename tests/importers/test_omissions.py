"""What a tracer leaves out of a request is a gap, where a reply shows that it was there."""

import json

import pytest

from importers.flat_spans import ANA, BO, CY, Q, call
from support import cli

LOOKS_UP = [{"type": "tool_call", "id": "1", "name": "submit", "arguments": {"answer": BO}}]
TOOLS = {"gen_ai.tool.definitions": [{"type": "function", "name": "submit"}]}
WHOLE = {"openinference.span.kind": "LLM", "llm.invocation_parameters": '{"model": "m"}'}
ANTHROPICS = {"anthropic.message.stop_reason": "end_turn"}


def panel(reply=BO, attributes=(), *, start=2, **more):
    return [call("ana", 0, Q, ANA, attributes), call("bo", start, Q, reply, attributes, **more)]


@pytest.mark.parametrize(
    ("spans", "status"),
    [
        (panel(LOOKS_UP), "unknown"),
        (panel(LOOKS_UP, WHOLE), "unknown"),
        (panel(LOOKS_UP, TOOLS), "independent"),
        (panel(LOOKS_UP, start=0.5), "independent"),
        ([call("ana", 0, Q, LOOKS_UP), call("bo", 2, Q, CY)], "unknown"),
        (panel(json.dumps({"pick": CY})), "unknown"),
        (panel(json.dumps({"pick": CY}), WHOLE), "independent"),
        (panel(json.dumps({"pick": CY}), {"gen_ai.request.structured_output_schema": "{}"}), "independent"),
        (panel(droppedEventsCount=1), "unknown"),
        (panel(events=[{"name": "note", "droppedAttributesCount": 1}]), "unknown"),
    ],
)
def test_a_part_that_was_there_and_is_not_logged_earns_no_pass(statuses, spans, status):
    assert statuses(spans)["bo"] == status


def test_the_report_says_what_the_tracer_cannot_show(saved):
    assert "does not show the tools on offer or a schema for the reply" in cli("check", saved(panel())).stdout
    cli("check", saved(panel(attributes=WHOLE)), "--strict")


def test_a_developers_message_among_the_events_is_searched(statuses):
    told = {"developer": ANA, "user": Q}
    events = [{"name": f"gen_ai.{role}.message", "attributes": {"content": text}} for role, text in told.items()]
    assert statuses([call("ana", 0, Q, ANA), call("bo", 2, [], BO, events=events)])["bo"] == "saw ana"


def test_anthropics_reason_to_stop_is_read(saved):
    cut = call("bo", 0.5, Q, BO, {"anthropic.message.stop_reason": "max_tokens"})
    assert "cut the reply short" in cli("check", saved([call("ana", 0, Q, ANA), cut]), status=None).stdout


@pytest.mark.parametrize("api", [ANTHROPICS, {"ai.model.provider": "openai.responses"}])
@pytest.mark.parametrize(
    ("tokens", "more", "status"),
    [(21, {}, "independent"), (21 + 17, {}, "unknown"), (None, {}, "unknown"), (None, WHOLE, "independent")],
)
def test_a_call_that_may_continue_a_reply_unseen_must_have_no_room_for_one(statuses, api, tokens, more, status):
    ana = call("ana", 0, Q, ANA, api | {"gen_ai.usage.input_tokens": 21})
    assert statuses([ana, call("bo", 2, Q, BO, api | more | {"gen_ai.usage.input_tokens": tokens})])["bo"] == status


@pytest.mark.parametrize(("tokens", "status"), [(801, "independent"), (801 + 33, "unknown")])
def test_an_image_that_both_were_given_hides_no_continuation(statuses, tokens, status):
    prompt = [[{"type": "text", "text": Q}, {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]]
    ana = call("ana", 0, prompt, ANA, ANTHROPICS | {"gen_ai.usage.input_tokens": 800})
    assert (
        statuses([ana, call("bo", 2, prompt, BO, ANTHROPICS | {"gen_ai.usage.input_tokens": tokens})])["bo"] == status
    )


@pytest.mark.parametrize("prompt", [{"text": "NA"}, {"prompt": "NA"}, [{"role": "user", "content": "N/A"}]])
def test_a_prompt_that_holds_only_a_word_for_nothing_earns_no_pass(statuses, prompt):
    rows = [{"participant": name, "text": text, "prompt": prompt} for name, text in (("ana", ANA), ("bo", BO))]
    assert set(statuses(rows).values()) == {"unknown"}


@pytest.mark.parametrize(("tokens", "status"), [(77, "independent"), (79, "unknown")])
@pytest.mark.parametrize(
    "tracer",
    [
        {},
        WHOLE | {"gen_ai.provider.name": "openai"},  # as Phoenix rewrites it
        WHOLE | {"llm.invocation_parameters": '{"base_url": "u"}', "input.value": '[{"role": "user"}]'},
    ],
)
def test_a_tool_that_is_neither_logged_nor_called_shows_in_the_count(statuses, tracer, tokens, status):
    ana = call("ana", 0, Q, ANA, tracer | {"gen_ai.usage.input_tokens": 77})
    assert statuses([ana, call("bo", 2, Q, BO, tracer | {"gen_ai.usage.input_tokens": tokens})])["bo"] == status


def test_a_longer_persona_explains_a_higher_count(once_approved):
    ana = call("ana", 0, Q, ANA, {"gen_ai.usage.input_tokens": 20}, system="You advise.")
    bo = call("bo", 2, Q, BO, {"gen_ai.usage.input_tokens": 29}, system="You advise on budgets, contracts and hiring.")
    assert once_approved([ana, bo])["bo"] == "independent"


def test_starting_together_is_advised_only_where_it_cures(saved):
    assert "start the panellists together" in cli("check", saved(panel('{"a": 1}')), status=4).stdout
    cli("check", saved(panel('{"a": 1}', start=0.5)))
    assert "together" not in cli("check", saved(panel(LOOKS_UP)), status=4).stdout
