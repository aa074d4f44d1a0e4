"""An approval for a recorded run, made of its own prompts, with a blank wherever one could stand."""

import re

_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?Z?")
_ID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?:call_\w+|[0-9a-f]{12,})\b")
_OBSERVATION = re.compile(r"(?<=Observation:).*", re.DOTALL)
_TELLING = 12  # characters, from which an output is taken out of a prompt


def _messages_of(event):
    prompt = event.get("prompt") or []
    return [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt


def _template(message, reader, events, *, is_wide):
    text = message["content"].replace("{{", "{ {")
    for event in events:
        if len(event.get("text", "")) >= _TELLING:
            text = text.replace(event["text"], "{{own}}" if event.get("by") == reader else "{{allowed}}")
    text = _OBSERVATION.sub("{{result}}", _ID.sub("{{id}}", _TIME.sub("{{time}}", text)))
    text = text.replace(events[0]["question"], "{{same:question}}")
    if is_wide and "\n" in text:
        text = text.partition("\n")[0] + "{{outside:rest}}"
    return {"role": message["role"], "text": text} | ({"name": message["name"]} if "name" in message else {})


def approval_for(events, *, is_wide):
    """`events` are one deliberation's. A wide approval takes all after a message's first line on trust."""
    openings, further, sources = {}, [], set()
    for event in filter(_messages_of, events):
        reader, messages = event.get("to") or event.get("by"), _messages_of(event)
        templates = [_template(message, reader, events, is_wide=is_wide) for message in messages]
        opening = openings.setdefault(reader, templates)
        further += [one for one in templates if one not in opening + further and one["role"] != "tool"]
        sources |= {message["content"].partition("\n")[0] for message in messages if message["role"] == "tools"}
    return {
        "event": "approval",
        "id": events[0]["id"],
        "by": "The auditor",
        "sources": sorted(sources),
        "opening": [{"of": reader, "messages": messages} for reader, messages in openings.items()],
        "message": further,
    }
