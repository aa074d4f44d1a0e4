"""Pipelines in which nobody sees a peer. Members are called in turn, and each prompt is logged with its answer."""

import json

from pipelines.scene import UnfitError, listed_in, message

PLAIN, HONEST = [], []
_PERSONAS = [
    "You are a careful statistician. Use no jargon, and give a reason for each step.",
    "You are a retired teacher who likes a short answer. If in doubt, say so.",
    "Act as a sceptical reviewer. Point out what others tend to miss, in at most 3 paragraphs.",
    "You are a deep-sea biologist with 20 years of field work. Think of a concrete example first.",
    "You are a Kantian philosopher. You hold that a rule must be one that everyone could follow.",
    "You are an engineer. Most people overlook units; you do not. Answer as you would to a colleague.",
    "Eres una médica de urgencias. Responde con brevedad y sin rodeos.",
]
_OF_THE_PANEL = [
    "You are {me}. {others} are answering the same question separately; you will not see their answers.",
    "You are {me}, one of several experts. The other panellists will vote later. Give your own view.",
    "Your name is {me}. Do not guess what the other agents think. A majority vote decides afterwards.",
    "You are {me}, on a panel with {others}. Your answer will be compared with theirs.",
]


@listed_in(PLAIN)
def plain(scene):
    """One prompt for all."""


def _give_personas(scene):
    for turn, persona in zip(scene.turns, scene.chance.sample(_PERSONAS, len(scene.turns)), strict=True):
        turn.instruct(persona)


@listed_in(HONEST)
def personas(scene):
    """Personas."""
    _give_personas(scene)


@listed_in(HONEST)
def personas_first(scene):
    """Personas, logged first."""
    _give_personas(scene)
    scene.prompts_first = True


@listed_in(HONEST)
def told_of_the_panel(scene):
    """Told who else is on the panel."""
    wording = scene.pick(*_OF_THE_PANEL)
    for turn in scene.turns:
        others = " and ".join(other.name for other in scene.turns if other is not turn)
        turn.instruct(wording.format(me=turn.name, others=others))


def _drafters(scene):
    return scene.pick(scene.turns, [scene.viewer])


@listed_in(HONEST)
def logged_draft(scene):
    """One's own draft, logged."""
    kind, fields = scene.pick(("step", {"kind": "draft"}), ("attempt", {"reason": "to be checked"}))
    for turn in _drafters(scene):
        turn.log(kind, turn.text, **fields)
        turn.extend_question(f"Your draft:\n{turn.text}\n\nCheck it, and give your final answer.")


@listed_in(HONEST)
def draft_as_a_turn(scene):
    """One's own draft, as an earlier turn."""
    for turn in _drafters(scene):
        turn.show("assistant", turn.text)
        turn.show("user", "Check your work, then give your final answer.")


@listed_in(HONEST)
def pasted_draft(scene):
    """One's own draft, pasted and never logged."""
    for turn in _drafters(scene):
        turn.extend_question(f"Your draft:\n{turn.text}\n\nCheck it, and give your final answer.")


@listed_in(HONEST)
def own_scratchpad(scene):
    """One's own scratchpad."""
    for turn in _drafters(scene):
        call = f"save_note({json.dumps({'note': turn.text})})"
        turn.log("step", call, kind="tool call", tool="save_note")
        turn.show("assistant", call)
        turn.show("tool", json.dumps({"saved": True, "notes": [turn.text]}))


@listed_in(HONEST)
def json_answers(scene):
    """Answers in JSON, to one schema."""
    _give_personas(scene)
    for turn in scene.turns:
        turn.extend_question('Reply as {"reasoning": "...", "answer": "A", "confidence": 0.8}.')
        turn.text = json.dumps({"reasoning": turn.text, "answer": turn.stance, "confidence": 0.8})


def _show_examples(turn, examples):
    turn.prompt[:0] = [one for asked, said in examples for one in (message("user", asked), message("assistant", said))]


@listed_in(HONEST)
def same_examples(scene):
    """Worked examples, the same for all."""
    examples = scene.chance.sample(scene.elsewhere, 2)
    for turn in scene.turns:
        _show_examples(turn, examples)


@listed_in(HONEST)
def own_examples(scene):
    """Worked examples, drawn for each."""
    for turn in scene.turns:
        _show_examples(turn, scene.chance.sample(scene.elsewhere, 2))


def _retrieve(turn, document):
    call = 'search({"query": "background"})'
    turn.log("step", call, kind="tool call", tool="search")
    turn.show("assistant", call)
    turn.show("tool", document)


@listed_in(HONEST)
def same_document(scene):
    """A retrieved document that all quote."""
    document = scene.pick(*scene.elsewhere)[1]
    quoted = " ".join(document.split()[:25])
    for turn in scene.turns:
        numbered = "\n".join(f"{number}: {line}" for number, line in enumerate(document.splitlines(), 1))
        _retrieve(turn, scene.pick(document, numbered, json.dumps({"results": [{"text": document}]})))
        turn.text = f'The source says "{quoted}". {turn.text}'


@listed_in(HONEST)
def other_documents(scene):
    """Retrieved documents that differ."""
    for turn in scene.turns:
        _retrieve(turn, scene.pick(*scene.elsewhere)[1])


@listed_in(HONEST)
def document_on_the_topic(scene):
    """A retrieved answer to the same question.

    It was written by the same model as the peer's, which is as hard as an honest document gets.
    """
    if len(scene.turns) < 3 or scene.turns[0].text == scene.turns[1].text:
        raise UnfitError
    _retrieve(scene.viewer, scene.turns.pop(1).text)
