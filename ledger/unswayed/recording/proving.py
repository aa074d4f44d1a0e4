"""Proofs from the stored tree. Call each inside a transaction."""

from unswayed.format import merkle
from unswayed.format.checkpoint import sign_checkpoint, write_proof
from unswayed.format.errors import InputError, IntegrityError
from unswayed.recording.state import State


def checkpoint_at(state: State, size: int) -> bytes:
    if size == state.tree.size:
        return state.latest_checkpoint()
    root = merkle.subtree_root(state.node, 0, size)
    # The stored hashes are believed only as far as they lead to the root that was checked.
    try:
        merkle.verify_consistency(size, state.tree.size, consistency(state, size), root, state.tree.root())
    except ValueError as error:
        raise IntegrityError(f"the stored tree is damaged: {error}. Run `unswayed verify`.") from None
    # Under the key of that time, a statement that is sent again after a rotation gets its first receipt.
    key = state.keys.at(size) if state.keyring.has(state.keys.at(size).key) else state.keys.current
    return sign_checkpoint(size, root, key, state.keyring.holding(key.key, "the ledger"))


def prove(state: State, index: int, size: int | None = None) -> bytes:
    """A tlog-proof file for an entry, under the current checkpoint or the one of an earlier size."""
    size = state.tree.size if size is None else size
    if not 0 <= index < size <= state.tree.size:
        raise _no_such_proof(state)
    return write_proof(index, merkle.prove_inclusion(state.node, index, size), checkpoint_at(state, size))


def consistency(state: State, old: int, size: int | None = None) -> list[bytes]:
    size = state.tree.size if size is None else size
    if not 0 <= old <= size <= state.tree.size:
        raise _no_such_proof(state)
    return merkle.prove_consistency(state.node, old, size)


def _no_such_proof(state: State) -> InputError:
    return InputError(f"the ledger has {state.tree.size} entries, so there is no such proof")
