"""Parallel voices for a long-running agent: one call a tick, and only the winner is remembered."""

import dataclasses
import logging
import random
from collections.abc import Mapping, Sequence
from typing import Self

from unswayed.drafting.approval_file import Approved
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import Message
from unswayed.ledger import Ledger
from unswayed.models import ModelError, Request
from unswayed.protocols.approving import blank, runners_approval, template_of
from unswayed.protocols.opening import call_seed, open_for, require_same, require_usable, seeded
from unswayed.protocols.replies import call
from unswayed.protocols.specs import Stream
from unswayed.protocols.stream_state import Tail, Winner
from unswayed.voices.completion import parse_completion

_log = logging.getLogger(__name__)
# Small models follow a worked example, and not bare instructions. Its lines go to the voices in the roster's order.
_EXAMPLE_TASK = "An example, to show the layout: should we hold the picnic outdoors?"
_EXAMPLE_LINES = (
    "The sky is grey and the wind is rising.",
    "Nobody has checked whether the shelter is free.",
    "It will probably rain before the food is out.",
    "A hall nearby could take everyone.",
)


class Proposer:
    """Opens the stream of a spec, or goes on with it from the ledger. Use it from one thread at a time."""

    spec: Stream

    def __init__(self, spec: Stream, ledger: Ledger) -> None:
        require_same(ledger, spec)
        require_usable([spec.model])
        if spec.id not in ledger:
            shape = {"voices": list(spec._voices), "window": spec.window, "continues": spec.continues}
            open_for(ledger, spec, protocol="parallel-voice", **shape)
        stream = ledger.deliberation(spec.id)
        if stream._chain().number == 0:
            stream.approval(_approval(spec))
        self.spec, self._ledger = spec, ledger
        self._tail = Tail(ledger, spec.id, max(spec.memory, 1))

    def tick(self, observation: str | None = None) -> Winner:
        """Ask all the voices in one call, record the completion, and return its winner.

        A malformed completion is recorded as an attempt and retried. Raises ModelError once the retries are spent.
        """
        spec, tail = self.spec, self._tail
        for _ in range(spec.retries + 1):
            tail.catch_up()
            if tail.closed:
                raise InputError(f"{spec.id!r} is closed. Go on in a stream that continues it.")
            place = (tail.ticks + 1, tail.attempts)
            prompt = self._prompt(observation, seeded(spec, "voices", *place))
            reply, run = call(spec.model, Request(prompt, seed=call_seed(spec, *place)))
            tail.catch_up()
            # Only the form decides. To discard a well-formed completion, even a truncated one, would fail gate V2.
            fault = parse_completion(reply.text, tail.roster).fault(tail.standing.retired)
            if fault is None:
                run |= {"tick": tail.ticks + 1, "observation": observation}
                tail.deliberation._record("tick", completion=reply.text, prompt=prompt, model=reply.model, run=run)
                tail.catch_up()
                self._warn_of_silence()
                return tail.winners[-1]
            tail.deliberation._record("attempt", text=reply.text, reason=fault, prompt=prompt, run=run)
        advice = "Raise `max_tokens`" if reply.ending == "truncated" else "Raise `retries`, or use a stronger model"
        raise ModelError(
            f"tick {tail.ticks + 1} of {spec.id!r} got no well-formed completion in {spec.retries + 1} tries; "
            f"of the last, {fault}. {advice}. The stream stays open."
        )

    def memory(self) -> list[Winner]:
        """The latest winners, oldest first: all that the next prompt holds of earlier ticks."""
        self._tail.catch_up()
        return self._remembered()

    def eligible(self) -> list[str]:
        """The voices that were active for the last `window` ticks and won none. Nothing retires them but `retire`."""
        self._tail.catch_up()
        return self._tail.eligible()

    def retire(self, voice: str, reason: str) -> int:
        """Record the decision to retire an eligible voice. Returns its entry."""
        return self._tail.decide(voice, "retire", reason)

    def keep(self, voice: str, reason: str) -> int:
        """Record the decision to keep a voice. Returns its entry."""
        return self._tail.decide(voice, "keep", reason)

    def close(self) -> None:
        """End the stream, unless it has ended."""
        self._tail.catch_up()
        if not self._tail.closed:
            self._tail.deliberation.close()

    def continue_as(self, id: str, voices: Mapping[str, str] | Sequence[str] | None = None) -> Self:
        """Close the stream, and go on in a new one with its memory and windows. The active voices stay by default."""
        self._tail.catch_up()
        if voices is None:
            voices = {voice: self.spec._voices[voice] for voice in self._tail.standing.active}
        spec = dataclasses.replace(self.spec, id=id, continues=self.spec.id, voices=voices)
        require_same(self._ledger, spec)
        self.close()
        return type(self)(spec, self._ledger)

    def _remembered(self) -> list[Winner]:
        return list(self._tail.winners) if self.spec.memory else []

    def _prompt(self, observation: str | None, chance: random.Random) -> list[Message]:
        spec, active = self.spec, self._tail.standing.active
        order = chance.sample(list(active), len(active))
        # A completion that leaves one voice out may not be discarded, so that voice is asked for first next time.
        order.sort(key=lambda voice: -active[voice].missing)
        voices = [f"[voice: {voice}] {spec._voices[voice]}" for voice in order]
        lines = {voice: _EXAMPLE_LINES[seat % len(_EXAMPLE_LINES)] for seat, voice in enumerate(self._tail.roster)}
        example = [f"[voice: {voice}] {lines[voice]}" for voice in order]
        example.append(f"selected: {chance.choice(order)} - It bears most on what to do next.")
        # The reason for a selection may quote a loser, so it stays out of the memory too.
        remembered = self._remembered()
        return _messages(
            spec,
            voices="\n".join(voices),
            example="\n".join(example),
            observed="\n".join(f"- {winner.observation}" for winner in remembered if winner.observation),
            winners="\n".join(f"- {winner.text}" for winner in remembered),
            now=observation or "",
        )

    def _warn_of_silence(self) -> None:
        for voice, streaks in self._tail.standing.active.items():
            if streaks.missing == self.spec.window:
                _log.warning(f"the model has left {voice!r} out for a whole window, which fails gate V4.")


def _messages(spec: Stream, *, voices: str, example: str, observed: str, winners: str, now: str) -> list[Message]:
    system = [
        *([spec.instructions, ""] if spec.instructions else []),
        "Give one candidate answer from each of these viewpoints, each on a line after its tag.",
        voices,
        "Then select the candidate that is most useful now, wherever it stands, on one last line:",
        "selected: <voice> - <the reason, in one sentence>",
    ]
    task = [
        *(["What you were told earlier:", observed, ""] if observed else []),
        *(["What you concluded earlier:", winners, ""] if winners else []),
        spec.question,
        *([f"Now: {now}"] if now else []),
    ]
    return [
        Message("system", "\n".join(system)),
        Message("user", _EXAMPLE_TASK),
        Message("assistant", example),
        Message("user", "\n".join(task)),
    ]


def _approval(spec: Stream) -> Approved:
    """The memory holds only winners. The observations, and the order of the voices, come from outside."""
    voices, example, outside = blank("outside:voices"), blank("outside:example"), blank("outside:observations")
    memories = [("", ""), ("", blank("allowed")), (outside, blank("allowed"))]
    prompts = (
        _messages(spec, voices=voices, example=example, observed=observed, winners=winners, now=now)
        for observed, winners in memories
        for now in ("", outside)
    )
    return runners_approval(template_of(None, prompt) for prompt in prompts)
