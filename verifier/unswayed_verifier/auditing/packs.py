"""Verifying an audit pack: the steps of "A pack" in docs/format.md, under the same numbers."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Generic, Literal, NamedTuple, TypeVar

from msgspec import Struct

from unswayed.common.progress import Progress
from unswayed.common.times import from_micros, iso
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.encoding import b64
from unswayed.format.errors import InputError, IntegrityError
from unswayed.format.record import Record
from unswayed.store.reading import Reruns
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.core import checkpoints, steps
from unswayed_verifier.core.bundle import Bundle
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.batches import verify_one
from unswayed_verifier.examining.judging import earlier_of
from unswayed_verifier.examining.workers import in_order
from unswayed_verifier.sources import pack
from unswayed_verifier.sources.census import Census, verify_census
from unswayed_verifier.sources.manifest import Choice, Listed, Manifest, VerifiedManifest

T = TypeVar("T")
Keep = Callable[[VerifiedLog, VerifiedDeliberation], T]
Completeness = Literal["proved", "owners-word", "unproven"]
_BATCH_BYTES = 2**20
_WHOSE = "the checkpoint that you gave"


class PackResult(Struct):
    """Whether the pack holds all that its `filter` chooses at the checkpoint. `message` says why, in words.

    `reruns` has, by id, the earlier deliberation that one repeats. `erasures` are the ids in which something was
    erased. `too_large` belong in the pack, but have no bundle. `not_covered` are files that are no part of it.
    """

    complete: Completeness
    message: str
    filter: Choice | None
    reruns: dict[str, str] = {}
    erasures: list[str] = []
    too_large: list[str] = []
    not_covered: list[str] = []


class VerifiedPack(NamedTuple, Generic[T]):
    size: int
    verifier_key: str
    kept: dict[str, T]  # by id
    may_match: list[str]
    result: PackResult


class _Read(NamedTuple):
    """A bundle on its way to a worker. `listed` is what the manifest says of it."""

    file: str
    data: bytes
    listed: Listed | None


class _Checked(NamedTuple, Generic[T]):
    kept: T
    id: str
    size: int
    verifier_key: str
    is_erased: bool
    repeats: str | None


def verify_pack(
    folder: Path, trust: Trust, earlier: Checkpoint | None, keep: Keep[T], progress: Progress | None
) -> VerifiedPack[T]:
    """`keep` is run in a worker on each deliberation. `earlier` is a checkpoint that the log must extend."""
    # 1. The checkpoint and the manifest are signed by the ledger's key.
    verified = pack.read_manifest(folder, trust)
    if verified is None:
        return _without_manifest(folder, trust, earlier, keep, progress)
    manifest = verified.manifest

    # 2. Each file is there, with its hash, and there is no other bundle. A bundle is hashed as it is read, in step 4.
    bundles = {listed.bundle: listed for listed in manifest.deliberations if listed.bundle is not None}
    for name, digest in manifest.files.items():
        if name not in bundles:
            pack.require_unaltered(folder / name, digest)
    own = {*manifest.files, pack.MANIFEST, pack.SIGNATURE, *filter(None, [manifest.census])}
    for name in pack.bundles_in(folder, but=own):
        raise IntegrityError(f"{folder / name} is a bundle that the manifest does not list, so it was added later.")

    # 3. The census has the checkpoint's root, and the manifest lists what the filter chooses in it.
    census = None
    if manifest.census is not None:
        lines = pack.census_lines(folder / manifest.census)
        census = verify_census(lines, verified.checkpoint, None if earlier is None else earlier.size)
    complete, message = _completeness(manifest, census)
    if earlier is not None:
        _require_extension(verified, census, earlier)

    # 4. Each bundle verifies, under the manifest's checkpoint, and ends with the head that the manifest gives.
    read = (
        _Read(str(folder / name), pack.read_bundle(folder / name, manifest.files[name]), listed)
        for name, listed in bundles.items()
    )
    checked = _check_each(read, len(bundles), manifest, trust, keep, progress)
    result = _result(complete, message, manifest.filter, checked)
    result.too_large = [listed.id for listed in manifest.deliberations if listed.bundle is None]
    result.not_covered = sorted(file.name for file in folder.iterdir() if file.name not in own)
    kept = {one.id: one.kept for one in checked}
    return VerifiedPack(verified.checkpoint.size, str(verified.keys.current), kept, manifest.may_match, result)


def _without_manifest(
    folder: Path, trust: Trust, earlier: Checkpoint | None, keep: Keep[T], progress: Progress | None
) -> VerifiedPack[T]:
    if earlier is not None:
        raise InputError(f"{folder} has no manifest, so it cannot show that it extends {_WHOSE}. Ask for a new pack.")
    names = pack.bundles_in(folder)
    if not names:
        raise InputError(f"{folder} holds no bundle and no manifest. Name a pack, a ledger or an export.")
    read = (_Read(str(folder / name), pack.read_bundle(folder / name, None), None) for name in names)
    checked = _check_each(read, len(names), None, trust, keep, progress)
    if len({one.verifier_key.partition("+")[0] for one in checked}) > 1:
        raise InputError(f"the bundles in {folder} are from several ledgers, so they are no pack. Verify each alone.")
    latest = max(checked, key=lambda one: one.size)
    message = (
        f"it has no manifest, so a bundle may have been removed. Ask the ledger's owner for one with {pack.MANIFEST}"
    )
    result = _result("unproven", message, None, checked)
    return VerifiedPack(latest.size, latest.verifier_key, {one.id: one.kept for one in checked}, [], result)


def _result(complete: Completeness, message: str, choice: Choice | None, checked: list[_Checked[T]]) -> PackResult:
    reruns = {one.id: one.repeats for one in checked if one.repeats is not None}
    return PackResult(complete, message, choice, reruns, [one.id for one in checked if one.is_erased])


def choice_of(only: Filter) -> Choice:
    start, end = only._period
    return Choice(
        ids=list(only.ids),
        id_patterns=list(only.id_patterns),
        subjects=list(only.subjects),
        labels=dict(only.labels),
        start=None if only.start is None else start,
        end=None if only.end is None else end,
    )


def filter_of(choice: Choice) -> Filter:
    """A whole day is given as its date."""
    start = None if choice.start is None else iso(from_micros(choice.start)).removesuffix("T00:00:00Z")
    end = None if choice.end is None else iso(from_micros(choice.end)).removesuffix("T23:59:59.999999Z")
    return Filter(choice.ids, choice.labels, start, end, choice.subjects, choice.id_patterns)


def _completeness(manifest: Manifest, census: Census | None) -> tuple[Completeness, str]:
    unaccounted = 0 if census is None else _unaccounted(manifest, census)
    if not manifest.signed:
        return "unproven", (
            "its manifest is not signed, so anyone could have removed a bundle. Ask the ledger's owner to make the "
            "pack from the ledger, where its key is"
        )
    if manifest.may_match:
        return "unproven", "its filter could not read some labels or subjects. Ask for a pack by dates or ids"
    if any(listed.bundle is None for listed in manifest.deliberations):
        return "unproven", "the manifest names deliberations that the pack does not hold. Ask for an export"
    if census is None:
        proof = "" if _turns_on_content(manifest.filter) else ". A pack that is made with --census would prove it"
        return "owners-word", f"the ledger's owner signed that the filter chooses these and no others{proof}"
    if unaccounted:
        return "owners-word", (
            f"the census has {unaccounted:,} more with such ids and dates. It holds no labels or subjects, so only "
            "the ledger's owner says that those do not match"
        )
    return "proved", "the census of the whole log has no other deliberation that the filter chooses"


def _turns_on_content(choice: Choice) -> bool:
    return bool(choice.labels or choice.subjects)


def _unaccounted(manifest: Manifest, census: Census) -> int:
    """How many the filter's ids and dates choose, though the manifest does not list them."""
    choice, heads = manifest.filter, {listed.id: listed.head for listed in manifest.deliberations}
    for id, head in heads.items():
        if id not in census.deliberations or b64(census.deliberations[id].head) != head:
            raise IntegrityError(f"in the census, {id!r} does not end where the manifest says. The pack has cut it.")
    by_id = Filter(choice.ids, id_patterns=choice.id_patterns)
    others = [
        (id, counted.opened)
        for id, counted in census.deliberations.items()
        if id not in heads and by_id.takes_id(id) and _is_in_period(choice, counted.opened)
    ]
    if others and not _turns_on_content(choice):
        id, opened = others[0]
        raise IntegrityError(
            f"the pack leaves out {len(others):,} of the deliberations that its filter chooses in its own census, "
            f"first {id!r}, opened on {from_micros(opened):%Y-%m-%d}. Ask the ledger's owner why."
        )
    return len(others)


