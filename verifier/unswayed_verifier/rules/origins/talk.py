"""Of row 6: a new sentence that gives a peer no floor, and yet may tell what they answered."""

from unswayed_verifier.rules.origins.describing import Descriptions
from unswayed_verifier.rules.origins.sightings import Occasion
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.text import statements
from unswayed_verifier.rules.text.labels import Label
from unswayed_verifier.rules.text.spans import Cover
from unswayed_verifier.rules.text.standing import is_offered

_DOCUMENT = 80  # half-words
_TO_NAME = 4  # words from a position to the name of whom it is from


class Talk:
    def __init__(self, sources: Sources, descriptions: Descriptions) -> None:
        self._sources, self._descriptions = sources, descriptions

    def tells_of(self, at: Occasion, mention: Label, named: list[Label], *, is_unread: bool) -> bool:
        """`named` is everybody in the sentence. It `is_unread` if no known verb has explained it."""
        has_grounds = is_unread and statements.gives_their_grounds(at.text, mention)
        if not (has_grounds or statements.is_plain_fact(at.text, mention)):
            return False
        if self._follows_their_position(at, mention, Cover(label.name for label in named)):
            return True
        if at.stretch.channel == "tool" and at.text.reaches(_DOCUMENT):  # it may mean another by that name
            return False
        if any(self._sources.first_output(label.seat) >= at.number for label in named):  # a list of the panel
            return False
        if has_grounds or statements.tells_of(at.text, mention):
            return True
        if self._sources.names.lacks_its_capital(at.text, mention.seat, mention.name):
            return False
        return is_unread and statements.may_tell_of(at.text, mention) and not self._descriptions.has_statements

    def _follows_their_position(self, at: Occasion, mention: Label, names: Cover) -> bool:
        """As in "It got a 7 from ana". A number within a name, as in "agent 2", is none."""
        text, values = at.text, self._sources.values
        for found in values.find(text, (mention.passage[0], mention.name[0])):
            between = text.words_in((found.span[1], mention.name[0]))
            is_from = len(between) <= _TO_NAME and between[-1:] in (["by"], ["from"])
            is_theirs = any(one.author == mention.seat for one in values.positions.get(found.value, ()))
            if is_from and is_theirs and not names.touches(found.span) and not is_offered(text, found.span):
                return True
        return False
