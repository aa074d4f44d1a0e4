"""Our runners approve their own templates, which they make with the very code that makes their prompts."""

import re
import secrets
from collections.abc import Iterable, Sequence

from unswayed.drafting.approval_file import Approved
from unswayed.drafting.templates import RUNNER, literal
from unswayed.format.vocabulary import Message, MessageTemplate, OpeningTemplate, Templates

_MARK = secrets.token_hex(16)  # so that no user's text is taken for a blank
_BLANK = re.compile(f"<{_MARK} ([a-z:]+)>")


def blank(name: str) -> str:
    """To put into a prompt in place of what varies."""
    return f"<{_MARK} {name}>"


def template_of(name: str | None, messages: Sequence[Message]) -> OpeningTemplate:
    texts = (_BLANK.sub(r"{{\1}}", literal(message.content)) for message in messages)
    templates = (MessageTemplate(message.role, text) for message, text in zip(messages, texts, strict=True))
    return OpeningTemplate(of=name, messages=tuple(templates))


def runners_approval(openings: Iterable[OpeningTemplate]) -> Approved:
    return Approved(RUNNER, Templates(opening=tuple(dict.fromkeys(openings))))
