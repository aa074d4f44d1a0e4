"""MLflow's traces: `Trace.to_json()`, or the rows of `search_traces()`. Each attribute of a span is JSON text."""

import re
from collections.abc import Iterator

from unswayed.capture.values import fields, load_value, words
from unswayed.importers.calls.call import CallLog
from unswayed.importers.source import Source
from unswayed.importers.traces.frames import is_frame, roots_of
from unswayed.importers.traces.payloads import add_content
from unswayed.importers.traces.span_tree import runs_of
from unswayed.importers.traces.spans import Span, is_trace, read_spans

_HINT = "Trace the model's own client too, as `mlflow.openai.autolog()` does, or use `unswayed proxy`"
_TYPE = "mlflow.spanType"
_OPERATIONS = {"CHAT_MODEL": "chat", "LLM": "chat", "AGENT": "invoke_agent", "TOOL": "execute_tool"}
_COLUMNS = ("trace_id", "spans")
# The autolog of these libraries keeps all the arguments of a call. That of an agent framework keeps a choice of them.
_WHOLE_FORMATS = words("openai anthropic langchain gemini bedrock groq mistral litellm")
_METHOD = re.compile(r"\.(a?run|run_sync|run_stream|on_messages)\Z")  # autolog names a span AGENT.METHOD
_COUNTER = re.compile(r"_[0-9]+\Z")


def recognises(source: Source) -> bool:
    return (is_trace(source.first) or is_frame(source, _COLUMNS)) and _TYPE in source.text


def read(source: Source) -> Iterator[CallLog]:
    return runs_of(map(translated, read_spans(roots_of(source, _COLUMNS))), _HINT)


def translated(span: Span) -> Span:
    """In the words of OpenTelemetry's conventions, if the span is MLflow's."""
    if _TYPE not in span.attributes:
        return span
    own = {key: value if (inner := load_value(value)) is None else inner for key, value in span.attributes.items()}
    operation = _OPERATIONS.get(str(own[_TYPE]), "other")
    library = own.get("mlflow.message.format")
    usage = fields(own.get("mlflow.chat.tokenUsage"))
    added = {
        "gen_ai.operation.name": operation,
        "gen_ai.request.model": own.get("mlflow.llm.model") or fields(own.get("mlflow.spanInputs")).get("model"),
        "gen_ai.usage.input_tokens": usage.get("input_tokens"),
        "gen_ai.usage.cache_read.input_tokens": usage.get("cache_read_input_tokens"),
        "gen_ai.usage.cache_creation.input_tokens": usage.get("cache_creation_input_tokens"),
        "gen_ai.request.stream": own.get("stream"),
        "llm.invocation_parameters": own.get("invocation_params"),
        "gen_ai.system_instructions": own.get("instructions") if library == "openai-agent" else None,
    }
    span.attributes = own | {key: value for key, value in added.items() if value}
    # Early versions numbered the spans that shared a name. Those that have a log level do not.
    name = span.name if "mlflow.spanLogLevel" in own else _COUNTER.sub("", span.name)
    if operation == "invoke_agent":
        span.attributes.setdefault("agent.name", own.get("name") or _METHOD.sub("", name))
    span.keeps_the_request, span.title = str(library) in _WHOLE_FORMATS, None if library else name
    add_content(span, own.get("mlflow.spanInputs"), own.get("mlflow.spanOutputs"))
    return span
