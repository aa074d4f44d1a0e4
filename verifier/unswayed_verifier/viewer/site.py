"""What every page has at hand."""

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader, pass_context

from unswayed.common.printable import printable
from unswayed.drafting.approval_file import Approved
from unswayed_verifier.reports import html, wording
from unswayed_verifier.reports.document import Badge
from unswayed_verifier.tables.formats import as_text
from unswayed_verifier.viewer import marks, passages
from unswayed_verifier.viewer.exchange import Reply, address, place_of
from unswayed_verifier.viewer.reading import Reader

_PACKAGES = ("unswayed_verifier.reports", "unswayed_verifier.viewer")


class Signer(NamedTuple):
    """The verifier cannot write, so the command hands it these. A review takes ids, a decision and a reason."""

    name: str
    approve: Callable[[Sequence[str], Approved], None]
    review: Callable[[Sequence[str], str, str], None]


class Plan(NamedTuple):
    """What a confirmation has shown. It holds only while its deliberations, by id, have these `heads`."""

    heads: dict[str, str]
    carry_out: Callable[[], None]
    outcome: str
    next: str  # an address


@dataclass
class Site:
    """`name` says what is open, and `read_only` why there is no `signer`."""

    reader: Reader
    name: str
    signer: Signer | None = None
    read_only: str = ""
    policy: Path | None = None
    policy_params: dict[str, str] = field(default_factory=dict)
    plans: dict[str, Plan] = field(default_factory=dict)  # that await a confirmation
    outcomes: dict[str, str] = field(default_factory=dict)  # what was done, for the page that follows
    statements: set[threading.Event] = field(default_factory=set)  # one for each that runs: setting it cancels that

    def page(self, template: str, status: int = 200, **context: Any) -> Reply:
        usual = {"site": self, "filter": (), "names": (), "absent": (), "sought": None}
        text = _environment().get_template(template).render(usual | context)
        return Reply(printable(text.replace("\r\n", "\n")).encode(errors="replace"), status)


def _cell(value: object) -> str:
    """A value of a query's result."""
    return as_text(value) if isinstance(value, bool | list | dict) else str(value)


@functools.cache
def _environment() -> Environment:
    environment = html.environment_for(ChoiceLoader([PackageLoader(package) for package in _PACKAGES]))
    environment.filters["sentence"] = pass_context(lambda page, text, *ends: html.sentence(text, page["names"], *ends))
    environment.filters["cell"] = _cell
    environment.globals.update(
        address=address, place_of=place_of, wording=wording, Badge=Badge, marks=marks, pieces=passages.pieces
    )
    return environment


@functools.cache
def style() -> bytes:
    reports, viewer = (resources.files(package) / "templates" for package in _PACKAGES)
    return b"".join(file.read_bytes() for file in (reports / "page.css", viewer / "viewer.css", viewer / "dark.css"))
