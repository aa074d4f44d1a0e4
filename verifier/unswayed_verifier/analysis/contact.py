"""What contact costs: how much more a first answer agrees with one that it had seen than blind answers do. Pure."""

import numpy as np

from unswayed_verifier.analysis import prerequisites
from unswayed_verifier.analysis.bootstrap import UNSEEN, Draws, Figure, Sums, estimate, known, ratio, reasons
from unswayed_verifier.analysis.results import Contact
from unswayed_verifier.analysis.summing import PanelSums


def _agreement(sums: Sums, when: str, unseen: Draws) -> Draws:
    """`unseen` holds a part of a case of each outcome, which weighs as much as a deliberation."""
    unseen = unseen * sums.total(when) / sums.deliberations(when)
    return ratio(sums.draws(f"{when}_equal") + unseen[0], sums.draws(when) + unseen[0] + unseen[1])


def _blind_agreement(panel: PanelSums) -> Draws:
    """That of the same pairs, in the same mix. A pair that was seldom blind gets the whole panel's."""
    overall = _agreement(panel.contact, "blind", UNSEEN[2:])
    total = np.zeros_like(overall)
    for pair in panel.contact_by_pair:
        is_rare = prerequisites.few(pair, "blind", "are blind")
        total += pair.draws("saw") * (overall if is_rare else _agreement(pair, "blind", UNSEEN[2:]))
    return ratio(total, panel.contact.draws("saw"))


def contact(panel: PanelSums) -> Contact | None:
    """None unless some contaminated first answer can be compared with one that it saw."""
    sums = panel.contact
    if not sums.total("saw"):
        return None
    no_seen = prerequisites.few(sums, "saw", "have a contaminated first answer", prerequisites.FEWEST_CASES)
    no_blind = no_seen or prerequisites.few(sums, "blind", "have two blind stances", prerequisites.FEWEST_CASES)
    figures: dict[str, Figure]
    if no_blind:
        seen_alone = no_seen or estimate(_agreement(sums, "saw", UNSEEN[:2]), sums.total("saw"))
        figures = {"after_seeing": seen_alone, "when_blind": no_blind, "difference": no_blind}
    else:
        seen, blind = _agreement(sums, "saw", UNSEEN[:2]), _blind_agreement(panel)
        figures = {
            "after_seeing": estimate(seen, sums.total("saw")),
            "when_blind": estimate(blind, sums.total("blind")),
            "difference": estimate(seen - blind, sums.total("saw")),
        }
    return Contact(reasons=reasons(figures), **{name: known(figure) for name, figure in figures.items()})
