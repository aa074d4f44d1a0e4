"""An answer that quotes a peer by name, though its author's prompts do not, shows that those are not whole."""

import bisect
from collections import defaultdict
from collections.abc import Set

from unswayed_verifier.rules.evidence import sightings
from unswayed_verifier.rules.evidence.copies import Copy, Source, longest_run
from unswayed_verifier.rules.evidence.sightings import Sighting
from unswayed_verifier.rules.evidence.stock import Stock
from unswayed_verifier.rules.text.text import GRAM

_WORDS = 8  # of the peer's in a row, and how near to the name these begin or end


def quotation_in(stock: Stock, answer: Source) -> Sighting | None:
    text, record = answer.text, answer.record
    near: dict[int, set[int]] = defaultdict(set)  # by seat, the grams beside their name
    for seat, name in stock.names.mentions(text):
        after = bisect.bisect_left(text.spans, (name[1], 0))
        near[seat].update(text.grams[max(after - _WORDS - GRAM, 0) : after + _WORDS])
    near.pop(record.seat, None)
    new = _new_to_its_author(stock, answer) if near else set()
    for seat, grams in near.items():
        grams &= new
        for source in stock.by_author[seat] if grams else ():
            if source.record.number < record.number and (run := _quoted(stock, answer, source, new, grams)):
                what, copy = "words of {}, beside their name", Copy(False, len(run), run)
                return Sighting(record, source, what, None, text, copy, sightings.NOT_IN_A_PROMPT, is_quotation=True)
    return None


def _new_to_its_author(stock: Stock, answer: Source) -> Set[int]:
    """The grams that are in none of their prompts or earlier outputs."""
    seat, number = answer.record.seat, answer.record.number
    grams = stock.given[seat].grams.lacked(answer.text.gram_set, number)
    grams = stock.wrote[seat].grams.lacked(grams, number - 1)
    return stock.recalled[seat].grams.lacked(grams, len(stock.view.records))


def _quoted(stock: Stock, answer: Source, source: Source, new: Set[int], near: Set[int]) -> list[int]:
    theirs = source.record
    if near.isdisjoint(source.text.gram_set):
        return []
    # Blind models share words too. A name that the peer's own output has is just such a word.
    if any(seat == theirs.seat for seat, _ in stock.names.mentions(source.text)):
        return []
    run = longest_run(source.text, stock.given[theirs.seat].grams.lacked(new & source.text.gram_set, theirs.number))
    return run if (len(run) + GRAM - 1) * answer.text.weight >= _WORDS and not near.isdisjoint(run) else []
