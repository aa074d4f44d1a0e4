"""An approval's row. Its templates spell out prompts, so they are kept back where a prompt's text would be. Pure."""

from collections.abc import Iterator

import msgspec

from unswayed.format.record import Record
from unswayed.format.vocabulary import Templates
from unswayed_verifier.rules.view import View
from unswayed_verifier.tables.schema import ApprovalRow
from unswayed_verifier.tables.timing import timed


def approval_row(view: View, approval: Record) -> ApprovalRow:
    by, templates = approval.content.by, approval.content.templates
    if templates is None or has_sealed_templates(view, approval):
        return ApprovalRow(*timed(approval), by, None, None)
    return ApprovalRow(*timed(approval), by, list(templates.sources), as_json(templates))


def as_json(templates: Templates) -> str:
    fields = {"fields": templates.fields} if templates.fields else {}
    return msgspec.json.encode({"opening": templates.opening, "message": templates.message, **fields}).decode()


def has_sealed_templates(view: View, approval: Record) -> bool:
    """One that was written after a sealed output may hold a tally, which gives that away without repeating it."""
    templates = approval.content.templates
    if templates is None or not view.sealed:
        return False
    if approval.number > min(view.sealed) or (approval.number, "templates") in view.secrets.fields:
        return True
    return any(map(view.gives_away, _texts(templates)))


def _texts(templates: Templates) -> Iterator[str]:
    for opening in templates.opening:
        yield from (message.text for message in opening.messages)
    yield from (message.text for message in templates.message)
