"""A quarter's ledger, and the ways in which a pack of it can be tampered with."""

import hashlib
import json
import shutil
from pathlib import Path

from unswayed import pack_signer

QUARTER = ("--from", "2026-01-01", "--to", "2026-03-31")


def decided(ledger, id, at="2026-02-01", **options):
    panel = ledger.open(id, f"Lend in {id}?", ["ana", "bo"], protocol="observed", at=at, **options)
    for name in ("ana", "bo"):
        panel.answer(name, f"The view of {name} on {id}", prompt=f"Lend in {id}?")
    panel.close()
    return panel


def quarter(ledger):
    """Three in the quarter, of which the last repeats the first, and one after it. The key is rotated on the way."""
    decided(ledger, "loan-1", subject="Applicant 17")
    ledger.rotate_key()
    decided(ledger, "loan-2", at="2026-03-31T23:59:59", subject="Applicant 18")
    decided(ledger, "loan-3", subject="Applicant 17").review("dee", "accept", "Fine")
    decided(ledger, "april", at="2026-04-01", subject="Applicant 19")


def with_reruns(ledger):
    """Returns, by id, the run that one repeats. All but the first are in the quarter."""
    for id, subject, question, outcome in [
        ("last-year", "Jörg", "Lend?", "decline"),
        ("undecided", " jörg", "Lend now?", None),
        ("appeal", "Jörg", "Lend at last?", "approve"),
        ("sum", "Ada", "How much?", 12000),
        ("sum-unnamed", None, "how  much?", "12000.0"),
        ("sum-again", "Ada", "And now?", 12000),
        ("bare", None, "Is it fair?", "yes"),
        ("other", None, "Is itfair?", "no"),
        ("bare-again", None, "Is it fair?", "no"),
        ("named", "Bea", "Is it fair?", "maybe"),
    ]:
        at = "2025-12-01" if id == "last-year" else "2026-02-01"
        ledger.open(id, question, ["ana", "bo"], protocol="observed", at=at, subject=subject).close(outcome=outcome)
    ledger.open(
        "stream", "Lend?", protocol="parallel-voice", voices=["a", "b"], window=1, at="2026-02-01", subject="Jörg"
    )
    return {
        "undecided": "last-year",
        "appeal": "undecided",
        "sum-unnamed": "sum",
        "sum-again": "sum",
        "bare-again": "bare",
    }


def rewritten(pack, change, key=None):
    """Change the manifest, and mend its hashes. With `key`, the ledger's owner does it, and signs again."""
    manifest = json.loads((pack / "pack.json").read_text())
    change(manifest)
    files = (name for name in manifest["files"] if (pack / name).exists())
    manifest["files"] = {name: hashlib.sha256((pack / name).read_bytes()).hexdigest() for name in files}
    (pack / "pack.json").write_text(json.dumps(manifest))
    if key:
        (pack / "pack.sig").write_bytes(pack_signer(key)((pack / "pack.json").read_bytes()))


def _edit(file, change):
    file.write_bytes(change(file.read_bytes()))


def _swap(pack):
    one, other = pack / "loan-1.bundle.json", pack / "loan-2.bundle.json"
    first = one.read_bytes()
    one.write_bytes(other.read_bytes())
    other.write_bytes(first)


def _cut_review(pack):
    """What is left verifies as a bundle. Returns its head."""
    bundle = json.loads((pack / "loan-3.bundle.json").read_text())
    review = bundle["entries"].pop()
    (pack / "loan-3.bundle.json").write_text(json.dumps(bundle))
    return json.loads(review["entry"])["prev"]


def _drop(pack, key=None):
    (pack / "loan-2.bundle.json").unlink()
    rewritten(pack, lambda manifest: manifest["deliberations"].pop(1), key)


def _cut_and_sign(pack, key):
    head = _cut_review(pack)
    rewritten(pack, lambda manifest: manifest["deliberations"][2].update(head=head), key)


def _drop_from_census(pack, key):
    _drop(pack, key)
    _edit(pack / "census.jsonl", lambda data: b"".join(one for one in data.splitlines(True) if b"loan-2" not in one))


def _unsign(pack):
    (pack / "pack.sig").unlink()
    rewritten(pack, lambda manifest: manifest.update(signed=False, census=None))
    (pack / "census.jsonl").unlink()


def tampered(pack, other_bundle, key):
    """From a pack of the quarter with a census: copies, each with what `verify` says of it and its exit status."""
    ways = {
        "removed": (lambda at: (at / "loan-2.bundle.json").unlink(), "is missing", 3),
        "added": (lambda at: shutil.copy(other_bundle, at / "april.bundle.json"), "added later", 3),
        "added-renamed": (lambda at: shutil.copy(other_bundle, at / "notes.txt"), "added later", 3),
        "swapped": (_swap, "not the file that was packed", 3),
        "cut": (_cut_review, "not the file that was packed", 3),
        "report": (lambda at: _edit(at / "index.html", lambda data: data + b"ok"), "not the file that was packed", 3),
        "crlf": (lambda at: _edit(at / "pack.json", lambda data: data.replace(b"\n", b"\r\n")), "CRLF", 3),
        "manifest-edited": (_drop, "not the one that was signed", 3),
        "manifest-removed": (lambda at: (at / "pack.json").unlink(), "is missing", 3),
        "signature-removed": (lambda at: (at / "pack.sig").unlink(), "signature is missing", 3),
        "census-removed": (lambda at: (at / "census.jsonl").unlink(), "is missing", 3),
        "owner-drops": (lambda at: _drop(at, key), "leaves out 1 of the deliberations", 3),
        "owner-drops-from-census": (lambda at: _drop_from_census(at, key), "entries of the census are not", 3),
        "owner-cuts": (lambda at: _cut_and_sign(at, key), "does not end where the manifest says", 3),
        "owner-swaps": (lambda at: (_swap(at), rewritten(at, id, key)), "not the whole of 'loan-1'", 3),
        "unsigned": (lambda at: (_unsign(at), _drop(at)), "manifest is not signed", 4),
    }
    for name, (tamper, said, status) in ways.items():
        copy = Path(shutil.copytree(pack, name))
        tamper(copy)
        yield copy, said, status
