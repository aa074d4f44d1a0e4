"""What one reader has read and written so far."""

from collections import Counter
from dataclasses import dataclass, field

from unswayed.format.record import Record
from unswayed.voices.completion import split_reasoning
from unswayed_verifier.rules.proof.gaps import Calls
from unswayed_verifier.rules.proof.lines import Line
from unswayed_verifier.rules.proof.narrow_blanks import unserialised


class Own:
    """A reader's own outputs, in any serialisation. They are prepared only once one is asked for."""

    def __init__(self) -> None:
        self.outputs: list[Record] = []
        self._first: dict[str, int] = {}  # by text, the entry's number
        self._prepared = 0

    def has(self, text: str, before: int) -> bool:
        for output in self.outputs[self._prepared :]:
            whole = output.content.text or ""
            for part in {whole, split_reasoning(whole)[1]}:
                self._first.setdefault(unserialised(part), output.number)
        self._prepared = len(self.outputs)
        plain = unserialised(text)
        return bool(plain) and self._first.get(plain, before) < before


@dataclass
class Reader:
    frames: list[list[Line]] = field(default_factory=list)  # their opening; and the panel's first, if it explained that
    known: Counter[Line] = field(default_factory=Counter)  # what they have read, and how often in one prompt at most
    own: Own = field(default_factory=Own)
    calls: Calls = field(default_factory=Calls)
    steps: list[Record] = field(default_factory=list)  # the calls to tools since their latest prompt
    offered: set[str] = field(default_factory=set)  # the tools of all their prompts
    notices: int = 0  # how many they have read
    is_clean: bool = True  # all their prompts are explained
    shown: dict[int, Record] = field(default_factory=dict)  # the panellists' outputs that those held, by number
    approved: bool = False  # one of them rests on the approval