def _is_in_period(choice: Choice, opened: int) -> bool:
    return (choice.start is None or choice.start <= opened) and (choice.end is None or opened <= choice.end)


def _require_extension(verified: VerifiedManifest, census: Census | None, earlier: Checkpoint) -> None:
    ours = verified.checkpoint
    checkpoints.require_same_signer(earlier, verified.keys, _WHOSE)
    if earlier.size != ours.size and (census is None or earlier.size > ours.size):
        advice = "a newer pack" if earlier.size > ours.size else "a pack that is made with --census"
        raise InputError(
            f"the pack, at size {ours.size}, cannot show that it extends {_WHOSE}, at size {earlier.size}. "
            f"Ask for {advice}."
        )
    checkpoints.require_prefix(earlier, ours, ours.root if census is None else census.earlier_root, _WHOSE)


def _check_each(
    bundles: Iterable[_Read],
    total: int,
    manifest: Manifest | None,
    trust: Trust,
    keep: Keep[T],
    progress: Progress | None,
) -> list[_Checked[T]]:
    def check(read: _Read) -> tuple[_Checked[T], Record]:
        try:
            log = steps.verify(Bundle(read.file, read.data), trust)
            (wanted,) = log.wanted()
            if manifest is not None and read.listed is not None:
                found = (wanted.id, wanted.head, log.evidence.vkey, log.checkpoint.data.decode())
                if found != (read.listed.id, read.listed.head, manifest.vkey, manifest.checkpoint):
                    raise IntegrityError(f"it is not the whole of {read.listed.id!r} at the pack's checkpoint.")
            verified = verify_one(log, wanted)
        except IntegrityError as error:
            raise IntegrityError(f"{read.file}: {error}", error.entry) from None
        earlier = earlier_of(verified)
        checked = _Checked(
            kept=keep(log, verified),
            id=wanted.id,
            size=log.checkpoint.size,
            verifier_key=str(log.keys.current),
            is_erased=any(record.kind == "erasure" for record in verified.records),
            repeats=earlier.view.chain.id if earlier and earlier.same else None,
        )
        return checked, verified.records[0]

    checked: list[_Checked[T]] = []
    within = Reruns()
    for some in in_order(lambda batch: list(map(check, batch)), _batches(bundles)):
        for one, opening in some:
            checked.append(one)
            within.take(one.id, opening.index, opening.data, opening.openings)
        if progress:
            progress(len(checked), total)
    # A bundle names its earlier run, also one outside the pack, unless they share only the question.
    return [one._replace(repeats=one.repeats or within.earlier(one.id, lambda id: ())) for one in checked]


def _batches(bundles: Iterable[_Read]) -> Iterator[list[_Read]]:
    batch: list[_Read] = []
    size = 0
    for read in bundles:
        batch.append(read)
        size += len(read.data)
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
