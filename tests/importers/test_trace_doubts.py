"""What a trace leaves in doubt: whose a name is, and whether a call went on from a peer's reply."""

import json

import pytest

from support import cli
from unswayed.importers import read_transcript
from unswayed_verifier import check

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and the team already runs it well in production today."
BO = "SQLite is plenty for forty orders an hour, and nobody has to patch or back up a server."
CY = "Pick DynamoDB: promotions bring sudden peaks and nobody wants to be paged for capacity on a weekend."
DBA, CFO, SRE = "You tune databases.", "You watch the budget.", "You carry the pager."


def call(start, system, turns, reply, attributes=(), parent=None, **metadata):
    turns = [turns] if isinstance(turns, str) else turns
    messages = [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(turns)]
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "m",
        "gen_ai.input.messages": [{"role": "system", "content": system}] * bool(system) + messages,
        "gen_ai.output.messages": [{"role": "assistant", "content": reply}],
        "metadata": json.dumps(metadata),
        **dict(attributes),
    }
    times = {"start_time": 1_790_000_000 + start, "end_time": 1_790_000_001 + start}
    return {"trace_id": "t", "span_id": str(start), "parent_span_id": parent, "attributes": attributes, **times}


def node(name, start, *more, **options):
    return call(start, *more, langgraph_node=name, langgraph_step=start, **options)


def under_a_span(name, start, *more, **options):
    return call(start, *more, parent=name, **options)


def by_function(name, start, system, turns, reply, attributes=(), agent_name=None):
    named = {"ai.telemetry.functionId": name, "ai.telemetry.metadata.agent_name": agent_name}
    return call(start, system, turns, reply, named | dict(attributes))


SPANS = [
    {"trace_id": "t", "span_id": name, "start_time": 1_790_000_000, "attributes": {"gen_ai.agent.name": name}}
    for name in ("pair", "cy")
]


@pytest.fixture
def judged(saved):
    def judge(*spans, judge=None, **options):
        events = read_transcript(saved([*SPANS, *spans]), **options).events
        (judgement,) = check(events, judge=judge).deliberations
        return judgement.verdict, " ".join(finding.message for finding in judgement.findings)

    return judge


@pytest.mark.parametrize("named", [node, under_a_span, by_function])
@pytest.mark.parametrize(
    "second",
    [
        (CFO, f"{Q} {ANA}", BO),
        (CFO, [Q, ANA, Q], BO),
        (f"{CFO} {ANA}", Q, BO),
        (CFO, f"{Q} {CY}", BO),
        (DBA, f"{Q} {ANA}", BO, {"gen_ai.request.model": "other"}),
    ],
)
def test_a_leak_among_the_agents_of_one_name_does_not_pass_and_their_own_names_show_it(judged, named, second):
    beside = named("cy", 0.5, SRE, Q, CY)
    for choice in None, "first":
        verdict, told = judged(named("pair", 0, DBA, Q, ANA), beside, named("pair", 2, *second), judge=choice)
        assert verdict == "unproven" and "may stand for several agents" in told and "`agent_name`" in told
    assert judged(named("pair", 0, DBA, Q, ANA), beside, named("pair", 2, *second), judge="last")[0] != "pass"
    cured = named("pair", 0, DBA, Q, ANA, agent_name="ana"), named("pair", 2, *second, agent_name="bo")
    verdict, told = judged(*cured, beside)
    assert verdict == "fail" and "bo saw" in told


def test_a_short_answer_in_a_namesakes_system_prompt_is_a_doubt(judged):
    pair = node("pair", 0, DBA, Q, "B"), node("pair", 2, f"{CFO} The last vote: B", Q, "B")
    assert judged(*pair, node("cy", 0.5, SRE, Q, CY))[0] == "unproven"


def test_blind_agents_of_one_name_pass_with_a_warning(judged):
    verdict, told = judged(node("pair", 0, DBA, Q, ANA), node("pair", 2, CFO, Q, BO), node("cy", 4, SRE, Q, CY))
    assert verdict == "pass" and "may stand for several agents" in told


