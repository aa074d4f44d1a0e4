"""How an approval's templates are written, and what makes one unfit to sign.

A template is text with blanks: `Review {{same:file}}. The time is {{time}}.` White space never counts in a match,
so `{ {name}}` stands for a literal `{{name}}`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from unswayed.common.folding import fold
from unswayed.format import limits
from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import MessageTemplate, Templates

BLANK = re.compile(r"\{\{ *([A-Za-z_][A-Za-z0-9_-]*) *(?::([^{}\n]*))?\}\}")
NAMED_KINDS = ("same", "outside")
PLAIN_KINDS = ("own", "allowed", "result", "time", "id")
RUNNER = "unswayed run"  # the name in which our own runners approve their templates
_KNOWN = ", ".join([*(f"{{{{{kind}:NAME}}}}" for kind in NAMED_KINDS), *(f"{{{{{kind}}}}}" for kind in PLAIN_KINDS)])


class Blank(NamedTuple):
    kind: str
    name: str = ""

    def __str__(self) -> str:
        return "{{" + self.kind + (f":{self.name}" if self.name else "") + "}}"

    @property
    def is_known(self) -> bool:
        return self.kind in (NAMED_KINDS if self.name else PLAIN_KINDS)


class Fault(NamedTuple):
    """`table` and `number` say which template it is in, and `blank` is the faulty one as it was written."""

    table: str
    number: int
    message: str
    blank: str = ""

    @property
    def place(self) -> str:
        return f"{self.table} {self.number + 1}"


def split_template(text: str) -> tuple[list[str], list[Blank]]:
    """The literal texts, and the blanks between them. There is one literal more than there are blanks."""
    parts = BLANK.split(text)
    blanks = [Blank(kind, (name or "").strip()) for kind, name in zip(parts[1::3], parts[2::3], strict=True)]
    return parts[::3], blanks


def literal(text: str) -> str:
    """A template that this text alone fits."""
    return BLANK.sub(lambda match: "{ " + match[0][1:], text) if "{{" in text else text


def is_a_panellist(name: str, chain: Chain) -> bool:
    """Whatever the letter case. A stream's voices are one model's, and cannot sign anything."""
    panellists = (one for seat, one in enumerate(chain.names) if not chain.is_moderator(seat))
    return not chain.stream and fold(name) in map(fold, panellists)


def require_outsider(approver: str, chain: Chain) -> None:
    if is_a_panellist(approver, chain):
        raise InputError(f"{approver!r} is on the panel of {chain.id!r}, and cannot approve. Ask someone who is not.")


def first_fault(templates: Templates) -> Fault | None:
    return next(_faults(templates), None)


def _faults(templates: Templates) -> Iterator[Fault]:
    for number, opening in enumerate(templates.opening):
        if not opening.messages:
            yield Fault("opening", number, "it has no `messages`. List the messages of the whole first prompt.")
        for message in opening.messages:
            yield from _faults_in(message, "opening", number)
    for number, message in enumerate(templates.message):
        yield from _faults_in(message, "message", number)


def _faults_in(message: MessageTemplate, table: str, number: int) -> Iterator[Fault]:
    if "{{" not in message.text:
        return
    blanks = split_template(message.text)[1]
    if len(blanks) > limits.BLANKS:
        yield Fault(table, number, f"a message has over {limits.BLANKS} blanks. Let one blank stand for several.")
    for blank, written in zip(blanks, BLANK.finditer(message.text), strict=True):
        if not blank.is_known:
            advice = f"The blanks are {_KNOWN}. If the prompt has these very braces, put a space between the first two."
            yield Fault(table, number, f"there is no blank {written[0][:60]}. {advice}", written[0])
