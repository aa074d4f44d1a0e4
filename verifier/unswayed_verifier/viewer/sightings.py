"""Where a deliberation's prompts hold a peer's words, as the rules find them. Pure."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.reports.citing import cited
from unswayed_verifier.rules.evidence.panels import Evidence
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.results import Excerpt
from unswayed_verifier.rules.text.readable import Span

# `harmless`: it is in a moderator's prompt, or came after the answer that is judged.
Weight = Literal["leak", "doubt", "allowed", "harmless"]


class Borrowed(NamedTuple):
    """A passage of a prompt, from the `entry` of the deliberation `id`. `what` names that output."""

    weight: Weight
    what: str
    id: str
    entry: int
    excerpt: Excerpt | None
    message: Message | None = None

    def span_in(self, message: Message) -> Span | None:
        """None if it is in another message. Empty if it is in this one, but its place is not known."""
        if self.message is not None and self.message != message:
            return None
        excerpt = self.excerpt
        start = message.content.find(excerpt.before + excerpt.passage + excerpt.after) if excerpt else -1
        if excerpt is None or start < 0:
            return None if self.message is None else (0, 0)
        return start + len(excerpt.before), start + len(excerpt.before) + len(excerpt.passage)


class Sightings:
    def __init__(self, case: Case) -> None:
        self._case, self._view, self._permission = case, case.view, Permission(case.view)
        self._judged_until = {one.answer.seat: one.answer.number for one in case.blind}
        self._found: dict[tuple[int, int], list[Borrowed]] = defaultdict(list)  # by the prompt's entry and the reader
        for entry, seat, borrowed in self._of_a_stream() if case.stream else self._of_a_panel():
            self._found[entry, seat].append(borrowed)

    def within(self, prompt: Record, seat: int) -> list[Borrowed]:
        return self._found.get((prompt.index, seat), [])

    def is_judged(self, turn: Record) -> bool:
        """Whether a gate rests on what was read at this entry, or will."""
        chain = self._view.chain
        if chain.stream or self._permission.governs(turn):
            return True
        return not chain.is_moderator(turn.seat) and turn.number <= self._judged_until.get(turn.seat, turn.number)

    def _of_a_stream(self) -> Iterator[tuple[int, int, Borrowed]]:
        chain = self._view.chain
        for finding in self._case.judgement.findings:
            if finding.code == "loser-returns":
                source = cited(finding)[0]
                id = chain.id if source > chain.opening.index else chain.opening.statement.continues or chain.id
                weight: Weight = "leak" if finding.severity == "fail" else "doubt"
                what = f"{finding.participant}'s losing candidate (entry {source})"
                yield finding.entry, -1, Borrowed(weight, what, id, source, finding.excerpt)

    def _of_a_panel(self) -> Iterator[tuple[int, int, Borrowed]]:
        view, earlier = self._view, self._case.earlier
        evidence = Evidence(view, self._permission, earlier)
        for number, sightings in evidence.sightings.items():
            turn = view.records[number]
            for one in (one for one in sightings if one.message is not None):
                source = one.source.record
                weight = self._weight(turn, is_sure=one.doubt is None)
                if self._permission.allows(source, turn):
                    weight = "allowed"
                # A moderator's words count only once it has seen a panellist. Short of a leak, the proof decides.
                if weight == "leak" or not view.chain.is_moderator(source.seat):
                    found = Borrowed(weight, view.describe(source), view.chain.id, source.index, one.excerpt(view))
                    yield one.record.index, turn.seat, found._replace(message=one.message)
        for recalled in evidence.recollections:
            if earlier and recalled.holder and recalled.output:
                weight = self._weight(recalled.turn, is_sure=recalled.peer is not None)
                what = f"{earlier.view.describe(recalled.output)} of the earlier run"
                found = Borrowed(weight, what, earlier.view.chain.id, recalled.output.index, recalled.told.excerpt)
                yield recalled.holder.index, recalled.turn.seat, found._replace(message=recalled.message)

    def _weight(self, turn: Record, *, is_sure: bool) -> Weight:
        """Nothing is called a leak unless a gate fails its reader."""
        if not self.is_judged(turn):
            return "harmless"
        reader, findings = self._view.participant(turn), self._case.judgement.findings
        fails = (one for one in findings if one.severity == "fail" and one.code in ("contaminated", "breach"))
        return "leak" if is_sure and any(one.participant == reader for one in fails) else "doubt"
