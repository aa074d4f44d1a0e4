"""The JSON documents of a trace file. A console exporter writes them among the program's other output."""

import json
import re
from typing import Any

from unswayed.capture.values import without_half_pairs
from unswayed.format.errors import InputError

_DECODER = json.JSONDecoder()
_OPENS = re.compile(r'[ \t\ufeff]*(?=\{\s*"|\[\s*\{)')
_IDENTIFIES_A_SPAN = re.compile(r'"(span_id|spanId|spanID|resourceSpans|context\.span_id|traceId)"\s*:')
_CLOSES = re.compile(r"^[\]}]+", re.MULTILINE)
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
    if opening := _OPENS.match(text, at):
        start = opening.end()
    elif not _IDENTIFIES_A_SPAN.search(text, at, line_end):
        is_prefixed = text[at:line_end].rstrip().endswith("{")  # a logger's prefix, then an indented document
        start = text.rfind("{", at, line_end) if is_prefixed else -1
    elif embedded := _EMBEDDED.search(text, at, line_end):
        start = embedded.start()
    else:
        raise _damaged(line)
    if start < 0:
        return None, line_end
    # A failure costs time in step with all the text before it, so the decoder is given the document alone.
    is_indented = text[start:line_end].strip() in ("{", "[", "[{")
    closing = _CLOSES.search(text, line_end) if is_indented else None
    end = closing.end() if closing else len(text) if is_indented else line_end
    try:
        document, length = _DECODER.raw_decode(text[start:end])
    except ValueError:
        if _IDENTIFIES_A_SPAN.search(text, at, end):
            raise _damaged(line) from None
        return None, end
    return document, start + length


def _damaged(line: int) -> InputError:
    return InputError(f"line {line}: the JSON of a span is damaged or cut short. Export the file again.")
