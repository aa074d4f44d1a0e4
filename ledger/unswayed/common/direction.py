"""Right-to-left text inside our left-to-right sentences.

A screen draws two right-to-left names that have only punctuation between them as one stretch, from the right. So
"A saw B; C saw D" would read "A saw C; B saw D". Unicode's isolates (UAX #9, section 2.4) keep each name in its place.
"""

import functools
import re
from collections.abc import Iterable

from unswayed.common.printable import one_line

START, END = "\u2068", "\u2069"  # FIRST STRONG ISOLATE and POP DIRECTIONAL ISOLATE

# The blocks that Unicode keeps for right-to-left scripts, and the right-to-left mark.
_SCRIPTS = "\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_RIGHT_TO_LEFT = re.compile(f"[{_SCRIPTS}]")
_INSIDE_A_WORD = "-_.'\"\u2019\u200c\u200d"
_WORD = f"[{_SCRIPTS}](?:[{_INSIDE_A_WORD}]?[{_SCRIPTS}0-9])*+"
_NUMBER = r"[0-9]+\b"
# It holds no Latin letter, so a stray quotation mark cannot make it reach over words of ours.
_QUOTATION = f'(?<!\\S)"[{_SCRIPTS}][^"A-Za-z\\n]*+"'
_COMMAND = "`unswayed [^`\\n]*+`"


def isolated(text: str, names: tuple[str, ...] = ()) -> str:
    """The text with each right-to-left name, quotation or run of words between START and END.

    It must be printable, so that it holds no isolate of its own. Punctuation ends a run, unless it stands inside one of
    the `names`. A command is left as it is, since someone may copy it.
    """
    if not _RIGHT_TO_LEFT.search(text):
        return text
    return _stretches(names).sub(_isolate, text)


def right_to_left(names: Iterable[str]) -> tuple[str, ...]:
    """Those names that need isolating, as they stand in a sentence."""
    return tuple(one_line(name) for name in names if _RIGHT_TO_LEFT.search(name))


@functools.lru_cache(maxsize=8)
def _stretches(names: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted(names, key=len, reverse=True)
    whole_names = [rf"{re.escape(name)}(?!\w)" for name in longest_first]
    unit = "|".join([*whole_names, _WORD])
    run = f"(?:{unit})(?: (?:{unit}|{_NUMBER}))*"
    return re.compile(f"(?P<command>{_COMMAND})|{run}|{_QUOTATION}")


def _isolate(stretch: re.Match[str]) -> str:
    return stretch["command"] or f"{START}{stretch[0]}{END}"
