"""What a verdict rests on, what it leaves open, and how to check it again."""

from collections import Counter

from unswayed_verifier.auditing.accounts import Account, Source
from unswayed_verifier.reports.document import Badge, Block, Bullets, Command, Fact, Facts, Note, Section
from unswayed_verifier.reports.recheck import Recheck
from unswayed_verifier.reports.wording import count, does_not_prove, when

# For each kind of trust: its name, what it means when granted, and when the reader supplied nothing for it.
_TRUST = {
    "ledger-key": (
        "Ledger key",
        "Signed by the key that was supplied for this check.",
        "No key was supplied. A key found in the evidence proves nothing: anyone can make one.",
    ),
    "participant-keys": (
        "Participant keys",
        "Each answer is signed by the key that was supplied for its author.",
        "None were supplied, so nothing shows who held the keys that signed the answers.",
    ),
    "timestamped": (
        "Timestamped",
        "An outside authority stamped the lock before any reveal.",
        "No authority was supplied, so none vouches for the times.",
    ),
    "witnessed": (
        "Witnessed",
        "Outside witnesses cosigned the lock before any reveal.",
        "No witness was supplied, so none vouches that the ledger's owner did not rewrite it.",
    ),
}
_CAPTURE = {
    "live": "It was recorded step by step, not read from a file afterwards.",
    "import": "It was read from a file afterwards. That shows that nothing has changed since, not what happened.",
    "unknown": "This release cannot read how it was recorded.",
}


def trust_fact(kind: str, granted: bool, refusal: str | None = None) -> Fact:
    name, meaning, unasked = _TRUST[kind]
    if granted:
        return Fact(name, meaning, Badge("granted", "pass"))
    if refusal:
        return Fact(name, f"Checked, but {refusal}.", Badge("not granted", "unproven"))
    return Fact(name, unasked, Badge("not checked"))


def rests_on(account: Account) -> Section:
    judgement = account.judgement
    entries = count(account.tables.deliberations[0].entries, "entry", "entries")
    intact = f"Each step is a signed entry. This has {entries}, unaltered and without a gap."
    capture = Badge(judgement.capture, "pass" if judgement.capture == "live" else "unproven")
    if judgement.protocol == "unknown":
        capture = Badge("unknown", "unproven")
    facts = [Fact("Integrity", intact, Badge("intact", "pass")), Fact("Capture", _CAPTURE[capture.word], capture)]
    facts += [trust_fact(kind, kind in judgement.trust, judgement.untrusted.get(kind)) for kind in _TRUST]
    missing = Counter(why for fields in account.missing.values() for why in fields.values())
    for why in ("erased", "withheld"):
        if missing[why]:
            text = f"{count(missing[why], 'piece')} of content. What rested on that cannot pass."
            facts.append(Fact("Missing content", text, Badge(why, "unproven")))
    dated = [anchor for anchor in account.anchor_receipts if anchor.timestamped or anchor.witnessed]
    receipts = [
        Note(f"The log's first {anchor.size:,} entries were {kind} at {when(time)} (entry {anchor.entry}).")
        for anchor in dated[:1] + dated[1:][-1:]
        for kind, time in (("timestamped", anchor.timestamped), ("witnessed", anchor.witnessed))
        if time
    ]
    return Section("WHAT THE VERDICT RESTS ON", [Facts(facts), *receipts])


def closing(source: Source, again: Recheck) -> list[Section]:
    if source.trusted:
        key = "Compare that key with the one that the ledger's owner gave you."
    else:
        key = "Add --key with the key that the ledger's owner gave you. The evidence itself names this one:"
    steps: list[Block] = [
        Note(f"A report is not evidence: anyone could have edited it. {again.advice}"),
        *([Command(again.command)] if again.command else []),
        *map(Note, again.otherwise),
        Note(key),
        *([] if source.trusted else [Command(source.verifier_key)]),
        Note("Add --trust with a file of your own participant keys, timestamp roots and witnesses."),
        Note(f"This report was made at the checkpoint that covers {count(source.size, 'entry', 'entries')}:"),
        Command("\n".join(source.checkpoint.split("\n")[:3])),
    ]
    return [
        Section("WHAT A PASS DOES NOT PROVE", [Bullets(does_not_prove(source.kind))]),
        Section("CHECK IT YOURSELF", steps),
    ]
