"""The prompts of a panel. Each quotes an answer exactly as it was recorded, under its author's name."""

from collections.abc import Sequence
from dataclasses import dataclass

from unswayed.format.vocabulary import Message, OpeningTemplate
from unswayed.protocols.agents import Agent, Member, Moderator
from unswayed.protocols.approving import blank, template_of
from unswayed.protocols.opening import seeded
from unswayed.protocols.replies import Form, PositionForm, SynthesisForm
from unswayed.protocols.specs import Panel
from unswayed.protocols.tally import Divergence, Vote
from unswayed.protocols.templates import COMBINATIONS, INTERVIEW_QUESTIONS, MODERATIONS, PERSONAS
from unswayed.recording.deliberation import Answer


@dataclass(frozen=True)
class Turn:
    """One thing that a member is asked for. `step` is a round's number, "profile" or "synthesis"."""

    member: Member
    step: int | str
    messages: list[Message]
    form: Form


def _turn(member: Member, step: int | str, system: str | None, form: Form, *parts: str | None) -> Turn:
    user = Message("user", "\n\n".join(filter(None, [*parts, form.wording])))
    return Turn(member, step, [Message("system", system), user] if system else [user], form)


def system_text(spec: Panel, member: Member, profile: str | None) -> str | None:
    """`profile` is the text that was drawn or written for the member, if any."""
    if isinstance(member, Moderator) and member.automatic:
        return profile
    if persona := member.persona or profile:
        template = member.persona_template or ("survey" if member.survey else "default")
        return PERSONAS.fill(template, persona, member.task or spec.question)
    return member.instructions


def profile_turn(spec: Panel, member: Member) -> Turn:
    """A life-story interview, or an automatic moderator's request for its own instructions."""
    if member.interview:
        return _turn(
            member,
            "profile",
            None,
            Form(),
            f"Imagine one particular person who fits this description: {member.interview}",
            "Answer this interview as that person, in the first person, with a few concrete sentences a question.",
            "\n".join(member.interview_questions or INTERVIEW_QUESTIONS),
        )
    return _turn(
        member,
        "profile",
        None,
        Form(),
        f"Several participants will answer this task:\n<task>\n{spec.question}\n</task>",
        member.task and f"A moderator will then be told:\n<task>\n{member.task}\n</task>",
        "Do not answer the task. In at most three sentences, write instructions for the moderator who will combine "
        'their answers. Begin with "You are".',
    )


def answer_turn(
    spec: Panel, agent: Agent, round: int, system: str | None, seen: Sequence[Answer], listed: Sequence[Divergence]
) -> Turn:
    quotes = "\n\n".join(f"{answer.by}: {answer.text}" for answer in seen)
    return _answer_turn(spec, agent, round, system, quotes, _listed(listed))


def answer_template(spec: Panel, agent: Agent, system: str | None, *, sees: bool, lists: bool) -> OpeningTemplate:
    """Of each turn at which the agent is shown answers or not, and divergences or not."""
    allowed = blank("allowed")
    return template_of(agent.name, _answer_turn(spec, agent, 1, system, allowed * sees, allowed * lists).messages)


def _answer_turn(spec: Panel, agent: Agent, round: int, system: str | None, quotes: str, listed: str) -> Turn:
    task, form, earlier = agent.task or spec.question, Form(), None
    selects_by_position = agent.best_of > 1 and agent.select in ("majority", "confidence")
    if spec._blind or spec.options or spec._ballot or selects_by_position:
        options = spec.options and seeded(spec, "options", agent.name).sample(spec.options, len(spec.options))
        form = PositionForm(options)
    if quotes:
        combination = agent.combination or spec.combination
        combination = combination or (spec.protocol if spec.protocol in ("chain", "debate") else "default")
        earlier = COMBINATIONS.fill(combination, quotes, task)
        if spec._rounds > 1:
            earlier += f"\nAny answer under the name {agent.name} is your own."
    # The task comes last: a small model takes up whatever it read last.
    return _turn(agent, round, system, form, earlier, _disagreements(listed), f"Your task: {task}" if quotes else task)


def synthesis_turn(
    spec: Panel,
    moderator: Moderator,
    system: str | None,
    answers: Sequence[Answer],
    listed: Sequence[Divergence],
    vote: Vote | None,
) -> Turn:
    task, form = moderator.task or spec.question, Form()
    if spec._blind or spec.options:
        form = SynthesisForm([divergence.key for divergence in listed], spec.options, outcome=vote is None)
    quotes = "\n\n".join(f"{answer.by}: {answer.text}{_position(spec, answer)}" for answer in answers)
    return _turn(
        moderator,
        "synthesis",
        system,
        form,
        f"You moderate a panel that was asked:\n{spec.question}",
        MODERATIONS.fill(moderator.combination or "synthesis", quotes, task),
        _disagreements(_listed(listed)),
        str(vote) if vote else None,
        moderator.task,
    )


def _position(spec: Panel, answer: Answer) -> str:
    notes = [f"round {answer.round}"] if spec._rounds > 1 else []
    if answer.stance:
        notes += [f"stance {answer.stance}", f"confidence {answer.confidence}"]
    return f"\n({', '.join(notes)})" if notes else ""


def _listed(divergences: Sequence[Divergence]) -> str:
    return "\n".join(f"{divergence.key}: {divergence.text}" for divergence in divergences)


def _disagreements(listed: str) -> str | None:
    return f"The first answers, given alone, disagree:\n{listed}" if listed else None
