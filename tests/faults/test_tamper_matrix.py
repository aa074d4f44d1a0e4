"""Each field of each kind of entry is flipped, dropped, duplicated, swapped, or spliced in from another ledger."""

import base64
import copy
import json
import marshal
import shutil
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from anchoring import Witness
from histories import every_kind, opened
from unswayed import Anchors, IntegrityError, Ledger
from unswayed.format import shapes, statement
from unswayed.format.content import pack, unpack
from unswayed.format.merkle import Frontier, leaf_hash
from unswayed_verifier import export, prove, verify

HOWS = ("flip", "drop", "duplicate", "swap", "splice")


def rows_of(folder):
    with opened(folder) as database:
        sql = "SELECT idx, e.data, c.data FROM entries e LEFT JOIN contents c USING (idx) ORDER BY idx"
        return {
            index: {"entry": json.loads(data), "content": unpack(packed)}
            for index, data, packed in database.execute(sql)
        }


def encode(entry):
    # A duplicated key is held under a stand-in name, since a dict cannot hold it twice.
    return json.dumps(entry, sort_keys=True, separators=(",", ":")).replace("\\u0000", "").encode()


def paths(value, path=()):
    for key, inner in value.items():
        yield (*path, key)
        if isinstance(inner, dict):
            yield from paths(inner, (*path, key))


def holder(row, path):
    for key in path[:-1]:
        row = row.get(key, {})
    return row


def flipped(value):
    if isinstance(value, dict):
        return {
            **value,
            "x": b"x" * 33 if any(isinstance(inner, bytes) for inner in value.values()) or not value else 1,
        }
    if isinstance(value, bytes):
        return value[:-1] + bytes([value[-1] ^ 1])
    if isinstance(value, str):
        return value[:-3] + ("B" if value[-3:-2] == "A" else "A") + value[-2:]
    return [*value, 0] if isinstance(value, list) else value ^ 1


def tampered(rows, foreign, index, path, how):
    """The rows after one change, or None where it would change nothing."""
    changed = marshal.loads(marshal.dumps(rows))  # a deep copy
    place, key = holder(changed[index], path), path[-1]
    if len(path) == 1 and how in ("drop", "duplicate") and key == "entry":
        changed.update({index + 1: copy.deepcopy(rows[index])}) if how == "duplicate" else changed.pop(index)
    elif how == "flip":
        place[key] = flipped(place[key])
    elif how == "drop":
        place.update({key: {}}) if len(path) == 1 else place.pop(key)
    elif how == "duplicate" and len(path) > 1:
        place[key + ("\0" if path[0] == "entry" else "2")] = place[key]
    elif how == "swap":
        for other in (holder(row, path) for row in changed.values()):
            if other.get(key, place[key]) != place[key]:
                place[key], other[key] = other[key], place[key]
                break
    elif how == "splice":
        place[key] = holder(foreign[index], path)[key]
    return None if changed == rows else changed


def as_store(rows):
    """A careful forger also puts the stored tree right."""
    shutil.rmtree("doctored", ignore_errors=True)
    tree = Frontier()
    with opened(shutil.copytree("ledger", "doctored")) as database:
        database.execute("DELETE FROM contents")
        for (index,) in database.execute("SELECT idx FROM entries ORDER BY idx").fetchall():
            if index not in rows:
                database.execute("DELETE FROM entries WHERE idx = ?", (index,))
                continue
            data = encode(rows[index]["entry"])
            database.execute(
                "UPDATE entries SET data = ?, nodes = ? WHERE idx = ?", (data, tree.append(leaf_hash(data)), index)
            )
            if packed := pack(rows[index]["content"]):
                database.execute("INSERT INTO contents VALUES (?, ?)", (index, packed))
    return "doctored"


def as_export(rows):
    shutil.rmtree("doctored", ignore_errors=True)
    for file in Path(shutil.copytree("export", "doctored")).glob("log/*"):
        table = pq.read_table(file)
        kept = [
            row | {"data": encode(rows[row["entry"]]["entry"]), "content": pack(rows[row["entry"]]["content"])}
            for row in table.to_pylist()
            if row["entry"] in rows
        ]
        pq.write_table(pa.Table.from_pylist(kept, table.schema), file)
    return "doctored"


