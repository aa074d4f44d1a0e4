"""How each frozen case was made."""

from typing import Any, NamedTuple


class Recipe(NamedTuple):
    name: str
    result: str
    reason: str
    evidence: dict[str, Any] | bytes
    trust: str = ""
    require: str = ""
