"""What `verify` says of an audit pack as a whole."""

from collections.abc import Iterator, Sequence

from unswayed.common.printable import one_line
from unswayed_verifier import PackResult
from unswayed_verifier.auditing.packs import filter_of
from unswayed_verifier.reports.recheck import filter_words

_SAID = {"proved": "proved", "owners-word": "on the owner's word", "unproven": "UNPROVEN"}
_NAMED = 20


def pack_lines(pack: PackResult) -> Iterator[str]:
    if pack.filter is not None:
        yield f"The pack's filter: {filter_words(filter_of(pack.filter)) or 'none, so it is of the whole ledger'}"
    yield f"Completeness: {_SAID[pack.complete]}: {pack.message}."
    if pack.too_large:
        yield f"Left out, as too large for a bundle: {_listed(pack.too_large)}."
    yield f"Reruns: {_listed([f'{id} repeats {earlier}' for id, earlier in pack.reruns.items()])}."
    yield f"Erasures: {_listed(pack.erasures)}."
    if pack.not_covered:
        yield f"In the folder, but no part of the pack, and not checked: {_listed(pack.not_covered)}."


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _NAMED:,} more, which --json lists" if len(items) > _NAMED else ""
    return ", ".join(map(one_line, items[:_NAMED])) + more if items else "none"
