"""Later rounds are exposed by design, but to the round before: whoever speaks last in one has heard more."""

from collections.abc import Iterator

from unswayed_verifier.rules.results import Finding, warning
from unswayed_verifier.rules.standing import Assessed
from unswayed_verifier.rules.view import View


def own_round(view: View, assessed: list[Assessed], blind: list[Assessed]) -> Iterator[Finding]:
    judged = {one.answer.number for one in blind}
    for one in assessed:
        answer = one.answer
        if answer.round == 1 or answer.number in judged:
            continue
        for seen in one.shown:
            if seen.kind == "answer" and seen.round == answer.round and not view.chain.is_moderator(seen.seat):
                message = (
                    f"in round {answer.round}, {view.name(answer.seat)} saw {view.describe(seen)} of the same round. "
                    "Build a round's prompts before its first call"
                )
                yield warning("own-round", answer.index, message, view.participant(answer))
                break
