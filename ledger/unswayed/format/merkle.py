"""The Merkle tree of RFC 6962, section 2.1.

    leaf(e)    = SHA-256(0x00 || e)
    node(l, r) = SHA-256(0x01 || l || r)

Provers read stored hashes through `Nodes`: `nodes(level, k)` is the root over the leaves from k * 2**level up to
(k + 1) * 2**level. Checkers need no store, and raise ValueError.
"""

from collections.abc import Callable, Sequence
from hashlib import sha256

Nodes = Callable[[int, int], bytes]
EMPTY_ROOT = sha256().digest()


def leaf_hash(entry: bytes) -> bytes:
    return sha256(b"\x00" + entry).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Frontier:
    """The right edge of a tree: the root of one perfect subtree for each 1 bit of its size."""

    def __init__(self, size: int = 0, peaks: Sequence[bytes] = ()) -> None:
        self.size = size
        self.peaks = list(peaks)

    @classmethod
    def load(cls, nodes: Nodes, size: int, start: int = 0) -> "Frontier":
        """The edge of the `size` leaves from `start`, which must be the start of a subtree."""
        peaks = []
        for level in reversed(range(size.bit_length())):
            if size >> level & 1:
                peaks.append(nodes(level, start >> level))
                start += 1 << level
        return cls(size, peaks)

    def append(self, leaf: bytes) -> bytes:
        """Add a leaf. Returns it, followed by the root of each subtree that it completes, lowest first."""
        completed, top, bits = leaf, leaf, self.size
        while bits & 1:
            top = node_hash(self.peaks.pop(), top)
            completed += top
            bits >>= 1
        self.peaks.append(top)
        self.size += 1
        return completed

    def root(self) -> bytes:
        if not self.peaks:
            return EMPTY_ROOT
        root = self.peaks[-1]
        for peak in self.peaks[-2::-1]:
            root = node_hash(peak, root)
        return root


def subtree_root(nodes: Nodes, start: int, stop: int) -> bytes:
    return Frontier.load(nodes, stop - start, start).root()


def _middle(start: int, stop: int) -> int:
    return start + (1 << (stop - start - 1).bit_length() - 1)


def prove_inclusion(nodes: Nodes, index: int, size: int) -> list[bytes]:
    """RFC 6962, 2.1.1: the siblings on the way from a leaf to the root."""
    path, start, stop = [], 0, size
    while stop - start > 1:
        middle = _middle(start, stop)
        if index < middle:
            path.append(subtree_root(nodes, middle, stop))
            stop = middle
        else:
            path.append(subtree_root(nodes, start, middle))
            start = middle
    return path[::-1]


def prove_consistency(nodes: Nodes, old: int, size: int) -> list[bytes]:
    """RFC 6962, 2.1.2. Empty where `old` is 0 or `size`."""
    if old == 0:
        return []
    path, start, stop = [], 0, size
    while old != stop:
        middle = _middle(start, stop)
        if old <= middle:
            path.append(subtree_root(nodes, middle, stop))
            stop = middle
        else:
            path.append(subtree_root(nodes, start, middle))
            start = middle
    if start:
        path.append(subtree_root(nodes, start, stop))
    return path[::-1]


def _climb(position: int, last: int, seed: bytes, proof: Sequence[bytes]) -> tuple[bytes, bytes]:
    """Fold a path upwards (RFC 9162, 2.1.3.2). Returns the hash over the left siblings only, and over all."""
    if any(len(item) != 32 for item in (seed, *proof)):
        raise ValueError("a hash in the proof is not 32 bytes")
    left = whole = seed
    for sibling in proof:
        if last == 0:
            raise ValueError("the proof has hashes left over")
        if position & 1 or position == last:
            left, whole = node_hash(sibling, left), node_hash(sibling, whole)
            while position and not position & 1:
                position, last = position >> 1, last >> 1
        else:
            whole = node_hash(whole, sibling)
        position, last = position >> 1, last >> 1
    if last:
        raise ValueError("the proof is too short")
    return left, whole


def verify_inclusion(index: int, size: int, leaf: bytes, proof: Sequence[bytes], root: bytes) -> bytes:
    """Returns what the proof also shows: the root that the tree had when this leaf was its last."""
    if not 0 <= index < size:
        raise ValueError(f"index {index} is outside a tree of {size}")
    then, now = _climb(index, size - 1, leaf, proof)
    if now != root:
        raise ValueError("the inclusion proof does not lead to the root")
    return then


def verify_consistency(old: int, size: int, proof: Sequence[bytes], old_root: bytes, root: bytes) -> None:
    if not 0 < old <= size:
        raise ValueError(f"a tree of {size} cannot extend one of {old}")
    if old == size:
        if proof or old_root != root:
            raise ValueError("two trees of one size differ")
        return
    if not proof:
        raise ValueError("the consistency proof is empty")
    seed, *rest = proof if old & (old - 1) else [old_root, *proof]
    position, last = old - 1, size - 1
    while position & 1:
        position, last = position >> 1, last >> 1
    if _climb(position, last, seed, rest) != (old_root, root):
        raise ValueError("the consistency proof does not connect the two roots")
