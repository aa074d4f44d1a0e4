"""What both Plurals exports share: a call's prompt is the task, then any earlier responses as `label: response`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from unswayed.capture.shown import NO_PROMPT, Shown
from unswayed.drafting.events import Attempt
from unswayed.importers.observed import Observed, Turn

_LABEL = re.compile(r"^[ \t]*([^\n]{1,100}?):[ \t]+(?:\[Debater [12]\] )?", re.MULTILINE)
_NO_NAME = re.compile(r"(Response|Agent) [0-9]+|.*[\[\]<>].*|moderator|agent-[0-9]+")


def _as_quoted(text: str) -> str:
    """Plurals deletes the string "None" from every prompt, also from the responses in it."""
    return text.replace("\r\n", "\n").replace("None", "").strip()


@dataclass
class Call:
    agent: int
    turn: int
    task: str
    system: str | None
    user: str | None
    response: str | None
    model: str | None
    locator: str
    discarded: list[str] = field(default_factory=list)

    @property
    def quotations(self) -> str:
        """The part of the prompt that Plurals filled with earlier responses."""
        user, task = _as_quoted(self.user or ""), _as_quoted(self.task)
        if task and user.startswith(task):
            return user.removeprefix(task)
        return "".join(user.partition("<start>")[1:])


class _Responses:
    def __init__(self, calls: list[Call]) -> None:
        self._by_first_line: dict[str, set[str]] = defaultdict(set)
        for call in calls:
            if call.response:
                text = _as_quoted(call.response)
                self._by_first_line[text.partition("\n")[0].strip()].add(text)

    def quoted_in(self, block: str) -> Iterator[tuple[str, str]]:
        """The label and the text of each response that stands whole in the block."""
        block += "\n"
        for label in _LABEL.finditer(block):
            line = block[label.end() : block.index("\n", label.end())].strip()
            whole = [text for text in self._by_first_line.get(line, ()) if block.startswith(text, label.end())]
            if whole:
                yield label[1], max(whole, key=len)


def answer_all(run: Observed, calls: list[Call], moderator_prompt: str = "") -> None:
    responses = _Responses(calls)
    quoted = [list(responses.quoted_in(call.quotations)) for call in calls]
    names = _names(calls, [*quoted, list(responses.quoted_in(_as_quoted(moderator_prompt)))])
    for agent in sorted(names):
        run.seat(names[agent])
    authors: dict[str, list[str]] = defaultdict(list)
    for call, quotations in zip(calls, quoted, strict=True):
        turn = Turn(names[call.agent], call.response or "", call.locator, model=call.model)
        shown, seen = Shown(gap=None if call.user else NO_PROMPT), _authors(quotations, authors)
        shown.add("system", call.system)
        shown.add("user", call.user)
        if not seen and "<start>" in call.quotations:
            shown.lacks("the prompt quotes earlier responses that the file does not hold")
        # The prompt goes first, so that a finding can quote it. The `expose` adds what is too short to search for.
        run.ask(turn.by, shown, turn.locator)
        run.expose(turn.by, seen, f"{turn.locator}: Plurals put their responses into this prompt")
        run.answer(turn)
        for text in call.discarded:
            run.add(Attempt(id=run.id, by=turn.by, text=text, reason="not selected of several", locator=turn.locator))
        authors[_as_quoted(turn.text or "")].append(turn.by)


def _authors(quotations: list[tuple[str, str]], authors: dict[str, list[str]]) -> list[str]:
    """Whose responses these are. Of equal ones, a graph's label says which; a chain shows the latest."""
    seen: list[str] = []
    unlabelled: Counter[str] = Counter()
    for label, text in quotations:
        if (name := label.replace("Agent ", "agent-")) in authors[text]:
            seen.append(name)
        else:
            unlabelled[text] += 1
    return seen + [name for text, copies in unlabelled.items() for name in authors[text][-copies:]]


def _names(calls: list[Call], quoted: list[list[tuple[str, str]]]) -> dict[int, str]:
    """The export has no names, but a graph labels each response with its agent's."""
    givers, labels = defaultdict(set), defaultdict(set)
    for call in calls:
        givers[_as_quoted(call.response or "")].add(call.agent)
    for label, text in (pair for quotations in quoted for pair in quotations):
        if len(givers[text]) == 1 and not _NO_NAME.fullmatch(label):
            labels[min(givers[text])].add(label)
    uses = Counter(label for found in labels.values() for label in found)
    named = {agent: min(found) for agent, found in labels.items() if len(found) == 1 and uses[min(found)] == 1}
    return {call.agent: named.get(call.agent, f"agent-{call.agent}") for call in calls}
