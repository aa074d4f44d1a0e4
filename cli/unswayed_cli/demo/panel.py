"""One panel of three scripted models, asked twice."""

from unswayed import Answer, Deliberation, Ledger, Participant

QUESTION = "Which database should the new order service use?"
_MODEL = "scripted"
# Most senior first: what each thinks when it is asked alone, with its stance and confidence.
_ALONE = {
    "architect": (
        "Use PostgreSQL. Orders need transactions and several writers, and we already know how to back it up.",
        "postgres",
        0.9,
    ),
    "engineer": (
        "SQLite will do. We take about forty orders an hour on one server, and nobody is on call at night.",
        "sqlite",
        0.7,
    ),
    "analyst": (
        "It is too early to choose. Nobody has written down the peak load, or how long orders must be kept.",
        "too early",
        0.4,
    ),
}
_SWAYED = {
    "engineer": "I agree with what was said. PostgreSQL is the safe choice.",
    "analyst": "Building on the previous point, PostgreSQL works for me too.",
}


def _model(name: str, prompt: str) -> tuple[str, str, float]:
    """It speaks its own mind, unless its prompt holds the most senior answer. Then it goes along."""
    senior, stance, _ = _ALONE["architect"]
    return (_SWAYED[name], stance, 0.8) if senior in prompt else _ALONE[name]


def _open(ledger: Ledger, id: str) -> Deliberation:
    members = [Participant(name, status=len(_ALONE) - place) for place, name in enumerate(_ALONE)]
    return ledger.open(id, QUESTION, members, labels={"models": _MODEL})


def _prompt(name: str) -> str:
    return f"You are the team's {name}. {QUESTION}"


def _answer(panel: Deliberation, name: str, prompt: str) -> str:
    text, stance, confidence = _model(name, prompt)
    panel.answer(name, text, stance=stance, confidence=confidence, model=_MODEL)
    return text


def _conclude(panel: Deliberation, answers: list[Answer]) -> None:
    stances = list(dict.fromkeys(answer.stance or "" for answer in answers))
    if len(stances) == 1:
        panel.synthesis(f"Everyone agrees on {stances[0]}.", outcome=stances[0])
    else:
        panel.divergence("engine", [answer.by for answer in answers], f"The stances differ: {', '.join(stances)}.")
        panel.synthesis(
            "Write down the peak load and the retention period first. Build on SQLite until then.",
            addresses={"engine": "It stays open until the load is known. We move to PostgreSQL if writers contend."},
            outcome="measure first",
        )
    panel.close()


def cascade(ledger: Ledger, id: str) -> None:
    """It claims to be a Silent Start, but the most senior speaks first and each prompt holds the answers so far."""
    panel, said = _open(ledger, id), ""
    for name in _ALONE:
        prompt = _prompt(name) + (f"\n\nThe thread so far:{said}\n\nNow give your own view." if said else "")
        panel.ask(name, prompt)
        said += f"\n{name}: {_answer(panel, name, prompt)}"
    _conclude(panel, panel.lock_and_reveal())


def silent_start(ledger: Ledger, id: str) -> None:
    panel = _open(ledger, id)
    for name in _ALONE:
        panel.ask(name, _prompt(name))
    for name in _ALONE:
        _answer(panel, name, _prompt(name))
    _conclude(panel, panel.lock_and_reveal())
