"""A peer's stance, number or four of their words, directly under their name."""

from collections.abc import Iterator

from unswayed_verifier.rules.evidence import sightings
from unswayed_verifier.rules.evidence.copies import Source
from unswayed_verifier.rules.evidence.labels import Label
from unswayed_verifier.rules.evidence.sightings import Sighting
from unswayed_verifier.rules.evidence.stock import OldWording, Read, Stock
from unswayed_verifier.rules.text.readable import Span


def under_names(stock: Stock, read: Read) -> Iterator[Sighting]:
    """For each label, the output that it holds: one that the reader may see before others, and the latest first."""
    labels, sighted = stock.names.labels(read.text, read.message.name), set()
    if not labels:
        return
    is_a_list = _lists_a_silent_reader(stock, read, labels)

    def rank(source: Source) -> tuple[bool, bool, int]:
        output = source.record
        return not stock.permission.allows(output, read.turn), output.number >= read.record.number, -output.number

    for label in labels:
        sources = sorted((one for one in _candidates(stock, read, label) if stock.may_be_in(read, one)), key=rank)
        found = (_under_name(stock, read, label, source, is_a_list=is_a_list) for source in sources)
        if (sighting := next(filter(None, found), None)) and sighting.source not in sighted:
            sighted.add(sighting.source)
            yield sighting


def _candidates(stock: Stock, read: Read, label: Label) -> list[Source]:
    """The outputs of the one named that have a gram or a value of the label."""
    text = read.text
    found = set(stock.authors_of({text.grams[place] for place in label.first_grams(text)}, read))
    found.update(stock.holders_of({(label.seat, value) for value in label.values(text)}, read))
    return sorted((one for one in found if one.record.seat == label.seat), key=lambda one: not one.is_reasoning)


def _lists_a_silent_reader(stock: Stock, read: Read, labels: list[Label]) -> bool:
    """A list that has a value for a reader who has not spoken gives weights or sides, and no answers."""
    reader = read.turn.seat
    if any(source.record.number < read.turn.number for source in stock.by_author[reader][:1]):
        return False
    return any(label.seat == reader and label.on_its_line and label.values(read.text) for label in labels)


def _under_name(stock: Stock, read: Read, label: Label, source: Source, *, is_a_list: bool) -> Sighting | None:
    doubt, is_a_result = None, read.message.role == "tool" or read.follows_a_step
    if span := _words(stock, read, label, source):
        what = "words of {}, under their name"
    elif not is_a_list and (span := _position(stock, read, label, source)):
        what = "the position of {}, under their name"
        doubt = sightings.ONE_SOURCE if is_a_result else None  # as a job's name in a build's log
    else:
        return None
    if source.record.number >= read.record.number:
        doubt = sightings.LOGGED_FIRST
    return Sighting(read.record, source, what, read.message, read.text, span, doubt)


def _words(stock: Stock, read: Read, label: Label, source: Source) -> Span | None:
    """That the reader wrote the same does not matter here, since the name says whose it is."""
    text = read.text
    places = [place for place in label.first_grams(text) if text.grams[place] in source.text.gram_set]
    if not places:
        return None
    is_fresh = OldWording(stock, read, source).not_given({text.grams[place] for place in places})
    return source.run_in(text, places[0]) if is_fresh else None


def _position(stock: Stock, read: Read, label: Label, source: Source) -> Span | None:
    """A stance, a number or a short answer. A label that was given with the same value is an example."""
    values = label.values(read.text)
    key = next((key for key in source.positions if key in values), None)
    if key is None or OldWording(stock, read, source).has((label.seat, key)):
        return None
    return values[key]
