"""A filter on a survey's columns, such as `age >= 30 and state in ("Ohio", "Utah")`. It is never run as code."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Protocol, TypeAlias

from unswayed.common.folding import fold
from unswayed.format.errors import InputError

_LONGEST = 2000
_DEEPEST = 32
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`(?P<column>[^`]*)`|(?P<sign>[&|]|(?<![<>!=])=(?!=)|\b(?i:and|or|not|in)\b)""")
_SPELLING = {"&": " and ", "|": " or ", "=": "=="}
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Cells(Protocol):
    """One row. A cell without an answer is empty, or None."""

    def text(self, column: str) -> str: ...

    def number(self, column: str) -> float | None: ...


Test: TypeAlias = Callable[[Cells], bool]


class Condition:
    """Raises InputError for text that is no condition. An unanswered cell fails every comparison."""

    def __init__(self, text: str) -> None:
        self.columns: list[str] = []
        self._backticked: dict[str, str] = {}
        try:
            if len(text) > _LONGEST:
                raise ValueError
            source = " ".join(_QUOTED.sub(self._respell, text).splitlines()).strip()
            self.holds = self._test(ast.parse(source, mode="eval").body, 0)
        except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError):
            raise InputError(
                f"the filter {text[:80]!r} cannot be read. In at most {_LONGEST:,} characters, compare a column with a "
                "number or a quoted text (==, !=, <, <=, >, >=, in, not in), and join with and, or, not. Put backticks "
                "around a column's name that is not a plain word."
            ) from None

    def _respell(self, match: re.Match[str]) -> str:
        if match["column"] is not None:
            name = f"_column_{len(self._backticked)}"
            self._backticked[name] = match["column"]
            return name
        return _SPELLING.get(match["sign"], match["sign"].lower()) if match["sign"] else match[0]

    def _test(self, node: ast.expr, depth: int) -> Test:
        if depth > _DEEPEST:
            raise ValueError
        match node:
            case ast.BoolOp(op, values):
                tests, join = [self._test(value, depth + 1) for value in values], all if type(op) is ast.And else any
                return lambda cells: join(test(cells) for test in tests)
            case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
                inner = self._test(operand, depth + 1)
                return lambda cells: not inner(cells)
            case ast.Compare(first, ops, rest):
                links = list(map(self._comparison, [first, *rest], ops, rest))
                return lambda cells: all(link(cells) for link in links)
        raise ValueError

    def _comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Test:
        if isinstance(op, ast.In | ast.NotIn):
            items = right.elts if isinstance(right, ast.List | ast.Tuple | ast.Set) else [right]
            each, join = (ast.Eq(), any) if isinstance(op, ast.In) else (ast.NotEq(), all)
            tests = [self._comparison(left, each, item) for item in items]
            return lambda cells: join(test(cells) for test in tests)
        named, other = (left, right) if isinstance(left, ast.Name) else (right, left)
        value, compare = ast.literal_eval(other), _COMPARISONS.get(type(op))
        if not isinstance(named, ast.Name) or compare is None or type(value) not in (str, int, float):
            raise ValueError
        column = self._backticked.get(named.id, named.id)
        self.columns.append(column)
        value = fold(value) if isinstance(value, str) else float(value)

        def test(cells: Cells) -> bool:
            cell = (fold(cells.text(column)) or None) if isinstance(value, str) else cells.number(column)
            return cell is not None and bool(compare(cell, value) if named is left else compare(value, cell))

        return test
