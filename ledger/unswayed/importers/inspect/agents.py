"""Whether the runs of one name are one agent in several rounds, or several agents.

Inspect gives an agent no id, and names it after its function unless it is told otherwise. So `panellist` may be three
agents. To take them for one would leave two answers unjudged, and to take one for three would accuse it of its rounds.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from unswayed.importers.calls.timeline import Call

_OPENING_CHARS = 200  # enough of an answer to tell that it is quoted


@dataclass
class Invocation:
    """The calls from where an agent is started to where it returns."""

    name: str
    model: str
    calls: list[Call] = field(default_factory=list)

    @property
    def prompt(self) -> list[tuple[str, str]]:
        shown = self.calls[0].shown
        return [(message.role, message.content) for message in shown.messages] if shown else []

    @property
    def persona(self) -> tuple[str, list[str]]:
        return self.model, [content for role, content in self.prompt if role == "system"]

    @property
    def end(self) -> int:
        return max(call.end or call.start for call in self.calls)

    def is_beside(self, earlier: "Invocation") -> bool:
        """Nobody starts again while still at work, or goes on to a new round with the very same prompt."""
        retried = all(call.failed for call in earlier.calls)
        return self.calls[0].start < earlier.end or (self.prompt == earlier.prompt and not retried)


def tell_apart(invocations: list[Invocation]) -> None:
    """Gives each call its `instance`. Where that is a guess, the agent's first prompt gets a gap."""
    agents: dict[str, list[list[Invocation]]] = defaultdict(list)
    for invocation in (one for one in invocations if one.name):
        namesakes = agents[invocation.name]
        own = _continued(invocation, namesakes)
        if own is None:
            namesakes.append(own := [])
        own.append(invocation)
        for call in invocation.calls:
            call.instance = own[0].calls[0].locator


def _continued(invocation: Invocation, namesakes: list[list[Invocation]]) -> list[Invocation] | None:
    """The earlier runs of the agent whose next round this is. None if it is someone new."""
    free = [runs for runs in namesakes if not invocation.is_beside(runs[-1])]
    alike = [runs for runs in free if runs[0].persona == invocation.persona]
    if alike:
        return min(alike, key=lambda runs: (not _quotes(invocation, runs[-1], as_own=True), len(runs)))
    quoted = next((runs for runs in free if _quotes(invocation, runs[-1], as_own=False)), None)
    if quoted and (shown := quoted[0].calls[0].shown):
        shown.lacks(
            f"it is not known whether the agents called {invocation.name!r} are one, since their models or system "
            "messages differ. Give each a name of its own with run(name=...)"
        )
    return quoted


def _quotes(invocation: Invocation, earlier: Invocation, *, as_own: bool) -> bool:
    reply = earlier.calls[-1].reply
    said = (part.text for choice in reply.choices for part in choice.content.parts) if reply else ()
    openings = [text.strip()[:_OPENING_CHARS] for text in said if text.strip()]
    prompt = [content for role, content in invocation.prompt if role == "assistant" or not as_own]
    return any(opening in content for opening in openings for content in prompt)
