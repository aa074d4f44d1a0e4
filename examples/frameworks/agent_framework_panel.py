# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#   "agent-framework-core>=1.26",
#   "agent-framework-openai",
#   "agent-framework-orchestrations",
#   "opentelemetry-sdk",
# ]
# ///
"""Microsoft's Agent Framework. A sequential workflow hands the whole conversation to each next agent."""

import asyncio

from agent_framework import Agent
from agent_framework.observability import enable_instrumentation
from agent_framework.openai import OpenAIChatClient
from agent_framework.orchestrations import ConcurrentBuilder, SequentialBuilder
from panel import CHAIR, MODEL, PANEL, QUESTION, base_url, options, traced


def agent(name: str, persona: str) -> Agent:
    client = OpenAIChatClient(model=MODEL, base_url=base_url(name))  # the line to change
    return Agent(client, name=name, instructions=persona)


async def main() -> None:
    builder = SequentialBuilder if options.leak else ConcurrentBuilder
    workflow = builder(participants=[agent(name, persona) for name, persona in PANEL.items()]).build()
    outputs = (await workflow.run(QUESTION)).get_outputs()
    answers = [f"{message.author_name}: {message.text}" for output in outputs for message in output.messages]
    print((await agent("chair", CHAIR).run("\n".join([QUESTION, *answers]))).text)


with traced():
    enable_instrumentation(enable_sensitive_data=True)
    asyncio.run(main())