@pytest.mark.parametrize(
    ("first", "second", "options"),
    [(DBA, DBA, {}), ("You are ana. Answer.", "You are ana. Revise.", {}), (DBA, "Revise.", {"agent_name": "ana"})],
)
def test_one_agents_second_round_is_in_no_doubt(judged, first, second, options):
    rounds = node("ana", 0, first, Q, ANA, **options), node("ana", 2, second, [Q, ANA, CY], "Still so.", **options)
    assert judged(*rounds, node("cy", 0.5, SRE, Q, CY)) == ("pass", "")


def test_a_moderator_may_brief_and_sum_up_under_two_system_prompts(judged):
    brief = "Weigh the cost of running each store against what the orders really need, and then name just one of them."
    panel = node("ana", 2, DBA, brief, ANA), node("bo", 4, CFO, brief, BO)
    chair = node("chair", 0, "Brief them.", Q, brief), node("chair", 6, "Sum up.", ANA + BO, "Postgres.")
    assert judged(*panel, *chair, moderators=["chair"])[0] == "pass"


def test_one_agent_over_several_nodes_is_neither_accused_nor_cleared(judged, statuses):
    stages = [
        node("draft", 0, DBA, Q, ANA),
        node("review", 2, DBA, [Q, ANA, "Check it."], BO),
        node("final", 4, DBA, [Q, ANA, "Check it.", BO, "Settle it."], "Postgres."),
    ]
    verdict, told = judged(*stages, node("cy", 6, SRE, Q, CY))
    assert verdict == "unproven" and "`draft` and `review` may be one agent" in told
    assert statuses([*stages, node("cy", 6, SRE, f"{Q} {BO}", CY)])["cy"] == "saw draft"


@pytest.mark.parametrize(
    ("systems", "turns", "more", "verdict"),
    [
        ((DBA, DBA, DBA), [Q, ANA, Q], {}, "unproven"),
        ((DBA, DBA, SRE), [Q, ANA, Q], {"attributes": {"gen_ai.request.model": "other"}}, "unproven"),
        ((DBA, DBA, SRE), [Q, ANA, Q], {}, "unproven"),
        ((DBA, CFO, SRE), [Q, ANA, Q], {}, "fail"),
        ((None, None, None), [Q, ANA, Q], {}, "fail"),
        ((DBA, DBA, SRE), f"{Q} {ANA}", {}, "fail"),
        ((DBA, DBA, SRE), [Q, ANA, Q], {"agent_name": "bo"}, "fail"),
    ],
)
def test_panellists_who_share_their_messages_do_not_pass_for_one_agent(judged, systems, turns, more, verdict):
    ana, bo, cy = systems
    assert (
        judged(node("ana", 0, ana, Q, ANA), node("bo", 2, bo, turns, BO, **more), node("cy", 4, cy, Q, CY))[0]
        == verdict
    )


def test_a_chair_with_the_panels_system_prompt_and_messages_stays_itself(judged):
    panel = node("ana", 0, DBA, Q, ANA), node("bo", 2, DBA, Q, BO)
    assert judged(*panel, node("chair", 4, DBA, [Q, ANA, Q, BO, "Sum up."], CY), moderators=["chair"]) == ("pass", "")


def named_on_the_call(name, start, system, turns, reply, attributes=(), **metadata):
    return call(start, system, turns, reply, {"gen_ai.agent.name": name} | dict(attributes), **metadata)


@pytest.mark.parametrize("named", [node, under_a_span, named_on_the_call])
@pytest.mark.parametrize(
    ("systems", "turns"),
    [
        ((DBA, DBA), f"{Q} {ANA}"),
        ((None, None), f"A colleague says: {ANA[:60]} Do you agree?"),
        ((DBA, DBA), f"{Q} So far: {ANA} {CY}"),
        ((DBA, DBA), f"{Q} One juror leans towards a relational store."),
        ((DBA, DBA), [Q, ANA]),
        ((DBA, DBA), [Q, ANA, Q]),
        ((f"You are pair. {DBA}", f"You are pair. {CFO}"), f"{Q} {ANA}"),
        ((f"You are pair. {DBA}", f"You are pair. {CFO}"), [Q, ANA, "And you?"]),
        ((f"You are pair. {DBA}", f"You are pair. {ANA}"), Q),
    ],
)
def test_a_leak_between_namesakes_that_look_alike_does_not_pass(judged, named, systems, turns):
    spans = named("pair", 0, systems[0], Q, ANA), named("cy", 0.5, SRE, Q, CY), named("pair", 2, systems[1], turns, BO)
    verdict, told = judged(*spans, judge="first")
    assert verdict == "unproven" and "`pair` may stand for several agents" in told


