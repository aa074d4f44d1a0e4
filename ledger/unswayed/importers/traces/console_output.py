"""The JSON documents of a trace file. A console exporter writes them among the program's other output."""

import json
import re
from typing import Any

from unswayed.capture.values import without_half_pairs
from unswayed.format.errors import InputError

_DECODER = json.JSONDecoder()
_OPENS = re.compile(r'[ \t\ufeff]*(?=\{\s*"|\[\s*\{)')
_IDENTIFIES_A_SPAN = re.compile(r'"(span_id|spanId|spanID|resourceSpans|context\.span_id|traceId|trace_id)"\s*:')
_CLOSES = re.compile(r"^[\]}]+", re.MULTILINE)
_ANYTHING = re.compile(r"\S")
_EMBEDDED = re.compile(r'\{\s*"')


def mentions_spans(text: str) -> bool:
    return bool(_IDENTIFIES_A_SPAN.search(text))


def documents_among_lines(text: str) -> list[tuple[str, Any]]:
    """Each document with the start of its JSON paths. Other lines are passed over, but a damaged span is refused."""
    paths, documents = [], []
    at, line = 0, 1
    while at < len(text):
        line_end = text.find("\n", at) + 1 or len(text)
        document, end = _document_at(text, at, line_end, line)
        if document is not None:
            paths.append(f"line {line}, $")
            documents.append(document)
        line += text.count("\n", at, end)
        at = end
    return list(zip(paths, without_half_pairs(documents, text), strict=True))


def _document_at(text: str, at: int, line_end: int, line: int) -> tuple[Any, int]:
    """The document that starts in this line, or None, and where to go on."""
    start = _start_of_document(text, at, line_end)
    if start is None:
        if _IDENTIFIES_A_SPAN.search(text, at, line_end):
            raise _damaged(line)
        return None, line_end
    end = line_end
    if text[start:line_end].strip() in ("{", "[", "[{"):  # it is indented, and ends at the margin
        closing = _CLOSES.search(text, line_end)
        end = closing.end() if closing else len(text)
    try:
        # A failure costs time in step with all the text before it, so the decoder is given the document alone.
        document, length = _DECODER.raw_decode(text[start:end])
    except ValueError as error:
        if _IDENTIFIES_A_SPAN.search(text, at, end) or not _ANYTHING.search(text, end):
            raise _damaged(line + getattr(error, "lineno", 1) - 1) from None
        return None, end
    return document, start + length


def _start_of_document(text: str, at: int, line_end: int) -> int | None:
    """At the start of the line, or after a logger's prefix."""
    if opening := _OPENS.match(text, at):
        return opening.end()
    if _IDENTIFIES_A_SPAN.search(text, at, line_end):
        embedded = _EMBEDDED.search(text, at, line_end)
        return embedded.start() if embedded else None
    brace = text.rfind("{", at, line_end)
    is_indented = brace >= 0 and not text[brace + 1 : line_end].strip() and _EMBEDDED.match(text, brace)
    return brace if is_indented else None


def _damaged(line: int) -> InputError:
    return InputError(f"line {line}: the JSON of a span is damaged or cut short. Export the file again.")
