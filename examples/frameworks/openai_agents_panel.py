# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#   "openai-agents>=0.28",
#   "openinference-instrumentation-openai-agents",
#   "opentelemetry-instrumentation>=0.50b0",
#   "opentelemetry-sdk",
# ]
# ///
"""The OpenAI Agents SDK. Agents that share a session, or continue each other's response, share their answers."""

import asyncio

from agents import Agent, OpenAIResponsesModel, Runner, SQLiteSession
from openai import AsyncOpenAI
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor
from panel import CHAIR, MODEL, PANEL, QUESTION, base_url, options, traced


def agent(name: str, persona: str) -> Agent:
    model = OpenAIResponsesModel(MODEL, AsyncOpenAI(base_url=base_url(name)))  # the line to change
    return Agent(name, instructions=persona, model=model)


async def main() -> None:
    shared = SQLiteSession("panel")
    answers = []
    for name, persona in PANEL.items():
        session = shared if options.leak else SQLiteSession(name)
        result = await Runner.run(agent(name, persona), QUESTION, session=session)
        answers.append(f"{name}: {result.final_output}")
    print((await Runner.run(agent("chair", CHAIR), "\n".join([QUESTION, *answers]))).final_output)


with traced():
    OpenAIAgentsInstrumentor().instrument()  # this replaces the SDK's own upload of traces
    asyncio.run(main())
