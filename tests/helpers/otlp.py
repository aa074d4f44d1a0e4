"""Spans of a small panel in OTLP JSON."""

import json

TRACE = "5b8efff798038103d269b633813fc60c"
ID = f"otel-{TRACE}"
QUESTION = "Should we lend to file 4711?"
ANAS = "Decline the loan, since the payslips were issued by a firm that closed two years before their dates."
START = 1_790_000_000


def attributes(values):
    return [{"key": key, "value": {"stringValue": value}} for key, value in values.items()]


def span(number, parent=1, trace=TRACE, values=None, **more):
    """Each starts once the one with the number before has ended."""
    return {
        "traceId": trace,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": "work",
        "startTimeUnixNano": str((START + 2 * number) * 10**9),
        "endTimeUnixNano": str((START + 2 * number + 1) * 10**9),
        "attributes": attributes(values or {}),
        **more,
    }


def root(trace=TRACE, values=None):
    return span(1, None, trace, values)


def of_a_call(by, prompt, reply):
    output = {"role": "assistant", "parts": [{"type": "text", "content": reply}], "finish_reason": "stop"}
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.agent.name": by,
        "gen_ai.input.messages": json.dumps([{"role": "user", "parts": [{"type": "text", "content": prompt}]}]),
        "gen_ai.output.messages": json.dumps([output]),
    }


def call(number, by, prompt=QUESTION, reply="Approve.", trace=TRACE, values=None):
    return span(number, 1, trace, of_a_call(by, prompt, reply) | (values or {}))


def panel(trace=TRACE):
    return [call(2, "ana", reply=ANAS, trace=trace), call(3, "bo", trace=trace), root(trace)]


def request(spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}
