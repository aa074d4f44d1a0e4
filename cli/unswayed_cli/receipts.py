"""Checking a participant's receipts, for `verify`."""

import msgspec

from unswayed.common.printable import one_line
from unswayed_cli.terminal import UNPROVEN, remark, say
from unswayed_verifier.core.receipts import UnknownSignerError, VerifiedReceipt, verify_receipts
from unswayed_verifier.core.trust import Trust


def check_receipts(name: str, data: bytes, trust: Trust, *, as_json: bool, require: tuple[str, ...]) -> int:
    """Print the result, and return the exit status."""
    try:
        verified = verify_receipts(name, data, trust)
    except UnknownSignerError as error:
        remark(str(error))
        return UNPROVEN
    receipts = verified.receipts
    granted = ["ledger-key"] if trust.ledger_keys else []
    if verified.key in trust._participant_keys(verified.name or ""):
        granted.append("participant-keys")
    if as_json:
        result = {"integrity": "pass", "deliberations": [], "key": verified.key, "trust": granted}
        say(msgspec.json.encode(result | {"receipts": list(map(_facts, receipts))}).decode())
    else:
        for one in map(_facts, receipts):
            say("RECEIPT   {id}  the {kind} is entry {entry} of a signed log of {size} entries".format_map(one))
        checked = f"Signed with {verified.key}." if receipts else "The file holds no receipt, so nothing was checked."
        say(f"Integrity: pass. {checked} A receipt shows that the log took a statement; a verdict needs the bundle.")
        if receipts and not trust.ledger_keys:
            remark(f"Signed by {receipts[-1].signer}\nPass that as --key only if the ledger's owner gave it to you.")
    lacking = [kind for kind in require if kind not in granted]
    if lacking:
        remark(f"These receipts do not show: {', '.join(lacking)}.")
    return UNPROVEN if lacking or not receipts else 0


def _facts(receipt: VerifiedReceipt) -> dict[str, str | int]:
    record = receipt.record
    id = one_line(record.statement.id or "")
    return {"id": id, "kind": record.kind, "entry": record.index, "size": receipt.checkpoint.size}
