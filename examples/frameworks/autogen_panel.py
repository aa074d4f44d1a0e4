# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#   "autogen-agentchat>=0.7",
#   "autogen-ext[openai]",
#   "openinference-instrumentation-openai",
#   "opentelemetry-instrumentation>=0.50b0",
#   "opentelemetry-sdk",
# ]
# ///
"""AutoGen AgentChat. A team broadcasts every message, so only agents that start together are blind."""

import asyncio

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import DiGraphBuilder, GraphFlow, RoundRobinGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient
from openinference.instrumentation.openai import OpenAIInstrumentor
from panel import CHAIR, MODEL, PANEL, QUESTION, base_url, options, traced


def agent(name: str, persona: str) -> AssistantAgent:
    client = OpenAIChatCompletionClient(model=MODEL, base_url=base_url(name))  # the line to change
    return AssistantAgent(name, client, system_message=persona)


async def main() -> None:
    members, chair = [agent(name, persona) for name, persona in PANEL.items()], agent("chair", CHAIR)
    if options.leak:
        team = RoundRobinGroupChat([*members, chair], max_turns=4)
    else:
        graph = DiGraphBuilder().add_node(chair)
        for member in members:
            graph.add_node(member).add_edge(member, chair)
        team = GraphFlow(graph.get_participants(), graph.build())
    print((await team.run(task=QUESTION)).messages[-1].to_text())


with traced():
    OpenAIInstrumentor().instrument()
    asyncio.run(main())
