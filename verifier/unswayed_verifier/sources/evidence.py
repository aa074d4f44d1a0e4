"""Evidence: a signed tree, and a way to get each deliberation's entries out of it."""

import abc
import functools
from collections.abc import Sequence
from dataclasses import dataclass

from unswayed.format import merkle
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.encoding import b64
from unswayed.format.errors import InputError, IntegrityError, damaged
from unswayed.format.record import Record, Stored
from unswayed.format.rotation import KeyHistory
from unswayed.store.reading import Head, Reader
from unswayed_verifier.core.entries import check_own


class RollbackError(IntegrityError):
    """The log is shorter than a checkpoint that its key signed."""


@dataclass
class Run:
    """What the tree holds of one deliberation from some index on."""

    first: int  # the index and the number of the first of those entries
    number: int
    count: int = 0
    last: int = 0  # the index and the leaf hash of the last
    head: bytes = b""
    erases: bool = False


class Evidence(abc.ABC):
    """Nothing is verified until `sweep` has returned. It sets `keys` and `own`."""

    kind: str
    may_withhold = False
    excerpt = False  # it does not show that nothing follows a deliberation's last entry
    grows = False  # what was verified of it stays, so a reader can go on from there
    keys: KeyHistory
    own: list[Record]  # the statements about the ledger itself

    def __init__(self, name: str, head: Head) -> None:
        self.name, self.head = name, head
        self._keys_checked = False
        try:
            self.checkpoint = Checkpoint.parse(head.checkpoint)
            self.keys = KeyHistory(head.vkey)
        except ValueError as error:
            raise IntegrityError(f"the key or the checkpoint of {name} is damaged: {error}.") from None

    @abc.abstractmethod
    def sweep(self, since: Checkpoint | None = None) -> dict[str, Run]:
        """Check that the entries after a checkpoint that was verified before, or all, are those of the signed tree."""

    @abc.abstractmethod
    def chain(self, id: str) -> list[Stored]: ...

    @abc.abstractmethod
    def root_at(self, size: int) -> bytes | None:
        """The root that the signed tree had at an earlier size; None if the evidence cannot tell."""

    @abc.abstractmethod
    def inclusion(self, index: int) -> list[bytes]: ...

    @abc.abstractmethod
    def consistency(self, size: int) -> list[bytes]: ...

    def opened(self, id: str) -> int | None:
        """Where the evidence says that a deliberation's first entry is."""
        return next((stored.entry for stored in self.chain(id)), None)

    def stamp(self) -> str | None:
        """A value that changes whenever the evidence's bytes do, where there is one."""
        return None

    def require_verified(self, earlier: Checkpoint) -> None:
        """Require that the log still extends a checkpoint that this reader verified before."""
        self._check_keys(self.chain(""))
        self.require_extension(earlier, "the checkpoint that you verified before")

    def _check_keys(self, own: Sequence[Stored]) -> None:
        if self._keys_checked:
            return
        self.keys = KeyHistory(self.head.vkey)
        self.own = check_own(own, self.keys, whole=not self.excerpt)
        try:
            self.checkpoint.verify(self.keys.current)
        except ValueError as error:
            raise IntegrityError(f"the checkpoint of {self.name} does not hold: {error}.") from None
        self._keys_checked = True

    def require_extension(self, earlier: Checkpoint, whose: str) -> None:
        """Require that this log extends a checkpoint. If it does not, the error carries both as evidence."""
        ours = self.checkpoint
        signers = [key for key in self.keys.keys if earlier.note.names(key)]
        try:
            earlier.verify(signers[0] if signers else self.keys.current)
        except ValueError as error:
            raise IntegrityError(
                f"{whose} was not signed by a key that this ledger had by then: {error}. It is another ledger's, or "
                "from after a rotation that this evidence is too old to show."
            ) from None
        root = self.root_at(earlier.size) if earlier.size <= ours.size else None
        if root == earlier.root:
            return
        if root is None and self.excerpt:
            raise InputError(
                f"the bundle, at size {ours.size}, cannot show that it extends {whose}, at size {earlier.size}. "
                "Ask for one that was made with `unswayed prove --extends` and that checkpoint."
            )
        what = (
            f"rollback: {whose} has {earlier.size} entries, but the log has only {ours.size}."
            if root is None
            else f"fork: the log's first {earlier.size} entries have the root {b64(root)}, not that of {whose}."
        )
        raise (IntegrityError if root else RollbackError)(
            f"{what} The ledger's key signed both of these checkpoints. Keep them as evidence.\n\n"
            f"{earlier.data.decode()}\n{ours.data.decode()}"
        )


