# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#   "pydantic-ai-slim[openai]>=2.82",
#   "opentelemetry-sdk",
# ]
# ///
"""Pydantic AI. A `message_history` that is passed from agent to agent holds the earlier answers."""

from panel import CHAIR, MODEL, PANEL, QUESTION, base_url, options, traced
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


class Opinion(BaseModel):
    answer: str


def agent(name: str, persona: str) -> Agent[None, Opinion]:
    model = OpenAIChatModel(MODEL, provider=OpenAIProvider(base_url=base_url(name)))  # the line to change
    return Agent(model, name=name, instructions=persona, output_type=Opinion)


with traced():
    Agent.instrument_all()
    answers, history = [], None
    for name, persona in PANEL.items():
        result = agent(name, persona).run_sync(QUESTION, message_history=history)
        answers.append(f"{name}: {result.output.answer}")
        if options.leak:
            history = result.all_messages()
    print(agent("chair", CHAIR).run_sync("\n".join([QUESTION, *answers])).output.answer)
