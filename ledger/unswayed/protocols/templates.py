"""The preset wording of personas and combination instructions, and the rules for a user's own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from unswayed.format.errors import InputError

_PLACEHOLDER = re.compile(r"\$\{(\w+)\}")


def fill(template: str, **values: str) -> str:
    """In one pass, so that a placeholder inside an answer stays text."""
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), template)


def check_template(template: str, place: str, needed: str, *optional: str) -> None:
    found, allowed = set(_PLACEHOLDER.findall(template)), (needed, *optional)
    if needed not in found:
        raise InputError(f"{place} lacks its placeholder. Put ${{{needed}}} in it.")
    if unknown := sorted(found.difference(allowed)):
        choices = ", ".join(f"${{{name}}}" for name in allowed)
        raise InputError(f"{place} has the unknown placeholder ${{{unknown[0]}}}. It takes: {choices}.")


def preset_name(choice: str) -> str:
    return re.sub(r"[\s_]+", "-", choice.strip().lower())


@dataclass(frozen=True)
class Presets:
    placeholder: str
    templates: Mapping[str, str]

    def check(self, choice: str | None, place: str) -> None:
        """Refuse what is neither a preset's name nor a template."""
        if choice is None or preset_name(choice) in self.templates:
            return
        if "$" not in choice and len(choice.split()) <= 3:
            raise InputError(
                f"{place} names the unknown preset {choice!r}. Choose one of: {', '.join(self.templates)}; "
                f"or write a template that holds ${{{self.placeholder}}}."
            )
        check_template(choice, place, self.placeholder, "task")

    def fill(self, choice: str, value: str, task: str) -> str:
        return fill(self.templates.get(preset_name(choice), choice), task=task, **{self.placeholder: value})


def _presets(placeholder: str, opening: str, instructions: Mapping[str, str]) -> Presets:
    frame = f"{opening}\n<{placeholder}>\n${{{placeholder}}}\n</{placeholder}>\n"
    return Presets(placeholder, {name: frame + text for name, text in instructions.items()})


PERSONAS = _presets(
    "persona",
    "Take part as this person:",
    {
        "default": "Let their knowledge and priorities shape what you say, and speak in the first person.",
        "survey": "These facts come from one survey respondent. Hold the views that such a person plausibly holds, in "
        "their everyday words. Do not recite the facts or play a stereotype, and disagree bluntly where they would.",
        "first-wave": "Argue with reasons that any other citizen could examine and accept. Put the common good above "
        "your own interest, and give way to the better argument.",
        "second-wave": "Speak from what this person has lived through: stories and feelings count as much as "
        "arguments. Be open about your own interests, and make a conflict clear sooner than smooth it over.",
    },
)

COMBINATIONS = _presets(
    "answers",
    "These answers were given before yours:",
    {
        "default": "Use what is sound in them, say where they are wrong, and give your own answer.",
        "chain": "Carry the work one step further: keep what holds, mend what does not, and add what is missing.",
        "debate": "You are in a debate. Meet the other side's strongest point directly, then advance your own case.",
        "rational-debate": "You are in a debate. Persuade by evidence and logic alone: test the other side's "
        "premises, concede what is proven, and make no appeal to feeling.",
        "emotional-debate": "You are in a debate. Persuade by making the stakes felt: show whom the choice touches "
        "and how, and answer the other side with conviction.",
        "first-wave": "Weigh each reason on its merits, whoever gave it. Change your mind if an argument is better "
        "than yours, and look for what all could accept for the common good.",
        "second-wave": "Listen for the experience behind each answer, and reply from your own. Agreement is not the "
        "aim: say exactly where interests or values collide.",
        "critique-and-revise": "Name the worst weaknesses of the latest version. Then write the whole text again "
        "with those weaknesses mended.",
        "jury": "You sit on a jury, which must be unanimous to decide. Test the others' reasoning against the "
        "evidence and give your verdict. Do not give in merely to agree.",
        "voting": "Weigh them, then cast your one vote and give your reason. The votes will be counted.",
    },
)

MODERATIONS = _presets(
    "answers",
    "The participants answered:",
    {
        "synthesis": "Write one conclusion from these answers. Keep the best reasons of each, report dissent as "
        "dissent, and add no claim that nobody made.",
        "voting": "Report the result of the vote as it was counted, with the main reason on each side.",
        "first-wave": "Judge the reasons, not the speakers. State the conclusion that is best argued and best "
        "serves the common good, and why the other arguments give way.",
        "second-wave": "Give each participant's experience its due, the marginal ones above all. Set out where "
        "interests and values conflict, and force no consensus.",
        "divergent": "Do not merge these answers. Set out every distinct idea, the rare ones first, and say how "
        "they differ.",
    },
)

INTERVIEW_QUESTIONS = (
    "Where did you grow up, and what was home like?",
    "What work have you done, and how do you get by?",
    "Who matters most to you?",
    "Which event changed the course of your life?",
    "What has been hardest for you?",
    "What do you believe in, and how did you come to it?",
    "What do you hope for, and what do you fear?",
)
