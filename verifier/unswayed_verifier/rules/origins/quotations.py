"""An output that names a peer, and near the name has a run of that peer's own words."""

import re
from collections.abc import Iterator

from unswayed.common.folding import fold_case
from unswayed_verifier.rules.origins.attributed import runs_of
from unswayed_verifier.rules.origins.sightings import Occasion, Sighting
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.text.chance import unexplained_length
from unswayed_verifier.rules.text.mentions import Mention
from unswayed_verifier.rules.text.phrases import ROLES
from unswayed_verifier.rules.text.text import Text, grams_of

_NEAR = 240  # characters on each side of the name
_QUOTATION = 16  # half-words
_BEFORE_A_PERSON = ("with ", "to ", "@")
_AFTER_A_PERSON = re.compile(r"['’]s | is (?:right|wrong)")


def quotations(sources: Sources, at: Occasion) -> Iterator[Sighting]:
    """One for each peer. Blind models share words too, so the name must plainly be somebody's."""
    text, quoted = at.text, {at.viewer}
    for mention in sources.names.find(text):
        if mention.seat not in quoted and _is_a_person(text, mention) and (found := _beside(sources, at, mention)):
            quoted.add(mention.seat)
            yield found


def _is_a_person(text: Text, mention: Mention) -> bool:
    start, stop = mention.span
    name = text.readable[start:stop]
    if len(name) == 1 or fold_case(name) in ROLES:
        return False
    may_be_a_word = name.isascii() and name.isalpha() and name.islower()
    is_spoken_of = text.readable.endswith(_BEFORE_A_PERSON, 0, start) or _AFTER_A_PERSON.match(text.readable, stop)
    return not may_be_a_word or bool(is_spoken_of)


def _beside(sources: Sources, at: Occasion, mention: Mention) -> Sighting | None:
    text = at.text
    words = text.within((mention.span[0] - _NEAR, mention.span[1] + _NEAR))
    grams = grams_of(text.words[words.start : words.stop])
    for source in sources.written_by(mention.seat, at.number):
        for run in runs_of(text, words.start, grams, source):
            explained = sources.origins.explained(run.grams, source, at.viewer, at.number - 1)
            explained |= sources.origins.given[at.viewer].among(run.grams, at.number)
            first = text.within(run.span).start
            if unexplained_length(text, first, grams_of(text.words_in(run.span)), explained) >= _QUOTATION:
                what = "words of {}, beside their name"
                return Sighting("named", source, what, at.stretch, run.span, wording=frozenset(run.grams))
    return None
