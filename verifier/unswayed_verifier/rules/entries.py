"""What an entry is to the rules: something read, something written, or talk."""

from unswayed.format.record import Record
from unswayed.format.vocabulary import Message

OUTPUTS = ("answer", "attempt", "step")
TALK = ("remark", "divergence", "synthesis")
READS = ("ask", *OUTPUTS)  # the entries at which a participant has read something
FACILITATOR = -1  # the seat of an entry that has none


def messages_of(record: Record) -> list[Message]:
    """A notice, and a prompt that is one string, are a user's message. A message of white space alone is none."""
    if record.kind == "blocked":  # nobody read it
        return []
    prompt = record.content.text if record.kind == "notice" else record.content.prompt
    messages = [Message("user", prompt)] if isinstance(prompt, str) else prompt or []
    return [message for message in messages if message.content and not message.content.isspace()]


def has_prompt(record: Record) -> bool:
    """Whether its participant read something at this entry, even if that is not at hand."""
    fields = record.statement.content
    return "opaque" in fields or ("prompt" in fields and (lacks_what_was_read(record) or bool(messages_of(record))))


def lacks_what_was_read(record: Record) -> bool:
    return record.kind != "blocked" and record.lacks("text" if record.kind == "notice" else "prompt")