def as_bundle(rows, bundle):
    def opening(data):
        return {"salt": base64.b64encode(data[:32]).decode(), "value": data[32:].decode(errors="replace")}

    def items(listed):
        return [
            item
            | {
                "entry": encode(row["entry"]).decode(),
                "content": {k: opening(v) for k, v in row["content"].items() if k not in item.get("withheld", ())},
            }
            for item in listed
            if (row := rows.get(item["index"]))
        ]

    Path("doctored.json").write_text(
        json.dumps(bundle | {part: items(bundle[part]) for part in ("entries", "previous", "ledger")})
    )
    return "doctored.json"


def outcome(where, honest, may_show_less):
    try:
        found = verify(where).deliberations
    except IntegrityError:
        return "exit 3"
    if found == honest:
        return "no change"
    assert may_show_less
    for before, after in zip(honest, found, strict=True):
        assert all(verdict in (before.gates[gate], "unproven") for gate, verdict in after.gates.items())
    return "shows less"


@pytest.mark.parametrize("form", ["store", "bundle", "export"])
def test_tampering_is_caught_or_changes_nothing(home, share, form):
    for folder in ("ledger", "foreign"):
        with Witness().serving() as witness, Ledger.init(home / folder) as ledger:
            every_kind(ledger, Anchors(witnesses={str(witness.key): witness.url}))
    rows, foreign = rows_of("ledger"), rows_of("foreign")
    signed = {index: row["entry"]["statement"] for index, row in rows.items()}
    kinds = {(one["kind"], "id" in one): index for index, one in reversed(signed.items())}
    assert len(kinds) == sum(
        version == statement.VERSION for version, _ in (*shapes.IN_A_DELIBERATION, *shapes.ABOUT_THE_LEDGER)
    )
    sealed = max(index for index, one in signed.items() if one.get("id") == "open")
    export("export", with_sealed=True)
    bundles = {id: json.loads(prove(id)) for id in {one.get("id", "full") for one in signed.values()}}

    def write(rows, index):
        if form == "bundle":
            return as_bundle(rows, bundles[signed[index].get("id", "full")])
        return as_store(rows) if form == "store" else as_export(rows)

    honest = {index: verify(write(rows, index)).deliberations for index in (*kinds.values(), sealed)}
    cells = [(index, path, how) for index in sorted(honest) for path in paths(rows[index]) for how in HOWS]
    outcomes = Counter()
    for index, path, how in share(cells, 60 if form == "export" else 250):
        if changed := tampered(rows, foreign, index, path, how):
            cut_tail = form == "bundle" and (path, how) == (("entry",), "drop")
            less = cut_tail or (index == sealed and path[0] == "content" and how == "drop")
            try:
                outcomes[outcome(write(changed, index), honest[index], less)] += 1
            except AssertionError as error:
                raise AssertionError(f"{how} {path} of entry {index}") from error
    assert outcomes["exit 3"] > 0.8 * outcomes.total()
    print(f"{form}: {dict(outcomes)}")


def test_every_other_cell_of_the_store_is_checked_too(ledger, home):
    every_kind(ledger)
    ledger.close()
    changes = [
        *(f"UPDATE entries SET {change} WHERE idx = {index}" for index in (0, 9, 21, 33) for change in (
            "deliberation = 'other'", "deliberation = '', number = 77", "number = number + 50",
            "kind = 'ask'", "nodes = x'00'", "data = 7", "data = CAST(data AS TEXT)", "idx = -1", "idx = 9999",
        )),
        "UPDATE contents SET data = 'text' WHERE idx = 0",
        "INSERT INTO contents VALUES (9999, x'80')",
        "INSERT INTO entries SELECT 9999, 'extra', 0, kind, data, nodes FROM entries WHERE idx = 0",
        "INSERT INTO head SELECT * FROM head",
        "DELETE FROM head",
        "UPDATE head SET vkey = replace(vkey, 'example', 'exemple')",
        "UPDATE head SET checkpoint = CAST(replace(CAST(checkpoint AS TEXT), 'example', 'exemple') AS BLOB)",
        "DROP TABLE contents",
    ]  # fmt: skip
    for change in changes:
        shutil.rmtree("doctored", ignore_errors=True)
        with opened(shutil.copytree("ledger", "doctored")) as database:
            database.execute(change)
        assert outcome("doctored", None, False) == "exit 3", change
