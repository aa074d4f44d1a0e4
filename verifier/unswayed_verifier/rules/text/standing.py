"""How a short answer stands in a text: as a value, among choices, or in running prose. Any text may hold a `no`."""

import re

from unswayed_verifier.rules.text.phrases import ALTERNATIVES, COPULAS, GROUNDS, PREPOSITIONS, REPORTING
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.text import Text

_REACH = 60  # characters that are read on each side
_CLOSERS = " \t\r\"'*_`)]}$%”’»」"
_OPENERS = " \"'*_`([{$€£“‘«「"
_ENDS = tuple(".,;!|<(/–—-。、")
_DELIMITERS = tuple(":=|>→–—-•,\t")
_SENTENCE_ENDS = tuple(".?!。")
_END_OF_LIST = re.compile(r"""[.;:!?|]|["'],""")
_OFFERS = frozenset("options valid allowed enum".split())
_CELL_GAP = "  "  # in a table that is laid out with spaces
_UNIONS = ('" | "', '"|"', "' | '", "'|'")
_JOINED = ("-", "'", "’", ".")  # as in `no-one` and `a.m.`


def _before(text: Text, span: Span) -> Span:
    """What stands near before a span, on its line."""
    start = max(span[0] - _REACH, 0)
    return max(text.readable.rfind("\n", start, span[0]) + 1, start), span[0]


def _after(text: Text, span: Span) -> Span:
    stop = min(span[1] + _REACH, len(text.readable))
    line_end = text.readable.find("\n", span[1], stop)
    return span[1], stop if line_end < 0 else line_end


def is_offered(text: Text, span: Span) -> bool:
    """Whether it is one of some choices: `A or B`, `hold, wait or ship`, `yes/no`, `"yes" | "no"`."""
    if text.readable.endswith("/", 0, span[0]) != text.readable.startswith("/", span[1]):
        return True
    if text.readable.endswith(_UNIONS, 0, span[0]) or text.readable.startswith(_UNIONS, span[1]):
        return True
    before = text.words_in(_before(text, span))
    if not ALTERNATIVES.isdisjoint(before[-1:]) or not _OFFERS.isdisjoint(before):
        return True
    if ALTERNATIVES.isdisjoint(text.words_in(_after(text, span))):
        return False
    listed = _END_OF_LIST.split(text.readable[slice(*_after(text, span))], maxsplit=1)[0]
    first, *others = (Text(item).words for item in listed.split(","))
    last = first or next((item for item in others if len(item) != 1), [])  # past the choices of one word each
    return not ALTERNATIVES.isdisjoint(last[:2])


def ends_clause(text: Text, span: Span) -> bool:
    """Whether nothing follows but punctuation or the grounds for it."""
    after = _after(text, span)
    following = text.readable[after[0] : after[1]]
    if following.startswith(_JOINED) and text.words_in((span[1] + 1, span[1] + 2)):
        return False
    rest = following.lstrip(_CLOSERS)
    if not rest or rest.startswith(_ENDS) or "\t" in following[:2] or following.startswith(_CELL_GAP):
        return True
    return not GROUNDS.isdisjoint(text.words_in(after)[:1])


def begins_value(text: Text, span: Span) -> bool:
    """Whether what precedes it announces a value: a colon, a cell's edge, `was`, `voted for`, or a sentence's start."""
    before = _before(text, span)
    preceding, words = text.readable[before[0] : before[1]].rstrip(_OPENERS), text.words_in(before)
    if not words or preceding.endswith(_SENTENCE_ENDS):
        # `A. Jupiter` and `1. Be brief` begin an item of a list.
        return span[1] - span[0] > 2 or not text.words_in(_after(text, span)) or preceding.endswith("|")
    if text.readable.endswith(_CELL_GAP, 0, span[0]):
        return True
    if words[-1] in PREPOSITIONS:
        words.pop()
    return preceding.endswith(_DELIMITERS) or not (COPULAS.isdisjoint(words[-1:]) and REPORTING.isdisjoint(words[-1:]))


def stands_as_value(text: Text, span: Span) -> bool:
    """As in "The last reply was B", and not in running prose or among choices."""
    return ends_clause(text, span) and begins_value(text, span) and not is_offered(text, span)
