"""Which text belongs to a name that is a record's field, as in JSON, YAML or XML, or a table's cell."""

import re

from unswayed_verifier.rules.text.spans import Span

REACH = 2000  # characters on each side of a name that may belong to it
_AUTHOR_KEY = re.compile(
    r"""(?:name|by|author|agent|speaker|source|from|sender|participant|panell?ist|voter|member|reviewer|judge|expert|who
    |id|td|role|model|user|assistant|persona|juror|forecaster) ["'*]{0,2} \s* [:=>] [*\s]* ["']? $""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_END_OF_FIELD = re.compile(r"""["']?[ \t]*(?:[,;|}>)<\r\n]|$|[a-z_]+=)""")
_REST_OF_PAIR = re.compile(r"""["'], ?[^()\[\]\n]{1,2000}""")  # ("ana", "hold")
_BRACKET = re.compile(r"[{}()]")
_TAG = re.compile(r"<(/?)[A-Za-z][^<>]{0,300}?(/?)>")
_CLOSING_LINE = re.compile(r"\n</([A-Za-z_]{1,40})>")
_NEXT_ITEM = re.compile(r"(?:\A|\n)[ \t]*(?:\n|- |---)")
_RULE = re.compile(r"[-|:+ ]+")
_NEXT_CELL = re.compile(r" {2,40}[0-9A-Za-z]")
_ROWS = 50


def line_of(readable: str, span: Span, reach: int = REACH) -> Span:
    start, stop = max(span[0] - reach, 0), min(span[1] + reach, len(readable))
    end = readable.find("\n", span[1], stop)
    return max(readable.rfind("\n", start, span[0]) + 1, start), stop if end < 0 else end


def record_of(readable: str, name: Span) -> Span | None:
    """The record whose author the name is said to be."""
    if readable.endswith(("('", '("', "['", '["'), 0, name[0]) and (pair := _REST_OF_PAIR.match(readable, name[1])):
        return name[0], pair.end()
    key = _AUTHOR_KEY.search(readable, max(name[0] - 40, 0), name[0])
    if key is None or not _END_OF_FIELD.match(readable, name[1]):
        return None
    line = line_of(readable, name)
    before = readable[line[0] : name[0]]
    if before.endswith(">"):  # <agent>ana</agent>
        return name[0], _end_of_element(readable, name[1], depth=2)
    if before.rfind("<") > before.rfind(">"):  # <review by="ana">
        return line[0] + before.rfind("<"), _end_of_element(readable, line[0] + before.rfind("<"), depth=0)
    if (start := _opening_bracket(readable, name[0])) is not None:
        return start, closing_bracket(readable, start)
    start = max(name[0] - REACH, 0)
    items = [item.end() for item in _NEXT_ITEM.finditer(readable, start, name[0])]
    is_inside_item = bool(items) and readable[items[-1] - 2 : items[-1]] == "- "
    following = _NEXT_ITEM.search(readable, min(line[1] + 2, len(readable)), name[1] + REACH)
    stop = following.start() if following else min(name[1] + REACH, len(readable))
    return items[-1] if is_inside_item else line[0], stop


def _opening_bracket(readable: str, place: int) -> int | None:
    depth = 0
    for bracket in reversed(list(_BRACKET.finditer(readable, max(place - REACH, 0), place))):
        depth += 1 if bracket[0] in "})" else -1
        if depth < 0:
            return bracket.start()
    return None


def closing_bracket(readable: str, start: int) -> int:
    """The end of what the bracket at `start` opens. Only brackets of its own sort count, since prose has `1)`."""
    pair, depth = "{}" if readable[start] == "{" else "()", 0
    for bracket in _BRACKET.finditer(readable, start, start + 2 * REACH):
        if bracket[0] in pair:
            depth += 1 if bracket[0] == pair[0] else -1
            if depth == 0:
                return bracket.end()
    return min(start + 2 * REACH, len(readable))


def _end_of_element(readable: str, start: int, depth: int) -> int:
    for tag in _TAG.finditer(readable, start, start + REACH):
        depth += -1 if tag[1] else 0 if tag[2] else 1
        if depth <= 0:
            return tag.end()
    return min(start + REACH, len(readable))


def end_of_setting(readable: str, start: int) -> int:
    """How far a heading reaches: not past a line that closes the element in which its words stand."""
    stop = min(start + REACH, len(readable))
    for closing in _CLOSING_LINE.finditer(readable, start, stop):
        inside = readable[start : closing.start()]
        if inside.strip() and f"<{closing[1]}" not in inside:
            return closing.start()
    return stop


def separator_of(readable: str, name: Span) -> str | None:
    """What sets the cells apart, if the name is a cell of a table."""
    line = line_of(readable, name, reach=20)
    before, after = readable[line[0] : name[0]], readable[name[1] : line[1]]
    for separator, padding in (("|", " *`"), ("\t", " "), (",", '"'), (";", '"')):
        left, right = before.rstrip(padding), after.lstrip(padding)
        has_edges = (not left or left.endswith(separator)) and (not right or right.startswith(separator))
        is_prose = separator in ",;" and right[1:2] == " "
        if has_edges and (left or right) and not is_prose:
            return separator
    return None


def is_aligned(readable: str, name: Span) -> bool:
    """Whether the name is a cell of a table that is laid out with spaces."""
    starts_cell = name[0] == 0 or readable.endswith(("\n", "  "), 0, name[0])
    return starts_cell and _NEXT_CELL.match(readable, name[1]) is not None


def is_ruled_off(readable: str, line_end: int) -> bool:
    """Whether a line is the header of a Markdown table."""
    return readable[line_end : line_end + 6].strip("\n| :").startswith("--")


def column_of(readable: str, name: Span, separator: str) -> list[Span]:
    """The cells below a name."""
    start, stop = line_of(readable, name)
    place, cells = readable.count(separator, start, name[0]), []
    for row in readable[stop + 1 : stop + REACH].split("\n")[:_ROWS]:
        start, stop, texts = stop + 1, stop + 1 + len(row), row.split(separator)
        if separator not in row or len(texts) <= place:
            break
        if not _RULE.fullmatch(row):
            cell = start + sum(map(len, texts[:place])) + place
            cells.append((cell, cell + len(texts[place])))
    return cells
