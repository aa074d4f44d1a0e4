"""The plain words that reports use for the rules' terms."""

from collections.abc import Sequence
from datetime import datetime

from unswayed.common.printable import one_line, printable
from unswayed_verifier.rules.text.quoting import shortened

_LONGEST_NAME = 200

# What each gate asks. A question stays true whatever the verdict.
GATES = {
    "G1": ("Independence", "Did two or more answer, each without having seen another?"),
    "G2": ("Locked before contact", "Were all answers locked before any reveal or cross-talk?"),
    "G3": ("Reveal order", "Were the answers revealed in the order set at the start?"),
    "G4": ("Divergence surfaced", "Was each disagreement listed, and addressed in the conclusion?"),
    "S1": ("Structure kept", "Was everyone shown only what the structure allows?"),
    "V1": ("Real alternatives", "Did every tick have candidates from two or more voices?"),
    "V2": ("One selection", "Did every tick select one, with a reason, and was no sound reply discarded?"),
    "V3": ("Losers stay out", "Were losing candidates kept out of later prompts?"),
    "V4": ("Retirement", "Did every active voice speak, and was none retired before it was eligible?"),
}
PROTOCOLS = {
    "unknown": "A later release of Unswayed opened it, on terms that this one cannot read.",
    "silent-start": "In a Silent Start everyone answers alone, the answers are locked, and only then revealed.",
    "ensemble": "In an ensemble everyone answers without being shown another's answer.",
    "chain": "In a chain each participant is shown earlier answers, by design.",
    "debate": "In a debate two sides take turns and are shown earlier answers, by design.",
    "graph": "In a graph each participant is shown the answers of those named for them at the start, by design.",
    "custom": "In a custom structure each participant is shown the answers of those named at the start, by design.",
    "observed": "This is another tool's run.",
    "parallel-voice": (
        "At each tick one model writes a candidate for each voice and selects one. The voices share one completion, "
        "so each could read those before it."
    ),
}
PROTOCOL_NAMES = {
    "silent-start": "Silent Start",
    "custom": "custom structure",
    "observed": "observed run",
    "parallel-voice": "stream of voices",
    "unknown": "unknown protocol",
}
WARNINGS = {
    "absence": "Someone was absent",
    "alike-candidates": "Two voices said nearly the same",
    "brief": "A moderator's brief was shown",
    "cascade-language": "An answer reads as if it follows another",
    "caveat": "The recorder flagged a caveat",
    "cross-talk": "Talk outside the structure",
    "discarded-attempt": "A reply was discarded",
    "dropped-voice": "A voice was dropped without a retirement",
    "empty-voice": "A voice said next to nothing",
    "erased-early": "Content was erased before its time",
    "erased-under-hold": "Content was erased under a hold",
    "erasure": "Content was erased",
    "first-wins": "The first candidate nearly always won",
    "many-voices": "Too many voices to keep apart",
    "rerun": "The same subject was decided before",
    "unlisted-approver": "An approval is signed by a key that you did not list",
    "own-approval": "A panellist signed an approval",
    "own-round": "Someone saw an answer of their own round",
    "refers-to-peer": "An answer refers to a peer",
    "second-try": "Someone answered again after seeing a peer, which may be a retry",
    "senior-first": "The most senior was revealed first",
    "unknown-field": "A call held a field that was not understood",
}
OVERRIDE = "Why it was erased before its time"
ACCOUNTED = "An answer is accounted if the record alone shows it to be independent, on nobody's word."
BASES = {
    "prompt-first": "Its prompts were logged before any answer was.",
    "prompt": "Each message of its prompts was fixed before a peer spoke here, or is its author's own or a brief.",
    "order": "A person, who committed before any recorded contact.",
}
BLANKS = {
    "same": "{{same:NAME}} stands for one text that every panellist was given alike.",
    "own": "{{own}} stands for one of the reader's own outputs.",
    "allowed": "{{allowed}} stands for what the reader may see.",
    "result": "{{result}} stands for any result of a source.",
    "time": "{{time}} stands for a date or a time.",
    "id": "{{id}} stands for a random id.",
    "outside": "{{outside:NAME}} stands for any text, on the approver's word that no panellist can influence it.",
}
_MESSAGES = {
    "system": "a system message",
    "developer": "a system message",
    "user": "a user's message",
    "assistant": "an assistant's turn",
    "tool": "a tool's result",
    "tools": "a tool on offer",
}
ORDERS = {"status": "most junior first", "joined": "last listed first", "confidence": "least confident first"}
MISSING = {
    "sealed": "sealed until the reveal",
    "erased": "erased under a signed record",
    "withheld": "withheld from this copy",
}


def does_not_prove(kind: str) -> list[str]:
    """`kind` is that of the evidence."""
    limits = [
        "That nobody talked outside the ledger.",
        "That a recorded prompt is all that the model read, or that every output was recorded.",
        "That a prompt holds nothing from an earlier deliberation, or that an approver judged rightly.",
        "That someone who holds all the keys did not rehearse first, and record only the run that suited them.",
        "That any answer is right.",
    ]
    if kind == "bundle":
        limits.insert(4, "That there was no other attempt, or that nothing follows the last entry of this bundle.")
    return limits


def rule_name(rule: str) -> str:
    """A gate, or the code of a warning."""
    if rule in GATES:
        return f"{rule} {GATES[rule][0]}"
    return WARNINGS.get(rule, rule.replace("-", " ").capitalize())


def protocol_name(protocol: str) -> str:
    return PROTOCOL_NAMES.get(protocol, protocol)


def message_name(role: str, name: str | None) -> str:
    kind = _MESSAGES.get(role) or f"a message with the role {short(role, 60)}"
    return f"{kind} named {short(name, 60)}" if name else kind


def approved_by(approver: str) -> str:
    """For a verdict's line. It is the prompts that were approved, and not the verdict."""
    return f"prompts approved by {short(approver)}"


def count(number: int, thing: str, plural: str = "") -> str:
    return f"{number:,} {thing if number == 1 else plural or thing + 's'}"


def short(text: str, limit: int = _LONGEST_NAME) -> str:
    """To stand inside a sentence, cut between words. A name stays whole, since two may differ only at the end."""
    return one_line(shortened(" ".join(text.split()), limit))


def names(listed: Sequence[str], most: int = 8) -> str:
    """A list in words, which says how many it leaves out."""
    shown = [one_line(name) for name in listed[:most]]
    if len(listed) > most:
        shown.append(f"{len(listed) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def joined(details: Sequence[str]) -> str:
    return " · ".join(map(one_line, details))


def lines_of(text: str) -> list[str]:
    return printable(text.replace("\r\n", "\n")).split("\n")


def when(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC"


def percent(part: float, whole: float = 1) -> str:
    """Never rounded to none or to all."""
    if not whole:
        return "-"
    rounded = round(100 * part / whole)
    return "<1%" if part and not rounded else ">99%" if rounded == 100 and part < whole else f"{rounded}%"
