"""Whether what a prompt shows is something that a structure lets its viewer see."""

from functools import cached_property

from unswayed_verifier.rules.gates.allowance import Allowance
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.prompts import Prompts
from unswayed_verifier.rules.origins.sightings import Sighting
from unswayed_verifier.rules.origins.wording import terms_of
from unswayed_verifier.rules.text.spans import contains, overlap
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import View

_CHANCE = 2  # grams or terms that the allowed outputs need not have


def material(sightings: list[Sighting]) -> list[Sighting]:
    """Without the words that only introduce what else was found, such as "Here are the other answers:"."""
    found = [sighting for sighting in sightings if sighting.sign != "hearsay"]

    def introduces(hearsay: Sighting) -> bool:
        if hearsay.value is None:
            return bool(found)
        return any(other.stretch is hearsay.stretch and overlap(other.span, hearsay.span) for other in found)

    return [sighting for sighting in sightings if sighting.sign != "hearsay" or not introduces(sighting)]


class Permission:
    """For one viewer at one turn."""

    def __init__(self, view: View, prompts: Prompts, allowance: Allowance, viewer: int, number: int) -> None:
        self._view, self._prompts, self._allowance = view, prompts, allowance
        self._viewer, self._number = viewer, number

    def allows(self, output: Output) -> bool:
        """A structure passes on answers. A panellist's steps stay their own."""
        is_private = output.kind in ("step", "reasoning", "draft") and not self._view.chain.is_moderator(output.author)
        if is_private and output.author != self._viewer:
            return False
        return self._allowance.allows(output.record, self._viewer)

    @cached_property
    def _earlier(self) -> list[Output]:
        return list(self._prompts.sources.latest_first(self._number))

    @cached_property
    def _allowed(self) -> list[Output]:
        return [output for output in self._earlier if output.kind != "draft" and self.allows(output)]

    def covers(self, sighting: Sighting, beside: list[Sighting]) -> bool:
        """`beside` is what else the same prompt shows."""
        if sighting.sign == "hearsay":
            return all(self.allows(output) for output in self._earlier if output.kind == "answer")
        if self.allows(sighting.source) or any(self._is_inside(sighting, other) for other in beside):
            return True
        if sighting.sign == "reported":
            return any(output.author == sighting.source.author for output in self._allowed)
        return sighting.sign != "issued" and self._is_quoted(sighting)

    def _is_inside(self, sighting: Sighting, other: Sighting) -> bool:
        is_inside = other.stretch is sighting.stretch and contains(other.span, sighting.span)
        return is_inside and other.certain and other.sign != "issued" and self.allows(other.source)

    def _is_quoted(self, sighting: Sighting) -> bool:
        """Whether all that a sighting rests on is also in outputs that the viewer may see."""
        left = set(sighting.wording)
        for output in self._allowed:
            if sighting.sign == "named" and output.author != sighting.source.author:
                if sighting.cited and sighting.cited in output.text.skeleton:
                    return True
            elif sighting.value is not None:
                if self._has_value(output, sighting):
                    return True
            elif sighting.divisible:
                left -= terms_of(output.text.words, output.text.spaced) if sighting.sign == "wording" else output.grams
                if len(left) <= min(_CHANCE, len(sighting.wording) - 1):
                    return True
            elif sighting.wording <= output.grams:
                return True
        return False

    def _has_value(self, output: Output, sighting: Sighting) -> bool:
        """As its position; or in the very sentence that the prompt has."""
        if sighting.value in self._prompts.sources.values.of[output]:
            return True
        if sighting.stretch is None:
            return False
        text = sighting.stretch.text
        sentence = next(one for one in text.sentences((0, len(text.readable))) if one[1] > sighting.span[0])
        return Text(text.readable[sentence[0] : sentence[1]]).skeleton in output.text.skeleton
