"""Version 1 of the HTTP API, as one table. The application and the OpenAPI description are both made from it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from unswayed.drafting import events
from unswayed.format import limits
from unswayed.format.statement import Index
from unswayed.format.vocabulary import Name
from unswayed.remote import wire
from unswayed.server.service import PAGE_ENTRIES, Service

Who = Literal["anyone", "member", "guest", "facilitator"]  # a member is the facilitator or a guest


class Documents(NamedTuple):
    """What the verifier makes of one deliberation. The ledger's package cannot import it, so the caller passes it."""

    bundle: Callable[[str], bytes]
    report: Callable[[str], str]


class _Nothing(Struct, forbid_unknown_fields=True):
    pass


class _Id(_Nothing):
    id: Name


class _Since(_Nothing):
    since: Index = 0


class _Range(_Id):
    start: Index = 0
    stop: Index = limits.INTEGER
    since: Index = 0


class _Place(_Nothing):
    index: Index
    size: Index | None = None


class _Sizes(_Nothing):
    since: Index
    size: Index


class Call(NamedTuple):
    guest: Any
    query: Any
    body: Any


@dataclass(frozen=True)
class Route:
    method: str
    name: str
    who: Who
    summary: str
    run: Callable[[Call], Any]
    returns: Any  # a type that is sent as JSON, or the media type of plain bytes
    query: type[Struct] = _Nothing
    body: Any = None


def routes(service: Service, documents: Documents) -> list[Route]:
    text = "text/plain; charset=utf-8"
    verifying = threading.Lock()

    def document(make: Callable[[str], Any]) -> Callable[[Call], Any]:
        def run(call: Call) -> Any:
            service.require(call.query.id)
            with verifying:
                return make(call.query.id)

        return run

    # fmt: off
    return [
        Route("GET", "ledger", "anyone", "The ledger's first key, and its rotations.",
              lambda _: service.keys(), wire.LedgerKeys),
        Route("GET", "checkpoint", "anyone", "The current signed checkpoint.",
              lambda _: service.checkpoint(), text),
        Route("GET", "consistency", "anyone", "A proof that the tree of `size` extends the tree of `since`.",
              lambda call: service.consistency(call.query.since, call.query.size), wire.Consistency, _Sizes),
        Route("GET", "proof", "member", "A tlog-proof file for an entry, under the checkpoint of `size` or the latest.",
              lambda call: service.proof(call.query.index, call.query.size), text, _Place),
        Route("GET", "entries", "member", f"Follow a deliberation: up to {PAGE_ENTRIES} entries from number `start`.",
              lambda call: service.entries(call.guest, call.query.id, call.query.start, call.query.stop,
                                           call.query.since), wire.Page, _Range),
        Route("POST", "statements", "member", "Submit a signed statement. Sent again, it gets its first receipt.",
              lambda call: service.submit(call.guest, call.body, call.query.since), wire.Receipt, _Since,
              wire.Submission),
        Route("POST", "batch", "facilitator", f"Submit up to {wire.BATCH_STATEMENTS:,} statements, to commit together.",
              lambda call: service.submit_batch(call.body, call.query.since), wire.Receipts, _Since, wire.Batch),
        Route("POST", "openings", "member", "Open commitments that are no longer sealed: a confidence, after the lock.",
              lambda call: service.supply(call.guest, call.body), dict[str, str], body=wire.Supply),
        Route("GET", "seat", "guest", "The seat that the invitation is for. It needs no key proof.",
              lambda call: service.seat(call.guest), wire.InvitedSeat),
        Route("POST", "seat", "guest", "Bind the invitation to a key, once.",
              lambda call: service.bind(call.guest, call.body), wire.InvitedSeat, body=wire.Binding),
        Route("GET", "deliberations", "facilitator", "The deliberations that were opened last, newest first.",
              lambda _: service.deliberations(), list[wire.Summary]),
        Route("GET", "invitations", "facilitator", "The invitation of each participant, by name.",
              lambda call: service.invitations(call.query.id), dict[str, str], _Id),
        Route("POST", "drafts", "facilitator", "Sign a facilitator's event with the ledger's key, ready to submit.",
              lambda call: service.draft(call.body), wire.Submission, body=events.AnyEvent),
        Route("GET", "retirements", "facilitator", "The numbers of a stream's retirement entries.",
              lambda call: service.retirements(call.query.id), list[int], _Id),
        Route("GET", "bundle", "facilitator", "One deliberation as a bundle that verifies alone.",
              document(documents.bundle), "application/octet-stream", _Id),
        Route("GET", "report", "facilitator", "One deliberation's report.",
              document(documents.report), "text/html; charset=utf-8", _Id),
    ]
    # fmt: on
