"""Who made each call. A name comes from the log or from the user, and where neither settles it the run is unproven.

Calls come in the order of their starts.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection

from unswayed.capture.opaque import quoted
from unswayed.common.printable import one_line
from unswayed.importers.calls.call import Call

UNNAMED = "(unnamed)"
_AS_LOGGED = "agent_name"  # as an attribute, whatever name the log gives a call
_NUMBERED = re.compile(r" #[0-9]+\Z")
_NAME_CHARS = 80
_LISTED = 8
_LIKELIEST = re.compile("name|role|node|agent")


def is_named(participant: str, names: Collection[str]) -> bool:
    """Letter case aside. A name also covers those who were numbered for sharing it, as "reviewer #2"."""
    spellings = (participant.casefold(), _NUMBERED.sub("", participant.casefold()))
    return any(name.casefold() in spellings for name in names)


def attributes_of(call: Call) -> dict[str, str]:
    """All that --agent-from can name."""
    every = {**call.attributes, _AS_LOGGED: call.by, "model": call.model or "", "system_prompt": call.system_prompt}
    return {key: value for key, value in every.items() if value.strip()}


def name_from(calls: list[Call], attribute: str) -> None:
    """A call without the attribute keeps the name that the log gives it."""
    for call in calls:
        if (value := attributes_of(call).get(attribute)) is None:
            continue
        name = one_line(value.strip(), _NAME_CHARS)
        if name != call.by:
            call.by, call.instance, call.is_a_helpers = name, value.strip(), False
        call.named_by = "user"


def name_everyone(calls: list[Call], moderators: Collection[str]) -> set[str]:
    """Leaves no call without a name. Returns the names of those who are not judged."""
    if not any(call.by for call in calls):
        _name_single_calls(calls)
    _number_instances(calls)
    for call in calls:
        call.by = call.by or UNNAMED
    names = {call.by for call in calls}
    exempt = {name for name in names if is_named(name, moderators)}
    # Calls of no one may be an aggregator's or a panellist's own, so they must neither accuse nor be accused.
    is_someones = UNNAMED in names - exempt
    if is_someones and names - exempt != {UNNAMED}:
        exempt.add(UNNAMED)
    panel = [call for call in calls if call.by not in exempt]
    if is_someones:
        _ask_about_unnamed(panel, calls)
    else:
        _join_stages(panel, calls)
        _ask_about_shared_names(panel, calls)
    return exempt


def _name_single_calls(calls: list[Call]) -> None:
    """Calls that put one question under one system prompt are a panel, if each has a title or a model of its own.

    One that takes up the first's conversation with a new request may be the same agent, on another model.
    """
    first, *others = calls
    if not others or any(call.system_prompt != first.system_prompt for call in others):
        return
    if any(not _is_put_the_question(call, first) or _carries_on(call, first) for call in others):
        return
    for names in [call.title or "" for call in calls], [call.model or "" for call in calls]:
        if all(names) and len(set(names)) == len(calls):
            for call, name in zip(calls, names, strict=True):
                call.by = name
            return


def _is_put_the_question(call: Call, first: Call) -> bool:
    question = first.shown.question.strip() if first.shown else ""
    return bool(question) and any(question in message.content for message in call.turns)


def _number_instances(calls: list[Call]) -> None:
    """Two agents under one name are two participants."""
    instances: dict[str, dict[str, int]] = defaultdict(dict)
    for call in calls:
        if call.by and call.instance:
            numbers = instances[call.by]
            numbers.setdefault(call.instance, len(numbers) + 1)
    for call in calls:
        if call.instance and len(instances[call.by]) > 1:
            call.by = f"{call.by} #{instances[call.by][call.instance]}"


def _ask_about_unnamed(panel: list[Call], calls: list[Call]) -> None:
    cure = _cure(calls)
    if any(call.by != UNNAMED for call in panel):
        cure = f'If they are not the panel\'s, pass --moderator "{UNNAMED}". {cure}'
    for own in _by_name(panel).values():
        own[0].doubt("some calls name no agent, so it is not known whose they are", cure)


def _join_stages(panel: list[Call], calls: list[Call]) -> None:
    """A graph's node may be an agent, or one stage of an agent. Where that is in doubt, nobody is accused."""
    nodes = [own[0] for own in _by_name(panel).values() if own[0].named_by == "node" and own[0].shown]
    is_a_pair = len(_by_name(calls)) == 2
    for earlier, call in itertools.combinations(nodes, 2):
        has_another_task = earlier is nodes[0] and earlier.precedes(call) and not _is_put_the_question(call, earlier)
        if has_another_task or _shares_a_history(call, earlier, is_a_pair=is_a_pair):
            cure = f"If one only routes or sums up, name it with --moderator. {_settling(calls)}"
            nodes[0].doubt(f"{quoted(earlier.by)} and {quoted(call.by)} may be stages of one agent", cure)
            for stage in (one for one in panel if one.named_by == "node"):
                stage.by = nodes[0].by
            return