@pytest.mark.parametrize("answers", [(ANA, CY), (ANA, ANA), ("B", "C"), ("B", "B")])
@pytest.mark.parametrize(("shown", "verdict"), [("own", "unproven"), ("both", "pass")])
def test_two_pairs_of_namesakes_are_no_debate_unless_the_names_meet(judged, answers, shown, verdict):
    template = "Is it A, B or C?\nEarlier answers: {}\nGive your own answer."
    spans = []
    for place, (name, own) in enumerate(zip(("pair", "cy"), answers, strict=True)):
        later = template.format(own if shown == "own" else "\n".join(answers))
        spans += [node(name, place / 2, DBA, template.format("none yet"), own), node(name, 2 + place, DBA, later, "A")]
    assert judged(*spans, judge="first")[0] == verdict


@pytest.mark.parametrize(
    "turns",
    [Q, [Q, ANA, "Are you sure?"], f"{Q} Your previous answer: {ANA}", f"Tighten this draft: {ANA}", "Name a colour."],
)
def test_one_agent_may_be_called_again_while_its_peers_are_not(judged, turns):
    assert judged(node("ana", 0, DBA, Q, ANA), node("cy", 0.5, SRE, Q, CY), node("ana", 2, DBA, turns, BO)) == (
        "pass",
        "",
    )


def test_agents_that_all_plan_and_then_answer_are_in_no_doubt(judged):
    def stages(name, start, plan):
        return node(name, start, DBA, f"List what matters. {Q}", plan), node(name, start + 2, DBA, f"{Q} {plan}", BO)

    assert judged(*stages("ana", 0, ANA), *stages("cy", 0.5, CY)) == ("pass", "")


@pytest.mark.parametrize(("task", "verdict"), [(Q, "unproven"), ("Now cost it.", "pass")])
def test_one_object_that_is_set_the_same_task_again_may_be_a_second_juror(judged, task, verdict):
    def juror(start, prompt, reply):
        return named_on_the_call("juror", start, DBA, prompt, reply, {"gen_ai.agent.id": "7"})

    assert judged(juror(0, Q, ANA), node("cy", 0.5, SRE, Q, CY), juror(2, f"{task}\n{ANA}", BO))[0] == verdict


def using_a_tool(name, start, result, reply, tokens=(None, None), *, kept=False):
    """Two calls to the Responses API. If the provider `kept` the first, the second holds only the tool's result."""
    asked = {"type": "tool_call", "id": f"{name}{start}", "name": "read", "arguments": {"page": start}}
    turns = [{"role": "user", "content": Q}, {"role": "assistant", "content": [asked]}] * (not kept)
    returned = {
        "gen_ai.input.messages": [{"role": "system", "content": DBA}, *turns, {"role": "tool", "content": result}]
    }
    first, second = (
        {"gen_ai.response.id": f"resp_{start}{step}", "gen_ai.usage.input_tokens": count} if any(tokens) else {}
        for step, count in enumerate(tokens)
    )
    return node(name, start, DBA, Q, [asked], first), node(name, start + 2, DBA, Q, reply, second | returned)


@pytest.mark.parametrize(("result", "verdict"), [("Forty an hour.", "pass"), (f"Notes: {ANA}", "unproven")])
def test_a_namesake_that_starts_blind_may_be_handed_an_answer_by_a_tool(judged, result, verdict):
    pair = *using_a_tool("pair", 0, "Forty an hour.", ANA), *using_a_tool("pair", 4, result, BO)
    assert judged(*pair, node("cy", 0.5, SRE, Q, CY))[0] == verdict


