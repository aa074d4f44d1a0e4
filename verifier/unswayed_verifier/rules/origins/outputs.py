"""An output is anything that a participant's model wrote. It is looked for whole, and by its parts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from unswayed.format.record import Record
from unswayed_verifier.rules.text.text import LONG, Text

_END_OF_THOUGHT = re.compile(r"</(?:think|thinking|thought|reasoning|scratchpad)>|\[/THINK\]", re.IGNORECASE | re.ASCII)
# JSON and Python's literals, also inside a fence or a call, or cut off. A string before a colon is a key.
_LITERAL = re.compile(
    r"""(?<=[:\[,{=]) \s*+
    (?: "(?P<double> (?:[^"\\]++|\\.)*+ )" | '(?P<single> (?:[^'\\\n]++|\\.)*+ )' | (?P<number> -?[0-9][0-9.]*+ ) )
    \s*+ (?: (?P<key> (?=:) ) | (?=[,\]})]) )""",
    re.VERBOSE | re.DOTALL,
)
_OBJECT = re.compile(r"""[{\[]\s*["']|\([A-Za-z_]+=["']""")
_FENCED = re.compile(r"```[A-Za-z+#]{1,20}\n([^`]*)```")
_ELEMENT = re.compile(r"<([A-Za-z_]+)>([^<>]+)</\1>")


class Field(NamedTuple):
    key: str
    value: str


@dataclass(eq=False)
class Output:
    """`number` orders it among prompts. `kind` is that of its record, or `reasoning`, or `draft`."""

    record: Record
    author: int
    number: int
    text: Text
    kind: str = "answer"
    stance: str | None = None
    blind: bool = False  # it may have existed before it was logged, so that earlier prompts are searched for it too
    prompted: bool = True  # what its author had been shown is on record

    @cached_property
    def reply(self) -> Text:
        """What follows a think block, or else all of it."""
        pieces = _END_OF_THOUGHT.split(self.text.raw) if "/" in self.text.raw else []
        return Text(pieces[-1]) if len(pieces) > 1 else self.text

    @cached_property
    def fields(self) -> list[Field]:
        """The values of a structured reply."""
        raw = self.reply.raw
        elements = [Field(*pair) for pair in _ELEMENT.findall(raw)] if "</" in raw else []
        is_structured = ("{" in raw or "[" in raw or "=" in raw) and _OBJECT.search(raw)
        return [*elements, *_literals(raw)] if is_structured else elements

    def long_parts(self) -> list[Text]:
        """The whole, the reply, the fields, the stance and unfenced code, where they have six words or more."""
        parts = self.text.forms()
        if self.reply is not self.text:
            parts += self.reply.forms()
        values = [field.value for field in self.fields] + [self.stance or ""]
        if self.reply.raw.lstrip().startswith("```") and (fenced := _FENCED.fullmatch(self.reply.raw.strip())):
            values.append(fenced[1])
        parts += [Text(value) for value in dict.fromkeys(values) if len(value) >= LONG - 1]
        return [part for part in parts if part.reaches(LONG)]

    def is_whole(self, part: Text) -> bool:
        return part.raw in (self.text.raw, self.reply.raw)

    def iter_grams(self) -> Iterator[int]:
        return chain.from_iterable(form.grams() for form in self.text.forms())

    @cached_property
    def grams(self) -> frozenset[int]:
        return frozenset(self.iter_grams())


def _literals(raw: str) -> Iterator[Field]:
    key = ""
    for match in _LITERAL.finditer(raw):
        value = match["double"] or match["single"] or match["number"] or ""
        if match["key"] is None:
            yield Field(key, value)
        else:
            key = value
