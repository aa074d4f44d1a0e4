"""An answer that quotes a peer by name, though its author's prompts do not, shows that those are not whole."""

import bisect

from unswayed_verifier.rules.evidence import sightings
from unswayed_verifier.rules.evidence.copies import Copy, Source, longest_run
from unswayed_verifier.rules.evidence.sightings import Sighting
from unswayed_verifier.rules.evidence.stock import Stock
from unswayed_verifier.rules.text.text import GRAM

_WORDS = 8  # of the peer's in a row, and how near to the name these begin or end


def quotation_in(stock: Stock, answer: Source) -> Sighting | None:
    text, record = answer.text, answer.record
    for seat, name in stock.names.mentions(text):
        after = bisect.bisect_left(text.spans, (name[1], 0))
        near = set(text.grams[max(after - _WORDS - GRAM, 0) : after + _WORDS])
        for source in stock.by_author[seat] if seat != record.seat else ():
            if source.record.number < record.number and (run := _quoted(stock, answer, source, near)):
                what, copy = "words of {}, beside their name", Copy(False, len(run), run)
                return Sighting(record, source, what, None, text, copy, sightings.NOT_IN_A_PROMPT, is_quotation=True)
    return None


def _quoted(stock: Stock, answer: Source, source: Source, near: set[int]) -> list[int]:
    ours, theirs = answer.record, source.record
    # Blind models share words too. A name that the peer's own output has is just such a word.
    if near.isdisjoint(source.text.gram_set) or any(
        seat == theirs.seat for seat, _ in stock.names.mentions(source.text)
    ):
        return []

    def is_old(gram: int) -> bool:
        if stock.given[theirs.seat].had(gram, theirs.number) or stock.given[ours.seat].had(gram, ours.number):
            return True
        return stock.wrote[ours.seat].had(gram, ours.number - 1) or any(gram in one.gram_set for one in turns)

    turns = [one.text for one in stock.reads if one.turn.seat == ours.seat and one.message.role == "assistant"]
    run = longest_run(answer.text, source.text, is_old)
    return run if (len(run) + GRAM - 1) * answer.text.weight >= _WORDS and not near.isdisjoint(run) else []
