"""What a deliberation may hold next. The log refuses what breaks these rules; the verifier calls it damage.

Only what would make the record unreadable or misattributed is refused here. A late or leaked answer is admitted,
and judged by the verifier.
"""

import graphlib
from collections.abc import Iterable

from unswayed.format import limits
from unswayed.format.content import Content, Roster, Seat
from unswayed.format.errors import InputError
from unswayed.format.names import fold_voice
from unswayed.format.record import Record
from unswayed.format.signing import key_bytes
from unswayed.format.statement import UNKNOWN, Statement
from unswayed.format.vocabulary import STRUCTURES

AFTER_CLOSE = ("review", "approval", "hold", "release", "hindsight", "gap", "erasure", "anchor")
BY_PARTICIPANT = ("answer", "attempt", "step", "remark", "reveal", "synthesis")
_FOR_VOICES = ("tick", "attempt", "retirement", "close", *AFTER_CLOSE)


class Chain:
    """The state of one deliberation, as far as admitting its next entry needs it."""

    def __init__(self, opening: Record, ledger_key: str) -> None:
        statement, understood = opening.statement, opening.kind != UNKNOWN
        roster = opening.content.roster if understood else Roster([])
        if opening.kind not in ("open", UNKNOWN) or statement.id is None or roster is None:
            raise InputError("a deliberation starts with an `open` and its roster")
        if understood:
            _check_opening(statement, roster, opening.content)
        self.unknown = None if understood else opening.index  # the first entry that only a later release can read
        self.id = statement.id
        self.opening = opening
        self.protocol = statement.protocol or UNKNOWN
        self.stream = self.protocol == "parallel-voice"
        self.blind = self.protocol in ("silent-start", UNKNOWN) or bool(statement.blind_first)
        self.imported = statement.capture == "import"
        # None: whichever key the ledger has at the time, so that a rotation does not strand open deliberations.
        self.facilitator = None if statement.author == ledger_key else statement.author
        self.edges = roster.edges
        self.seats: list[Seat] = []
        self.names: list[str] = []
        self.nameless: set[int] = set()
        self.keys: dict[int, str] = {}
        self._key_seats: dict[str, int] = {}
        self._name_seats: dict[str, int] = {}
        for seat in roster.seats:
            if seat.key is not None:
                self._require_free(seat.key, ledger_key)
            self._add(seat, opening.content)
        self.head, self.number = opening.hash, 0
        self.lock: int | None = None  # its number
        self.anchors: list[str] = []  # the hashes of the receipts after the lock
        self.closed = False
        self.cancelled = False
        self.answered: dict[int, int] = {}  # seat: the number of its first answer
        self.revealed: set[int] = set()
        self.erased: set[tuple[int, str]] = set()

    @property
    def anchor(self) -> str | None:
        """The receipt that a reveal should name."""
        return self.anchors[-1] if self.anchors else None

    def seat_of(self, name: str) -> int:
        seat = self.find(name)
        if seat is None:
            what = "voice" if self.stream else "participant"
            known = ", ".join(map(repr, self.names[:20])) or "none"
            advice = " Add them with `join` first." if self.protocol == "observed" else ""
            raise InputError(f"{self.id!r} has no {what} {name!r}. It has: {known}.{advice}")
        return seat

    def find(self, name: str) -> int | None:
        return self._name_seats.get(fold_voice(name) if self.stream else name)

    def is_moderator(self, seat: int) -> bool:
        return seat >= 0 and self.seats[seat].role == "moderator"

    def signs_as_participant(self, kind: str, seat: int | None) -> bool:
        # Nobody in an imported transcript signed anything, so the importer signs it all.
        return seat is not None and kind in BY_PARTICIPANT and not self.imported

    def require_kind(self, kind: str) -> None:
        """Refuse a kind of entry that the deliberation cannot take now, whatever its fields."""
        if self.unknown is not None or kind == UNKNOWN:
            raise InputError(f"{self.id!r} holds an entry that a later release wrote. Upgrade Unswayed to go on.")
        if kind == "open":
            state = "was cancelled" if self.cancelled else "is closed" if self.closed else "is already open"
            raise InputError(f"{self.id!r} {state}, and an id is used only once. Choose another id.")
        if self.closed and kind not in AFTER_CLOSE:
            raise InputError(f"{self.id!r} is closed, and takes no `{kind}`. Open a new deliberation.")
        if kind not in _FOR_VOICES if self.stream else kind in ("tick", "retirement"):
            raise InputError(f"`{kind}` is foreign to the protocol {self.protocol}. Leave it out.")
        if kind == "lock" and not self.blind:
            raise InputError(f"{self.id!r} has no blind round to lock. Use silent-start, or `blind_first`.")
        if kind == "lock" and self.lock is not None:
            raise InputError(f"{self.id!r} is already locked. Go on with the reveals.")

    def admit(self, record: Record, ledger_key: str) -> None:
        """Take the next entry, or raise InputError and change nothing."""
        statement = record.statement
        self.require_kind(record.kind)
        if statement.open != self.opening.hash or statement.id != self.id:
            raise InputError(f"the statement was signed for another deliberation than {self.id!r} of this ledger")
        if record.kind == "join":
            self._check_join(statement, record.content, ledger_key)
        elif max([record.seat, *(statement.of or ())]) >= len(self.seats) or statement.of == []:
            raise InputError("the statement names no seat, or one that does not exist")
        if record.kind == "attempt" and self.stream and statement.seat is not None:
            raise InputError("an attempt in a stream of voices has no `by`. Leave it out.")
        if record.kind == "reveal":
            if record.seat not in self.answered:
                raise InputError(f"{self.names[record.seat]!r} has no answer to reveal. Record the answer first.")
            if statement.anchor not in (None, *self.anchors):
                raise InputError("the reveal names a receipt that is not the lock's")
        self._check_author(statement, ledger_key)
        self.apply(record)

    def apply(self, record: Record) -> None:
        """Take an entry that was admitted before."""
        statement, kind, seat = record.statement, record.kind, record.seat
        self.head, self.number = record.hash, record.number
        if kind == UNKNOWN and self.unknown is None:
            self.unknown = record.index
        if self.unknown is not None:
            return
        if self.signs_as_participant(kind, statement.seat) and seat not in self.keys:
            self._bind(seat, statement.author)
        if kind == "answer":
            self.answered.setdefault(seat, record.number)
        elif kind == "reveal":
            self.revealed.add(seat)
        elif kind == "lock":
            self.lock = record.number
        elif kind == "close":
            self.closed = True
            self.cancelled = "cancelled" in statement.content
        elif kind == "anchor" and self.lock is not None:
            self.anchors.append(record.hash)
        elif kind == "erasure":
            self.erased.update(record.content.erased or ())
        elif kind == "join" and record.content.roster:
            self._add(record.content.roster.seats[0], record.content)
        elif kind == "join" and statement.key:
            self._bind(seat, statement.key)

    def _add(self, seat: Seat, content: Content) -> None:
        place = len(self.seats)
        name = (content.names or {}).get(place)
        if name is None:
            self.nameless.add(place)
            name = f"(erased {place + 1})"
        elif self.find(name) is not None:
            raise InputError(f"{name!r} is listed twice. Give each its own name.")
        self._name_seats[fold_voice(name) if self.stream else name] = place
        self.seats.append(seat)
        self.names.append(name)
        if seat.key is not None:
            self._bind(place, seat.key)

    def _bind(self, seat: int, key: str) -> None:
        self.keys[seat] = key
        self._key_seats[key] = seat

    def _require_free(self, key: str, ledger_key: str) -> None:
        try:
            key_bytes(key)
        except ValueError as error:
            raise InputError(f"a participant's `key` is {error}.") from None
        # One key for two seats would let one party pass as two independent ones.
        if key in self._key_seats or key in (ledger_key, self.facilitator):
            raise InputError("that key already signs for someone else here. Give each participant their own.")

    def _check_join(self, statement: Statement, content: Content, ledger_key: str) -> None:
        seat, roster, key = statement.seat or 0, content.roster, statement.key
        named = {field for field in statement.content if field.startswith("name")}
        if roster is None:
            if key is None or named or seat >= len(self.seats):
                raise InputError("a `join` adds a participant, or binds a listed one's key")
            if seat in self.keys:
                raise InputError(f"{self.names[seat]!r} already has a key here. A key is bound once.")
        else:
            if self.protocol != "observed":
                raise InputError("only an observed run takes new participants. List everyone in `open`.")
            if seat != len(self.seats) or len(roster.seats) != 1 or roster.edges or key or named != {f"name{seat}"}:
                raise InputError("a `join` adds one participant, in the next seat")
            if seat >= limits.PARTICIPANTS:
                raise InputError(f"a deliberation has at most {limits.PARTICIPANTS:,} participants. Split it.")
            for name in (content.names or {}).values():
                _require_name(name)
                if self.find(name) is not None:
                    raise InputError(f"{name!r} has already joined")
            key = roster.seats[0].key
        if key is not None:
            self._require_free(key, ledger_key)

    def _check_author(self, statement: Statement, ledger_key: str) -> None:
        kind, seat, author = statement.kind, statement.seat, statement.author
        if seat is not None and self.signs_as_participant(kind, seat):
            if seat not in self.keys:
                self._require_free(author, ledger_key)
            elif author != self.keys[seat]:
                raise InputError(f"the {kind} is not signed with the key of {self.names[seat]!r}")
        elif kind in ("erasure", "anchor"):
            if author != ledger_key:
                raise InputError(f"the {kind} is not signed with the ledger's key")
        elif kind not in ("review", "approval") and author not in (ledger_key, self.facilitator):
            raise InputError(f"the {kind} is not signed by the facilitator")


