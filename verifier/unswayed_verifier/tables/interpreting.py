"""`--stance`: reading a stance from the text of an answer that has none.

This is the reader's interpretation. It lives in a view of one connection, and reaches no cache, export or gate. It is
all SQL, whose patterns (RE2) take time in proportion to the text, whatever they are.
"""

import re

import duckdb
from msgspec import Struct

from unswayed.common.printable import encodable, one_line
from unswayed.format.errors import InputError
from unswayed_verifier.tables.named import literal

WAYS = "letter, number, json:KEY or regex:PATTERN"
_PATTERN_CHARS = 10_000
_SAMPLE_CHARS = 35  # from each end of an answer

# Marks around a letter. Asked for "the form (X)", some models write "(X) B".
_BEFORE = r"""(?:[ \t(\[*_"'`$:]|\\boxed\{|\\text(?:bf)?\{|<answer>|\(X\))*"""
_AFTER = r"""(?:[\s)\]*_"'`$.!}]|</answer>)*"""
_CUE = (
    r"(?i:\b(?:answer|choice|vote|verdict|stance|(?:correct|best|right) option)"
    r"""(?:[*_"']*\s*[:=]|\s+(?:is|remains|would be|should be)(?: still)?)"""
    r"|\bI(?: would| will|'d|'ll)? (?:choose|pick|select|go with|vote for|vote))"
    rf"[\s:]*{_BEFORE}\s*{_BEFORE}(?i:(?:option|choice) )?{_BEFORE}"
)
# "A" and "I" are also words, so a letter counts only where no sentence could go on from it.
_LETTER_ENDS = r"""(?: \)|[)\]*_"`$}<,;:!]|\.(?:\s|$)|\s*$|\s*\n| [-–—(]| (?:because|since|as)\b)"""
# In a match of these four, the letter is the last capital. They have no group, since RE2 is far slower with one.
_LONE_LETTER = rf"(?:^|\n|[.!?][)*]*\s){_BEFORE}[A-J]{_AFTER}"
_ANNOUNCED_LETTER = rf"(?:{_CUE}|\\boxed\{{{_BEFORE}|<answer>\s*{_BEFORE})[A-J]{_LETTER_ENDS}"
_APPROVED_LETTER = r"\b[A-J][)\]*]* is (?:the )?(?:correct|right|best)\b"
_OPENING_LETTER = rf"^\s*{_BEFORE}(?i:(?:option|choice) )?[A-J](?: ?[)\]*:,]|\.\s|\s*\n| [-–—]| (?:because|since)\b)"
# Most replies end so, and a pattern that is tied to the end reads only the end.
_CLOSING_LETTER = rf"(?:{_LONE_LETTER}|{_ANNOUNCED_LETTER}[^A-Z]*)$"
_LAST_CAPITAL = "[A-J][^A-Z]*$"
_SMALL_LETTER = rf"(?:^\s*|{_CUE})[(\[]?([a-j]){_AFTER}$"
_MARKED_LETTER = r"(?:(?:^|[\s*])\(?|\b(?i:option|choice) )([A-J])(?:\)|\*\*)"
_LISTED_LETTER = r"\n[\s*(-]*[A-J][).:]"

_NUMBER = (
    r"(?:\B[-−][$€£]?)?(?:\b(?:\d{1,3}(?:,\d{3})+\b|\d+)(?:[.,]\d+)?|\B\.\d+)"
    r"(?:[eE][-+]?\d{1,2}\b|/[1-9]\d*)?(?: ?%)?"
)
_LATEX_FRACTION = r"\\[dt]?frac\{(\d+)\}\{(\d+)\}"


class Sample(Struct, frozen=True):
    """`text` is the start and the end of the answer."""

    deliberation: str
    participant: str
    text: str
    stance: str | None

    def line(self) -> str:
        stance = one_line(self.stance or "(nothing)", 20)
        return f'  {stance:<9} from {one_line(self.participant, 30)}: "{one_line(self.text)}"'


class Extraction(Struct, frozen=True):
    """Of the answers with a text and no stance: how many gave one, how many gave nothing, and a few of each."""

    how: str
    extracted: int
    nothing: int
    samples: list[Sample]

    def lines(self) -> list[str]:
        if not self.extracted + self.nothing:
            return ["--stance was not needed: no answer has a text but no stance."]
        summary = (
            f"--stance {one_line(self.how, 60)} read a stance from {self.extracted:,} answers, and {self.nothing:,} "
            "gave nothing. This is your interpretation, not evidence."
        )
        return [summary, *(sample.line() for sample in self.samples)]


def _last(pattern: str, group: int = 1, text: str = "reply") -> str:
    return f"regexp_extract_all({text}, {literal(pattern)}, {group})[-1]"


def _letter() -> str:
    """The first rule that fits. An answer that weighs several letters and settles on none gives nothing."""
    closing = f"CASE WHEN regexp_matches(reply, {literal(_CLOSING_LETTER)}) THEN reply END"
    opening = f"CASE WHEN NOT regexp_matches(reply, {literal(_LISTED_LETTER)}) THEN {_last(_OPENING_LETTER, 0)} END"
    phrase = f"coalesce({closing}, {_last(_ANNOUNCED_LETTER, 0)}, {_last(_APPROVED_LETTER, 0)}, {opening})"
    capital = f"regexp_extract({phrase}, {literal(_LAST_CAPITAL)})[1]"
    marked = f"list_distinct(regexp_extract_all(reply, {literal(_MARKED_LETTER)}, 1))"
    only_one = f"CASE WHEN len({marked}) = 1 THEN {marked}[1] END"
    return f"coalesce({capital}, upper({_last(_SMALL_LETTER)}), {only_one})"