class LedgerEvidence(Evidence):
    kind = "ledger"
    grows = True

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader.database.name, reader.head())
        self._reader = reader

    @property
    def reader(self) -> Reader:
        return self._reader

    @functools.cached_property
    def _nodes(self) -> merkle.Nodes:
        return functools.lru_cache(4096)(self.reader.node)

    def inclusion(self, index: int) -> list[bytes]:
        return merkle.prove_inclusion(self._nodes, index, self.checkpoint.size)

    def consistency(self, size: int) -> list[bytes]:
        return merkle.prove_consistency(self._nodes, size, self.checkpoint.size)

    def opened(self, id: str) -> int | None:
        return next((stored.entry for stored in self.reader.chain(id, 0, 1)), None)

    def chain(self, id: str) -> list[Stored]:
        return self.reader.chain(id)

    def stamp(self) -> str | None:
        return self.reader.database.stamp()

    def root_at(self, size: int) -> bytes | None:
        root, ours = merkle.subtree_root(self._nodes, 0, size), self.checkpoint
        try:
            if size:
                merkle.verify_consistency(size, ours.size, self.consistency(size), root, ours.root)
        except ValueError as error:
            raise IntegrityError(
                f"the stored tree of {self.name} is damaged: {error}. Run `unswayed verify`."
            ) from None
        return root

    def sweep(self, since: Checkpoint | None = None) -> dict[str, Run]:
        size = self.checkpoint.size
        low, high = self.reader.extent()
        if low < 0 or high > size:
            raise damaged(
                low if low < 0 else high - 1, f"it is outside the signed checkpoint, which covers {size} entries"
            )
        tree = merkle.Frontier()
        if since is not None:
            self.require_verified(since)
            tree = merkle.Frontier.load(self._nodes, since.size)
        runs = self._runs(tree)
        own = runs.pop("", None)
        if tree.root() != self.checkpoint.root:
            self._find_culprit(runs)
            raise IntegrityError(
                f"the {size} entries of {self.name} do not have the root that the checkpoint signs, so one of them, "
                "or the checkpoint, was replaced. Compare the ledger with a backup."
            )
        if since is None:
            self._check_keys(self.chain(""))
        if own is not None and (not self.own or self.own[-1].hash != b64(own.head)):
            raise damaged(own.first, "the store's index does not lead to it")
        return runs

    def _runs(self, tree: merkle.Frontier) -> dict[str, Run]:
        runs: dict[str, Run] = {}
        for index, id, number, kind, data, nodes in self.reader.rows(tree.size, self.checkpoint.size):
            if index != tree.size:
                break
            if not (type(data) is bytes and type(id) is str and type(kind) is str and type(number) is int):
                raise damaged(index, "its row is malformed")
            leaf = merkle.leaf_hash(data)
            if tree.append(leaf) != nodes:
                raise damaged(index, "it does not match the hashes of the tree, so it was altered, moved or replaced")
            run = runs.get(id)
            if run is None:
                run = runs[id] = Run(index, number)
            if number != run.number + run.count or b'"number":%d,' % number not in data:
                raise damaged(index, "it is filed out of place in its deliberation, or one before it is")
            if b'"kind":"%s"' % kind.encode() not in data:
                raise damaged(index, "it is filed under another kind than it has")
            run.count += 1
            run.last, run.head = index, leaf
            run.erases |= kind == "erasure"
        if tree.size < self.checkpoint.size:
            raise damaged(
                tree.size, f"it is missing, though the signed checkpoint covers {self.checkpoint.size} entries"
            )
        return runs

    def _find_culprit(self, runs: dict[str, Run]) -> None:
        """The root is wrong. If an entry fails its own checks, raise that, since it names the entry."""
        from unswayed_verifier.core.integrity import check_chain

        try:
            keys = KeyHistory(self.head.vkey)
            check_own(self.chain(""), keys, whole=True)
            for id in runs:
                check_chain(id, self.chain(id), keys, may_withhold=self.may_withhold)
        except InputError:
            return