def _require_name(name: str) -> None:
    if not name.strip() or len(name) > limits.NAME_CHARS:
        raise InputError(f"a name is not blank, and has at most {limits.NAME_CHARS} characters")


def _check_opening(statement: Statement, roster: Roster, content: Content) -> None:
    protocol, seats = statement.protocol, roster.seats
    stream, structure = protocol == "parallel-voice", protocol in STRUCTURES
    if "\0" in (statement.id or ""):
        raise InputError("an id cannot hold a NUL character. Choose another.")
    if {field for field in statement.content if field.startswith("name")} != {f"name{n}" for n in range(len(seats))}:
        raise InputError("the `open` does not name each seat once")
    for name in (content.names or {}).values():
        _require_name(name)
        if stream and (not fold_voice(name) or any(mark in name for mark in "[]\r\n")):
            raise InputError(f"the voice {name!r} cannot be written in a tag. Use letters, digits and hyphens.")
    fits = {
        "last_n": (statement.last_n, structure),
        "blind_first": (statement.blind_first, structure),
        "edges": (roster.edges or None, protocol in ("graph", "custom")),
        "window": (statement.window, stream),
        "continues": (statement.continues, stream),
        "order": (statement.order, not stream),
    }
    for field, (value, allowed) in fits.items():
        if value is not None and not allowed:
            raise InputError(f"`{field}` is foreign to the protocol {protocol}. Leave it out.")
    if stream and (statement.window is None or not seats):
        raise InputError("a stream of voices needs `voices` and `window`")
    if not seats and protocol != "observed":
        raise InputError(f"the protocol {protocol} needs `participants`")
    if (statement.continues is None) != (statement.continues_head is None) or not (stream or statement.order):
        raise InputError("the `open` lacks its reveal order, or the end of the stream that it continues")
    sides = sum(seat.role is None for seat in seats)
    if protocol == "debate" and sides != 2:
        raise InputError(
            f"a debate has exactly two sides, not {sides}. Use a chain, or give the others a moderator's role."
        )
    if any(max(edge) >= len(seats) for edge in roster.edges):
        raise InputError("an edge names a seat that does not exist")
    if protocol == "graph":
        _require_acyclic(roster.edges, content.names or {})


def _require_acyclic(edges: Iterable[tuple[int, int]], names: dict[int, str]) -> None:
    sorter: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for parent, child in edges:
        sorter.add(child, parent)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        cycle = " -> ".join(names.get(seat, "?") for seat in error.args[1])
        raise InputError(f"the graph has a cycle: {cycle}. Remove an edge, or use the protocol custom.") from None
