"""Flat spans in OpenTelemetry's conventions."""

import json

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and the team already runs it well in production today."
BO = "SQLite is plenty for forty orders an hour, and nobody has to patch or back up a server."
CY = "Pick DynamoDB: promotions bring sudden peaks and nobody wants to be paged for capacity on a weekend."
DBA, CFO = "You tune databases.", "You watch the budget."


def span(id, start, attributes, parent=None, *, lasts=1, **more):
    times = {"start_time": 1_790_000_000 + start, "end_time": 1_790_000_000 + start + lasts}
    return {"trace_id": "t", "span_id": id, "parent_span_id": parent, "attributes": attributes, **times, **more}


def call(by, start, turns, reply, attributes=(), *, system=None, **more):
    """`turns` is one prompt, or the user's and the assistant's messages in turn."""
    turns = [turns] if isinstance(turns, str) else turns
    messages = [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(turns)]
    own = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "m",
        "gen_ai.agent.name": by,
        "gen_ai.input.messages": [{"role": "system", "content": system}] * bool(system) + messages,
        "gen_ai.output.messages": [{"role": "assistant", "content": reply}],
    }
    return span(more.pop("id", f"{by}{start}"), start, own | dict(attributes), **more)


def node(name, start, turns, reply, attributes=(), **more):
    metadata = json.dumps({"langgraph_node": name, "langgraph_step": start})
    return call(None, start, turns, reply, {"metadata": metadata, **dict(attributes)}, **more)
