"""A panel's outputs, and who had been given what: all that `Origins` needs to know of it."""

from collections import defaultdict
from collections.abc import Iterator

from unswayed.format.record import Record
from unswayed.format.vocabulary import STRUCTURES, Message
from unswayed_verifier.rules.accounted import OUTPUTS, TALK, messages_of
from unswayed_verifier.rules.origins import EVERYONE, Origins
from unswayed_verifier.rules.outputs import Output
from unswayed_verifier.rules.stretches import Stretch, stretches_by_entry
from unswayed_verifier.rules.text import EXCERPT, LONG
from unswayed_verifier.rules.view import View


class Sources:
    def __init__(self, view: View) -> None:
        self._view = view
        self.question = view.text(view.chain.opening.content.question or "")
        self.stretches = stretches_by_entry(view)
        self.of_record: dict[int, Output] = {}  # by entry number: the output that is its text
        self.first_prompts: dict[int, int] = {}  # by seat, the entry's number
        self.lost: list[Record] = []  # outputs that cannot be looked for
        recorded = list(self._recorded())
        drafts = list(self._drafts(recorded))
        self.outputs = sorted([*drafts, *recorded], key=lambda output: output.number)
        self.by_author: dict[int, list[Output]] = defaultdict(list)
        self.origins = Origins(self.outputs, self.question)
        for output in self.outputs:
            self.by_author[output.author].append(output)
            # An output that no prompt accounts for may itself have copied what it holds.
            if output.prompted and output.author >= 0:
                self.origins.keep(output.text, output.author, output.number)
        for number, stretches in self.stretches.items():
            record = view.records[number]
            self.first_prompts.setdefault(record.seat, number)
            for stretch in stretches:
                if stretch.channel != "turn" or stretch.example:
                    self.origins.give(stretch.text, EVERYONE if record.kind == "notice" else record.seat, number)

    def is_blind(self, record: Record) -> bool:
        """Whether an output may have existed before it was logged. An import's order is only its importer's guess."""
        chain = self._view.chain
        if record.kind == "answer":
            return record.round == 1 or chain.imported
        return record.kind in OUTPUTS and record.number < chain.answered.get(record.seat, record.number + 1)

    def _is_source(self, record: Record) -> bool:
        """Elsewhere talk is contact for all. A structure judges what prompts show, so there it is looked for."""
        if record.kind in TALK and self._view.chain.protocol in STRUCTURES:
            return record.content.text is None or self._view.text(record.content.text).reaches(LONG)
        return record.kind in OUTPUTS

    def _recorded(self) -> Iterator[Output]:
        view, prompted = self._view, set()
        for record in view.records:
            if "prompt" in record.statement.content:
                prompted.add(record.seat)
            if not self._is_source(record):
                continue
            if record.seat in view.chain.nameless or any(map(record.lacks, ("text", "stance", "details"))):
                self.lost.append(record)
            content, seat, number, blind = record.content, record.seat, record.number, self.is_blind(record)
            has_prompt = seat in prompted or record.kind not in ("attempt", "step")
            reasoning = (content.details or {}).get("reasoning")
            if isinstance(reasoning, str):
                yield Output(record, seat, number, view.text(reasoning), "reasoning", None, blind, has_prompt)
            if content.text is not None:
                text = view.text(content.text)
                self.of_record[number] = Output(
                    record, seat, number, text, record.kind, content.stance, blind, has_prompt
                )
                yield self.of_record[number]

    def _drafts(self, recorded: list[Output]) -> Iterator[Output]:
        """Assistants' turns that are neither a recorded output nor a worked example. This marks the examples."""
        turns: dict[str, list[tuple[Record, Stretch]]] = defaultdict(list)
        for number, stretches in self.stretches.items():
            for stretch in stretches:
                if stretch.channel == "turn":
                    turns[stretch.text.skeleton].append((self._view.records[number], stretch))
        written = (
            {form.skeleton: one.number for one in reversed(recorded) for form in (one.text, one.reply)} if turns else {}
        )
        for skeleton, holders in turns.items():
            record, first = holders[0]
            # A tool call comes back with the tool's name on a line before it.
            arguments = self._view.text(first.text.raw.partition("\n")[2]).skeleton
            if (
                min(written.get(skeleton, record.number), written.get(arguments or skeleton, record.number))
                < record.number
            ):
                continue
            peer = next((other for other, _ in holders if other.seat != record.seat), None)
            example = self._is_example(record, first, peer)
            for _, stretch in holders:
                stretch.example, stretch.common = example, peer is not None
            if not example and first.text.reaches(LONG):
                yield Output(record, record.seat, record.number, first.text, "draft", prompted=False)

    def _is_example(self, record: Record, turn: Stretch, peer: Record | None) -> bool:
        """`peer` is the prompt of somebody else who has the same turn."""
        messages = messages_of(record)
        place = messages.index(turn.message)
        answers_question = place > 0 and messages[place - 1].role == "user" and self._asks(messages[place - 1])
        if peer is not None:
            # A long reply to the question itself, in two prompts that differ, is rather a shared history.
            return not answers_question or not turn.text.reaches(EXCERPT) or messages == messages_of(peer)
        return not any(map(self._asks, messages[:place])) and any(map(self._asks, messages[place + 1 :]))

    def _asks(self, message: Message) -> bool:
        if message.role == "assistant" or not self.question.skeleton:
            return False
        return self.question.skeleton in self._view.text(message.content).skeleton
