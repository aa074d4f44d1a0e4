"""From an event to a signed statement: names become seats, and text becomes commitments."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import msgspec

from unswayed.common.times import to_micros
from unswayed.drafting import events
from unswayed.drafting.empty_text import require_words
from unswayed.drafting.templates import first_fault, require_outsider
from unswayed.format.chain import Chain
from unswayed.format.content import Roster, Seat, commit_content
from unswayed.format.encoding import b64
from unswayed.format.errors import InputError
from unswayed.format.record import Signed
from unswayed.format.rotation import consent_text
from unswayed.format.signing import Signer
from unswayed.format.statement import OPENED_UNDER, VERSION, Statement, sign_statement

_CONTENT = (
    "text", "stance", "confidence", "prompt", "prompt_gap", "model", "reason", "question", "imported", "addresses",
    "outcome", "completion", "locator", "caveat", "details", "run", "opaque", "issued", "call", "stances", "truth",
    "cancelled", "tool", "subject", "hold",
)  # fmt: skip
_MAY_BE_NUMBERS = ("stance", "truth", "outcome")
_CONTENT_OF = {cls: [name for name in _CONTENT if name in cls.__struct_fields__] for cls in events.KINDS}  # type: ignore[attr-defined]


class Signers(Protocol):
    """Where a recorder finds private keys."""

    def facilitator(self, chain: Chain | None) -> Signer: ...

    def named(self, name: str) -> Signer:
        """The key kept for a person or model of this name, made on first use."""

    def holding(self, key: str, whose: str) -> Signer:
        """The private half of a public key."""


def sign(signer: Signer, kind: str, chain: Chain | None, values: Mapping[str, Any], **fields: Any) -> Signed:
    """Sign a statement that follows the latest entry of `chain`."""
    if chain is not None:
        fields.update(id=chain.id, open=chain.opening.hash, seen=chain.head, after=chain.number)
    commitments, openings = commit_content(fields.get("id"), signer.key, values)
    statement = Statement(v=VERSION, kind=kind, author=signer.key, content=commitments, **fields)
    return Signed(statement, sign_statement(statement, signer), openings)


def sign_rotation(ledger: str, old: Signer, new: Signer) -> Signed:
    consent = b64(new.sign(consent_text(ledger, old.key)))
    return sign(old, "rotation", None, {}, ledger=ledger, key=new.key, consent=consent)


def draft(event: events.Event, ledger: str, chains: Callable[[str], Chain | None], signers: Signers) -> Signed:
    """Sign an event as its author, for the ledger with that id. Raises InputError."""
    kind, chain = events.KINDS[type(event)], chains(event.id)
    require_words(event, chain)
    values = {name: value for name in _CONTENT_OF[type(event)] if (value := getattr(event, name)) is not None}
    values |= {name: str(values[name]) for name in _MAY_BE_NUMBERS if name in values}
    fields: dict[str, Any] = {}
    if event.at is not None:
        fields["at"] = _micros("at", event.at)
    if chain is None:
        if not isinstance(event, events.Open):
            raise InputError(f"there is no deliberation {event.id!r}. Record its `open` first.")
        _open(event, chains, values, fields)
        return sign(signers.facilitator(None), kind, None, values, id=event.id, ledger=ledger, **fields)
    chain.require_kind(kind)
    if isinstance(event, events.Review):
        values.update(by=event.by, decision=event.decision)
        signer = signers.named(event.by)
    elif isinstance(event, events.Approval):
        _require_approvable(event, chain)
        values.update(by=event.by, templates=event.templates)
        signer = signers.named(event.by)
    else:
        _follow(event, chain, signers, values, fields)
        signer = _author(kind, fields.get("seat"), chain, signers)
    return sign(signer, kind, chain, values, **fields)


def _micros(field: str, time: str | float) -> int:
    try:
        return to_micros(time)
    except ValueError as error:
        raise InputError(f"`{field}`: {error}.") from None


def hindsight_fields(event: events.Hindsight, chain: Chain) -> dict[str, Any]:
    if not chain.stream:
        if event.truth is None or not str(event.truth).strip() or event.tick is not None or event.right is not None:
            raise InputError("a panel's `hindsight` takes `truth`, and neither `tick` nor `right`")
        return {}
    if event.tick is None or event.right is None or event.truth is not None:
        raise InputError("a stream's `hindsight` takes `tick`, and in `right` the voices that were right, if any")
    return {"tick": event.tick, "of": _seats(chain, event.right) or None}


def _require_approvable(approval: events.Approval, chain: Chain) -> None:
    if not approval.by.strip():
        raise InputError("`by` is blank. Name the person who has read these prompts.")
    require_outsider(approval.by, chain)
    if fault := first_fault(approval.templates):
        raise InputError(f"{fault.place}: {fault.message}")


def _author(kind: str, seat: int | None, chain: Chain, signers: Signers) -> Signer:
    if seat is None or not chain.signs_as_participant(kind, seat):
        return signers.facilitator(chain)
    name = chain.names[seat]
    return signers.holding(chain.keys[seat], name) if seat in chain.keys else signers.named(name)


def _follow(
    event: events.Event, chain: Chain, signers: Signers, values: dict[str, Any], fields: dict[str, Any]
) -> None:
    match event:
        case events.Answer():
            fields.update(seat=chain.seat_of(event.by), round=event.round or 1)
        case events.Ask():
            fields.update(seat=chain.seat_of(event.to), round=event.round)
        case events.Blocked():
            fields["seat"] = chain.seat_of(event.to)
        case events.Step():
            fields["seat"] = chain.seat_of(event.by)
            if event.kind is not None:
                values["kind"] = event.kind
        case events.Reveal():
            fields.update(seat=chain.seat_of(event.by), anchor=chain.anchor)
        case events.Streaming():
            fields["seat"] = chain.seat_of(event.by)
        case events.Attempt() | events.Absent() | events.Remark() | events.Synthesis() if event.by is not None:
            fields["seat"] = chain.seat_of(event.by)
        case events.Expose():
            fields.update(seat=chain.seat_of(event.to), of=_seats(chain, event.of))
        case events.Divergence():
            fields["of"], values["key"] = _seats(chain, event.between), event.key
        case events.Hold() | events.Release() if event.by is not None:
            values["by"] = event.by
        case events.Hindsight():
            fields.update(hindsight_fields(event, chain))
        case events.Retirement():
            fields.update(seat=chain.seat_of(event.voice), decision=event.decision)
        case events.Join() if chain.protocol == "observed" and chain.find(event.name) is None:
            fields["seat"] = len(chain.seats)
            values["roster"] = Roster([Seat(event.kind or "model", None, event.role, event.key)])
            values[f"name{len(chain.seats)}"] = event.name
        case events.Join():
            seat = chain.seat_of(event.name)
            listed = chain.seats[seat]
            if event.kind not in (None, listed.kind) or event.role not in (None, listed.role):
                raise InputError(f"{event.name!r} is listed with another kind or role, which `join` cannot change")
            fields.update(seat=seat, key=event.key or signers.named(event.name).key)


def _seats(chain: Chain, names: list[str]) -> list[int]:
    return list(dict.fromkeys(map(chain.seat_of, names)))


def _open(
    event: events.Open, chains: Callable[[str], Chain | None], values: dict[str, Any], fields: dict[str, Any]
) -> None:
    stream = event.protocol == "parallel-voice"
    if (event.participants if stream else event.voices) is not None:
        wrong = "participants" if stream else "voices"
        raise InputError(f"`{wrong}` is foreign to the protocol {event.protocol}. Leave it out.")
    members = event.participants or [events.Participant(voice) for voice in event.voices or ()]
    places = {member.name: place for place, member in enumerate(members)}
    for name in (name for edge in event.edges or () for name in edge if name not in places):
        raise InputError(f"an edge names {name!r}, who is not in `participants`. Add them, or remove the edge.")
    values["roster"] = Roster(
        [Seat(member.kind, member.status, member.role, member.key) for member in members],
        [(places[parent], places[child]) for parent, child in event.edges or ()],
    )
    values.update((f"name{place}", member.name) for place, member in enumerate(members))
    if event.labels:
        values["labels"] = {
            key: value if isinstance(value, str) else msgspec.json.encode(value).decode()
            for key, value in event.labels.items()
        }
    ranked = all(member.status is not None for member in members if member.role is None)
    fields.update(
        rules=OPENED_UNDER,
        protocol=event.protocol,
        capture="import" if event.imported else "live",
        order=event.order or (None if stream else "status" if ranked else "confidence"),
        last_n=event.last_n,
        blind_first=1 if event.blind_first and event.protocol != "silent-start" else None,
        window=event.window,
        inferred_rounds=1 if event.inferred_rounds else None,
        keep_until=None if event.keep_until is None else _micros("keep_until", event.keep_until),
    )
    if event.continues is not None:
        previous = chains(event.continues)
        if previous is None or not previous.stream:
            raise InputError(f"there is no stream of voices {event.continues!r} to continue. Check the id.")
        fields.update(continues=previous.id, continues_head=previous.head)
