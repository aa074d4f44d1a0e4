"""One scripted model that proposes its next step in three voices."""

from unswayed import Ledger

_TASK = "Checkout is slow. What should the on-call agent do next?"
_VOICES = ("world-model", "critic", "prediction")
_WINDOW = 3
# For each tick: a candidate from each active voice, the winner, and the reason.
_TICKS = (
    (
        ("Read the slow query log.", "Check that the alarm is real.", "It will pass by noon."),
        "critic",
        "Doubt is cheap.",
    ),
    (("Find the slowest query.", "Ask what was deployed.", "Traffic will fall soon."), "world-model", "It is direct."),
    (("Add an index on orders.", "Try it on a copy first.", "Expect a quiet evening."), "critic", "It is safer."),
    (("Apply the index now.", "Wait for a second opinion."), "world-model", "The copy ran ten times faster."),
)


def voices(ledger: Ledger, id: str) -> None:
    stream = ledger.open(
        id, _TASK, protocol="parallel-voice", voices=_VOICES, window=_WINDOW, labels={"models": "scripted"}
    )
    memory: list[str] = []
    for number, (texts, winner, reason) in enumerate(_TICKS, 1):
        candidates = dict(zip(_VOICES, texts, strict=False))
        tagged = [f"[voice: {voice}] {text}" for voice, text in candidates.items()]
        completion = "\n".join([*tagged, f"selected: {winner} - {reason}"])
        stream.tick(completion, prompt="\n".join([_TASK, *memory]), model="scripted")
        memory.append(candidates[winner])
        if number == _WINDOW:
            stream.retirement("prediction", "retire", "It won nothing for a whole window, and never proposed a step.")
    stream.close()
