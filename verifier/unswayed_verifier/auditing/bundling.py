"""Writing a bundle."""

from collections.abc import Iterable, Sequence

import msgspec

from unswayed.format import merkle
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.content import SALT_BYTES
from unswayed.format.encoding import b64, unb64
from unswayed.format.errors import InputError, damaged
from unswayed.format.record import Record
from unswayed_verifier.auditing.reruns import Carried
from unswayed_verifier.core.bundle import MAX_BYTES, VERSION, BundleFile, Earlier, Item, Opening
from unswayed_verifier.core.verified import VerifiedLog


def write_bundle(
    log: VerifiedLog,
    records: Sequence[Record],
    previous: Sequence[Record],
    sizes: Iterable[int],
    carried: Carried | None = None,
) -> bytes:
    """Whatever content the records lack is declared withheld. `sizes` are of earlier checkpoints to connect to."""
    evidence, last = log.evidence, records[-1]
    receipts = (record for record in log.own if record.kind == "anchor" and record.index > last.index)
    covering = next((record for record in receipts if _anchored(record) > last.index), None)
    own = [record for record in log.own if record.kind == "rotation" or record is covering]
    repeated = carried.records if carried else []
    earlier = {*sizes, *(_anchored(record) for record in (*own, *records, *repeated))} - {0}
    consistency = {
        size: (b64(evidence.root_at(size) or b""), list(map(b64, evidence.consistency(size))))
        for size in sorted(earlier)
    }
    bundle = BundleFile(
        unswayed_bundle=VERSION if carried else 1,
        id=last.statement.id or "",
        vkey=evidence.vkey,
        checkpoint=log.checkpoint.data.decode(),
        entries=[_item(log, record) for record in records],
        previous=[_item(log, record) for record in previous],
        ledger=[_item(log, record) for record in own],
        consistency=consistency,
    )
    if carried:
        id = repeated[0].statement.id or ""
        bundle.earlier = Earlier(id, [_item(log, record) for record in repeated], carried.copies)
    data = msgspec.json.format(msgspec.json.encode(bundle), indent=1) + b"\n"
    if len(data) > MAX_BYTES:
        raise InputError(f"the bundle would be over the limit of {MAX_BYTES >> 20} MiB. Use `unswayed export`.")
    return data


def _item(log: VerifiedLog, record: Record) -> Item:
    path, checkpoint = log.evidence.inclusion(record.index), log.checkpoint
    try:
        merkle.verify_inclusion(record.index, checkpoint.size, unb64(record.hash), path, checkpoint.root)
    except ValueError as error:
        raise damaged(record.index, str(error)) from None
    content = {
        field: Opening(b64(opening[:SALT_BYTES]), opening[SALT_BYTES:].decode())
        for field, opening in record.openings.items()
    }
    withheld = sorted(record.statement.content.keys() - content.keys())
    return Item(record.index, record.data.decode(), list(map(b64, path)), content, withheld)


def _anchored(record: Record) -> int:
    receipt = record.content.receipt
    return Checkpoint.parse(receipt.checkpoint.encode()).size if receipt else 0
