"""What each tracer keeps of a request, besides its messages.

tracer                                 tools      schema     an earlier reply's id
OpenInference, MLflow, LangSmith       yes        yes        yes
OpenLLMetry, Vercel AI SDK             yes        at times   no
Google ADK, which also drops files     yes        no         -
Anthropic's SDK                        no         no         no
OpenAI Agents SDK, chat completions    no         no         -
any other                              at times   at times   no
"""

from collections.abc import Sequence

from unswayed.capture.opaque import EARLIER_REPLY
from unswayed.capture.replies import Reply
from unswayed.capture.shown import Shown
from unswayed.capture.values import items, load_value
from unswayed.importers.calls.call import Omission
from unswayed.importers.traces.attributes import object_of, text_of
from unswayed.importers.traces.prompts import ADK_REQUEST, schemas_in
from unswayed.importers.traces.spans import Span

_OF_TRACERS_THAT_KEEP_TOOLS = ("llm.request.type", "traceloop.span.kind", "ai.operationId", ADK_REQUEST)
_NAMES_OF_AN_API = (
    "ai.model.provider", "gen_ai.system", "gen_ai.operation.name", "llm.request.type", "openai.api.type",
)  # fmt: skip
_RESPONSE = "resp_"  # how the ids of OpenAI's Responses API begin


def omitted_from(layers: Sequence[Span], shown: Shown, reply: Reply | None) -> frozenset[Omission]:
    """`layers` are the spans of one call. What any of them keeps is kept."""
    is_whole = any(map(_keeps_the_request, layers))
    keeps_tools = is_whole or any(key in span.attributes for span in layers for key in _OF_TRACERS_THAT_KEEP_TOOLS)
    calls_tools = reply is not None and any(choice.calls_tools for choice in reply.choices)
    knows_schema = any(schemas_in(span) or text_of(span, "gen_ai.output.type") == "text" for span in layers)
    names_a_reply = any(item.what == EARLIER_REPLY for item in shown.opaque)  # and a call can continue only one
    omitted = {
        Omission.TOOLS: not shown.has_tools and (calls_tools or not keeps_tools),
        Omission.SCHEMA: not is_whole and not knows_schema,
        Omission.FILES: not is_whole and any(ADK_REQUEST in span.attributes for span in layers),
        Omission.EARLIER_REPLY: not is_whole and not names_a_reply and _can_continue(layers, reply),
    }
    return frozenset(omission for omission, holds in omitted.items() if holds)


def _keeps_the_request(span: Span) -> bool:
    parameters = object_of(span, "llm.invocation_parameters")
    if span.keeps_the_request or not (parameters and "openinference.span.kind" in span.attributes):
        return span.keeps_the_request
    # Phoenix rewrites other tracers' spans in OpenInference's words, which adds nothing that they left out.
    is_rewritten = text_of(span, "gen_ai.provider.name", "gen_ai.system") is not None
    # Of a chat completion, the OpenAI Agents SDK tells tracers only the messages and its own settings.
    is_from_agents_sdk = "base_url" in parameters and bool(items(load_value(span.attributes.get("input.value"))))
    return not is_rewritten and not is_from_agents_sdk


def _can_continue(layers: Sequence[Span], reply: Reply | None) -> bool:
    """OpenAI's Responses API has `previous_response_id`, and Anthropic's has `thread.previous_message_id`."""
    if reply and any(id.startswith(_RESPONSE) for id in reply.ids):
        return True
    names = (text_of(span, key) or "" for span in layers for key in _NAMES_OF_AN_API)
    return any(name.endswith("responses") for name in names) or any(map(_is_anthropics_own, layers))


def _is_anthropics_own(span: Span) -> bool:
    return "anthropic.message.stop_reason" in span.attributes or span.name.startswith("anthropic.messages.")