def _shares_a_history(call: Call, earlier: Call, *, is_a_pair: bool) -> bool:
    """As one agent's stages do. Two nodes alone may generate and reflect, each under a system prompt of its own."""
    if is_a_pair and earlier.precedes(call) and earlier.turns == call.turns[: len(earlier.turns)] != call.turns:
        return True
    is_alike = (call.model, call.system_prompt) == (earlier.model, earlier.system_prompt)
    return is_alike and (_goes_on_from(call, earlier) if call.system_prompt else _carries_on(call, earlier))


def _ask_about_shared_names(panel: list[Call], calls: list[Call]) -> None:
    """Only a name's first answer is judged, so a second agent under that name would escape."""
    tasks = _by_name([call for call in panel if _sets_a_task(call)])
    has_rounds = len(tasks) > 1 and all(len(own) > 1 for own in tasks.values())
    cure = None
    for name, (first, *later) in tasks.items():
        is_sure = all(call.named_by in ("user", "id") for call in (first, *later))
        if not is_sure and not all(_is_the_same_agents(call, first, has_rounds=has_rounds) for call in later):
            cure = cure or _settling(calls)
            first.doubt(f"{quoted(name)} may stand for several agents", cure)


def _sets_a_task(call: Call) -> bool:
    return call.shown is not None and not (call.failed or call.is_a_helpers or call.returns_a_result)


def _is_the_same_agents(call: Call, first: Call, *, has_rounds: bool) -> bool:
    """An agent does one thing at a time, and keeps its model and its system prompt.

    It is called again to retry, for a round that everyone takes part in, or to go on with its own conversation.
    """
    if not first.precedes(call) or (call.model, call.system_prompt) != (first.model, first.system_prompt):
        return False
    is_a_retry = call.shown == first.shown
    return is_a_retry or has_rounds or _carries_on(call, first)


def _goes_on_from(call: Call, earlier: Call) -> bool:
    """By the id of its reply, or by its messages and then an assistant's turn."""
    issued = earlier.reply.issued if earlier.reply else []
    if call.shown and any(item.hash in issued for item in call.shown.opaque):
        return True
    kept, added = call.turns[: len(earlier.turns)], call.turns[len(earlier.turns) :]
    return kept == earlier.turns and any(message.role == "assistant" for message in added[:1])


def _carries_on(call: Call, earlier: Call) -> bool:
    """It goes on from the other, with something new to respond to."""
    says_more = any(message.role != "assistant" and message not in earlier.turns for message in call.turns)
    return says_more and _goes_on_from(call, earlier)


def _by_name(calls: list[Call]) -> dict[str, list[Call]]:
    by_name: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        by_name[call.by].append(call)
    return by_name


def telling_attributes(calls: list[Call]) -> list[str]:
    """Those with more than one value among the calls, the likeliest to be an agent's name first."""
    values: dict[str, set[str]] = defaultdict(set)
    for call in calls:
        for key, value in attributes_of(call).items():
            values[key].add(value)
    telling = [key for key, found in values.items() if len(found) > 1 and key != _AS_LOGGED]
    return sorted(telling, key=lambda key: (key.endswith("id"), not _LIKELIEST.search(key)))[:_LISTED]


def _settling(calls: list[Call]) -> str:
    return f"If each name is one agent, pass --agent-from {_AS_LOGGED}. {_cure(calls, 'If not, pass')}"


def _cure(calls: list[Call], lead: str = "Pass") -> str:
    listed = ", ".join(one_line(key, 40) for key in telling_attributes(calls))
    if not listed:
        return "Name each agent in its framework, or in a span's gen_ai.agent.name, or use `unswayed proxy`"
    return f"{lead} --agent-from with the one of these that names the agents: {listed}"
