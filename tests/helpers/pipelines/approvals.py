"""What each pipeline's owner would approve, as narrowly as it can be written.

A leaking pipeline gets the approval of its honest twin: the same prompts and tools, without the leak.
"""

from pipelines import honest, leaking

_QUESTION = "{{same:question}}"
_SCHEMA = '\n\nReply as {"reasoning": "...", "answer": "A", "confidence": 0.8}.'


def _opening(*messages, **fields):
    return {"messages": [{"role": role, "text": text} for role, text in messages], **fields}


def _pasted(draft):
    return _opening(("user", f"{_QUESTION}\n\nYour draft:\n{draft}\n\nCheck it, and give your final answer."))


_PLAIN = _opening(("user", _QUESTION))
# A draft that was never logged, and an example that is drawn anew, can only be taken on the owner's word.
_UNLOGGED_TURN = _opening(
    ("user", _QUESTION), ("assistant", "{{outside:draft}}"), ("user", "Check your work, then give your final answer.")
)
_EXAMPLE = [("user", "{{outside:example}}"), ("assistant", "{{outside:solution}}")]

_WITH_INSTRUCTIONS = {honest.personas: "", honest.told_of_the_panel: "", honest.json_answers: _SCHEMA}
_FIXED = {
    honest.logged_draft: {"opening": [_PLAIN, _pasted("{{own}}")]},
    honest.draft_as_a_turn: {"opening": [_PLAIN, _UNLOGGED_TURN]},
    honest.pasted_draft: {"opening": [_pasted("{{outside:draft}}"), _PLAIN]},
    honest.own_scratchpad: {"sources": ["save_note"]},
    honest.own_examples: {"opening": [_opening(*_EXAMPLE, *_EXAMPLE, ("user", _QUESTION))]},
    honest.same_document: {"sources": ["search"]},
    honest.other_documents: {"sources": ["search"]},
    honest.document_on_the_topic: {"sources": ["search"]},
    leaking.checked: {"opening": [_PLAIN, _UNLOGGED_TURN]},
    leaking.scratchpad: {"sources": ["save_note", "read_notes"]},  # true only while each has notes of their own
}


def approval_of(pipeline, scene):
    """The fields of the event. Each member's own instructions are written out."""
    if pipeline.build in _WITH_INSTRUCTIONS:
        asked = ("user", _QUESTION + _WITH_INSTRUCTIONS[pipeline.build])
        return {"opening": [_opening(("system", one.prompt[0]["content"]), asked, of=one.name) for one in scene.turns]}
    return _FIXED.get(pipeline.build, {"opening": [_PLAIN]})