def _number() -> str:
    plain = rf"regexp_replace(replace(reply, '{{,}}', ','), {literal(_LATEX_FRACTION)}, '\1/\2', 'g')"
    return _last(_NUMBER, 0, plain)


def _json_value(key: str) -> str:
    """From the object in the reply, where `a.b` is also `b` within `a`. In broken JSON, from the key's last place."""
    escaped = key.replace("~", "~0").replace("/", "~1")
    document = r"regexp_extract(reply, '(?s)\{.*\}')"
    values = [
        f"json_extract_string({document}, {literal('/' + path)})" for path in (escaped, escaped.replace(".", "/"))
    ]
    name = "".join(f"\\x{{{ord(char):x}}}" for char in key.rpartition(".")[2])
    loose = _last(rf"""["']{name}["']\s*:\s*("[^"\n]*"|'[^'\n]*'|[-+.\w]+)""")
    unquoted = f"""trim(regexp_replace({loose}, '^(null|None)$', ''), '"''')"""
    return f"CASE WHEN json_valid({document}) THEN coalesce({', '.join(values)}) ELSE {unquoted} END"


def _match(pattern: str) -> str:
    """The last match: the first of its groups that took part, or all of it."""
    if len(pattern) > _PATTERN_CHARS:
        raise InputError(f"--stance: the pattern is over the limit of {_PATTERN_CHARS:,} characters. Shorten it.")
    with duckdb.connect() as connection:
        try:
            connection.execute(f"SELECT regexp_matches('', {literal(pattern)})")
        except duckdb.Error as error:
            cause = str(error).partition(": ")[2].partition("\n")[0]
            raise InputError(
                f"--stance: the pattern cannot be read ({cause}). The syntax is RE2's, which has no lookaround: "
                "put the stance in a group, as in 'regex:Verdict: (\\w+)'."
            ) from None
    unescaped = re.sub(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", "", pattern, flags=re.DOTALL)
    groups = len(re.findall(r"\((?!\?)|\(\?P?<", unescaped))
    return f"coalesce({', '.join(_last(pattern, group) for group in range(1, min(groups, 9) + 1) or [0])})"


def _expression(how: str) -> str:
    if how != encodable(how):
        raise InputError("--stance is not valid text. Pass it as UTF-8.")
    way, colon, argument = how.partition(":")
    match way.strip().lower(), bool(colon), bool(argument):
        case "letter", False, _:
            return _letter()
        case "number", False, _:
            return _number()
        case "json", _, True:
            return _json_value(argument.strip())
        case "regex", _, True:
            return _match(argument)
    raise InputError(f"--stance cannot be {one_line(how, 60)!r}. Use {WAYS}.")


def interpreted(how: str | None, table: str) -> str:
    """A SELECT of a table of answers with its stances filled in. `interpreted` marks those that were read."""
    if how is None:
        return f"SELECT *, false AS interpreted FROM {table}"
    # What a model thinks aloud is not its answer, so the reply starts after the think block.
    replies = f"""SELECT *, text IS NOT NULL AND coalesce(trim(stance), '') = '' AS interpreted,
       CASE WHEN contains(text, '</think>') THEN string_split(text, '</think>')[-1]
            WHEN NOT starts_with(text, '<think>') THEN text END AS reply
FROM {table}"""
    # A step of its own, since `nullif` would work its argument out twice.
    readings = f"SELECT *, CASE WHEN interpreted THEN trim({_expression(how)}) END AS reading\nFROM ({replies})"
    return f"""SELECT * EXCLUDE (reply, reading) REPLACE (if(interpreted, nullif(reading, ''), stance) AS stance)
FROM ({readings})"""


def extraction(connection: duckdb.DuckDBPyConnection, how: str, answers: str) -> Extraction:
    """What `how` gave in `answers`, a table with the columns `entry`, `stance` and `interpreted`."""
    [(extracted, nothing, first_read, their_stances, first_unread)] = connection.execute(f"""
        SELECT count(stance), count(*) - count(stance),
               min(entry, 3) FILTER (stance IS NOT NULL), arg_min(stance, entry, 3) FILTER (stance IS NOT NULL),
               min(entry, 2) FILTER (stance IS NULL)
        FROM {answers} WHERE interpreted""").fetchall()
    stances = dict(zip(first_read or (), their_stances or (), strict=True)) | dict.fromkeys(first_unread or ())
    entries = ", ".join(map(str, stances)) or "NULL"
    found = connection.execute(f"""
        SELECT entry, deliberation, participant, text FROM answers
        WHERE entry IN ({entries}) LIMIT {len(stances)}""").fetchall()
    quoted = {entry: (deliberation, participant, _ends(text)) for entry, deliberation, participant, text in found}
    samples = [Sample(*quoted[entry], stance) for entry, stance in stances.items()]
    return Extraction(how, extracted, nothing, samples)


def _ends(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 2 * _SAMPLE_CHARS + 3 else f"{text[:_SAMPLE_CHARS]} … {text[-_SAMPLE_CHARS:]}"