@pytest.mark.parametrize("kept", [False, True])
@pytest.mark.parametrize(("tokens", "verdict"), [(82, "pass"), (82 + 30, "unproven"), (None, "unproven")])
def test_a_call_that_returns_a_result_is_cleared_only_if_it_has_no_room_for_a_peers(judged, kept, tokens, verdict):
    loop = using_a_tool("bo", 0.5, "Forty an hour.", BO, (60, tokens), kept=kept)
    found, told = judged(responded("ana", 0, DBA, ANA, 21), *loop)
    assert found == verdict and ("`previous_response_id`" in told) == (verdict == "unproven")


@pytest.mark.parametrize("system", [None, DBA])
@pytest.mark.parametrize(
    ("turns", "verdict"),
    [
        ([Q, ANA, "Check it."], "unproven"),
        (f"Make this sharper: {ANA}", "unproven"),
        (f"{Q}\nDraft: {ANA[:-12]}", "unproven"),
        (f"{Q}\nA colleague says: {ANA}", "fail"),
        (f"You are review. {Q} {ANA}", "fail"),
    ],
)
def test_a_node_that_works_on_anothers_output_is_accused_only_as_a_peer(judged, system, turns, verdict):
    stages = node("draft", 0, system, Q, ANA), node("review", 2, system, turns, BO)
    assert judged(*stages, node("cy", 4, SRE, Q, CY))[0] == verdict


def test_panellists_are_no_stages_of_the_moderator_who_briefs_them(judged):
    panel = node("ana", 2, None, f"Follow this: {CY}", ANA), node("bo", 4, None, f"Follow this: {CY}", BO)
    assert judged(node("chair", 0, None, Q, CY), *panel, moderators=["Chair"])[0] == "pass"


def responded(name, start, system, reply, tokens, attributes=(), prompt=Q):
    usage = {"gen_ai.response.id": f"resp_{name}", "gen_ai.usage.input_tokens": tokens}
    return call(start, system, prompt, reply, usage | dict(attributes), agent_name=name)


LONG = " ".join([CFO, *[CY] * 10])  # about 200 tokens
OPENINFERENCE = {"openinference.span.kind": "LLM", "llm.invocation_parameters": '{"model": "m"}'}


@pytest.mark.parametrize(
    ("start", "system", "tokens", "attributes", "verdict"),
    [
        (2, CFO, 22, {}, "pass"),
        (2, CFO, 22 + 30, {}, "unproven"),
        (2, LONG, 215, {}, "pass"),
        (2, LONG, 215 + 30, {}, "unproven"),
        (2, CFO, 22, {"gen_ai.request.model": "other"}, "pass"),
        (2, CFO, 22 + 30, {"gen_ai.request.model": "other"}, "unproven"),
        (2, CFO, None, {}, "unproven"),
        (2, CFO, None, {"gen_ai.response.id": None, "ai.model.provider": "openai.responses"}, "unproven"),
        (2, CFO, None, {"gen_ai.response.id": "chatcmpl-1"}, "pass"),
        (2, CFO, None, OPENINFERENCE, "pass"),
        (0.5, CFO, None, {}, "pass"),
    ],
)
def test_a_response_is_cleared_only_if_it_has_no_room_for_a_peers(judged, start, system, tokens, attributes, verdict):
    found, told = judged(responded("ana", 0, DBA, ANA, 21), responded("bo", start, system, BO, tokens, attributes))
    assert found == verdict and ("`previous_response_id`" in told) == (verdict == "unproven")
    assert ("Record token usage" in told) == (verdict == "unproven" and not tokens)


@pytest.mark.parametrize(("tokens", "verdict"), [(801, "pass"), (801 + 30, "unproven")])
def test_an_image_that_both_were_given_hides_no_continuation(judged, tokens, verdict):
    prompt = [[{"type": "text", "text": Q}, {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]]
    ana, bo = responded("ana", 0, DBA, ANA, 800, prompt=prompt), responded("bo", 2, CFO, BO, tokens, prompt=prompt)
    assert judged(ana, bo)[0] == verdict


def test_the_smallest_earlier_exchange_is_the_one_that_must_not_fit(saved):
    first = responded("ana", 0, DBA, ANA * 5, 21), responded("bo", 0.5, CFO, "B", 22)
    assert "cy's answer cannot" in cli("check", saved([*first, responded("cy", 2, SRE, CY, 22 + 15)]), status=4).stdout
