"""Showing a proposed template to a person, and asking."""

import re
import shutil
import sys

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from unswayed import InputError
from unswayed.common.printable import one_line, printable
from unswayed.drafting.templates import BLANK
from unswayed.format.vocabulary import MessageTemplate
from unswayed_verifier.approving.proposals import Example, Proposal

_EXAMPLE = 400  # characters of one


def _count(runs: int) -> str:
    return f"{runs:,} run{'s' * (runs != 1)}"


class Asking:
    """A passage is shown in full once. A template is never shortened: nobody should approve what they cannot see."""

    def __init__(self) -> None:
        width = shutil.get_terminal_size((120, 24)).columns
        self._console = Console(file=sys.stdout, width=width, highlight=False, markup=False, emoji=False)
        self._shown: set[MessageTemplate] = set()
        self._compared: set[int] = set()

    def ask(self, proposal: Proposal) -> bool:
        self.show(proposal)
        is_a_source = bool(proposal.templates.sources)
        question = "Is it true that no panellist can influence its results?" if is_a_source else "Approve it?"
        try:
            return click.confirm(question, default=False)
        except click.Abort:
            if sys.stdin.isatty():
                raise
            raise InputError("no answer came, and nothing is approved. Run it in a terminal, or pass --yes.") from None

    def show(self, proposal: Proposal) -> None:
        self._compare(proposal)
        subject = proposal.subject
        self._console.print(Text(f"\n{subject[0].upper()}{subject[1:]}, in {_count(proposal.runs)}:", "bold"))
        peers_words = {word for example in proposal.examples for word in example.peers_words}
        for message in proposal.messages:
            is_repeat = message in self._shown and len(message.text) > _EXAMPLE // 4
            self._passage(
                _role(message), Text("(as above)", "dim") if is_repeat else _marked(message.text, peers_words)
            )
            self._shown.add(message)
        for example in proposal.examples:
            self._example(example)
        if any("{{outside:" in message.text for message in proposal.messages):
            self._console.print(
                "  An `outside` blank takes any text. Approve it only if no panellist can influence that."
            )

    def _passage(self, heading: str, text: Text) -> None:
        self._console.print(Text(f"  {heading}", "dim"))
        for line in text.split(allow_blank=True):
            self._console.print(Text("    ") + line, soft_wrap=True)

    def _example(self, example: Example) -> None:
        whose = f", to {one_line(example.reader, 60)}" if example.reader else ""
        first = min((example.text.find(word) for word in example.peers_words), default=0)
        start = max(first - _EXAMPLE // 2, 0)
        text = "…" * bool(start) + one_line(example.text[start:], _EXAMPLE)
        self._passage(
            f"sample from {one_line(example.id, 80)}, entry {example.entry}{whose}",
            _marked(text, set(example.peers_words)),
        )
        if example.peers_words:
            words = one_line(", ".join(sorted(example.peers_words)), 200)
            self._console.print(Text(f"    Only a peer's output had these words: {words}", "bold red"))

    def _compare(self, proposal: Proposal) -> None:
        """Side by side, and only the messages that not all have."""
        rivals = proposal.rivals
        if len(rivals) < 2 or id(rivals) in self._compared:
            return
        self._compared.add(id(rivals))
        common = set.intersection(*(set(rival.messages) for rival in rivals))
        of = one_line(proposal.templates.opening[0].of or "The panel", 60)
        self._console.print(
            Text(f"\n{of} got {len(rivals)} different openings. Could a peer have steered which?", "bold")
        )
        for first in range(0, len(rivals), 3):
            table, some = Table(), rivals[first : first + 3]
            for number, rival in enumerate(some, first + 1):
                table.add_column(
                    Text(f"opening {number}, {f'in {_count(rival.runs)}' if rival.samples else 'approved'}"),
                    overflow="fold",
                )
            table.add_row(*(_differing(rival, common) for rival in some))
            self._console.print(table)


def _role(message: MessageTemplate) -> str:
    return one_line(message.role + (f" ({message.name})" if message.name else ""), 80)


def _differing(proposal: Proposal, common: set[MessageTemplate]) -> Text:
    own = [message for message in proposal.messages if message not in common]
    cells = [Text.assemble((f"{_role(message)}: ", "dim"), _marked(message.text, set())) for message in own]
    return Text("\n").join(cells) if cells else Text("(only the messages that all have)", "dim")


def _marked(template: str, peers_words: set[str]) -> Text:
    text = Text(printable(template))
    text.highlight_regex(BLANK.pattern, "bold cyan")
    if peers_words:
        text.highlight_regex(rf"\b(?:{'|'.join(map(re.escape, peers_words))})\b", "bold red underline")
    return text
