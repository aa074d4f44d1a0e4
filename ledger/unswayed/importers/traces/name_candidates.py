"""The attributes by which a user can say whose a call is: the short texts on its span and on those above it."""

import re
from collections.abc import Sequence
from typing import Any

from unswayed.importers.traces.graph_nodes import metadata_of
from unswayed.importers.traces.spans import Span

_VALUE_CHARS = 200
# What is said, counted or timed in one call is no agent's name, and a credential must not become one.
_OF_NO_AGENT = re.compile(
    r"input|output|prompt\b|completion|message|content|response|result|usage|token|cost|time|finish|stop_reason|"
    r"checkpoint|langgraph_(step|path|triggers)|span[._]?(kind|type)|operation|^otel\.|^http\.|^metadata$|"
    r"key|secret|password|auth\b|authoriz|header|cookie",
    re.IGNORECASE,
)


class Candidates(dict[Span, dict[str, str]]):
    """Each span's own, worked out once."""

    def __missing__(self, span: Span) -> dict[str, str]:
        given = {**span.attributes, **metadata_of(span)}
        self[span] = {key: str(value) for key, value in given.items() if _may_name(key, value)}
        return self[span]

    def of(self, lineage: Sequence[Span], layers: int) -> dict[str, str]:
        """The nearest span's value wins. The first `layers` of the lineage are the call's own spans."""
        found: dict[str, str] = {}
        for span in reversed(lineage):
            found |= self[span]
        names = zip(("name", "parent.name", "parent.parent.name"), lineage[layers - 1 :], strict=False)
        found |= {key: span.name for key, span in names}
        return found | {"span_id": lineage[0].id, "parent.span_id": lineage[layers - 1].parent or ""}


def _may_name(key: str, value: Any) -> bool:
    is_short = isinstance(value, str | int) and not isinstance(value, bool) and len(str(value)) <= _VALUE_CHARS
    return is_short and not str(value).startswith(("{", "[")) and not _OF_NO_AGENT.search(key)
