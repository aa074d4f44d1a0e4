# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#   "crewai>=1.15",
#   "openinference-instrumentation-crewai",
#   "openinference-instrumentation-openai",
#   "opentelemetry-instrumentation>=0.50b0",
#   "opentelemetry-sdk",
# ]
# ///
"""CrewAI. A task is shown the output of every earlier one, unless it has a `context` of its own."""

from crewai import LLM, Agent, Crew, Task
from openinference.instrumentation.crewai import CrewAIInstrumentor
from openinference.instrumentation.openai import OpenAIInstrumentor
from panel import CHAIR, MODEL, PANEL, QUESTION, base_url, options, traced


def task(name: str, persona: str, **context: list[Task]) -> Task:
    model = LLM(model=f"openai/{MODEL}", base_url=base_url(name))  # the line to change
    agent = Agent(role=name, goal="Choose well.", backstory=persona, llm=model)
    return Task(description=QUESTION, expected_output="A choice and its reasons.", agent=agent, **context)


if options.leak:
    tasks = [task(name, persona) for name, persona in PANEL.items()]
else:
    tasks = [task(name, persona, context=[]) for name, persona in PANEL.items()]
tasks = [*tasks, task("chair", CHAIR, context=tasks)]

with traced():
    CrewAIInstrumentor().instrument()
    OpenAIInstrumentor().instrument()
    # Leave `memory` off: it hands earlier answers to later tasks whatever their `context`.
    print(Crew(agents=[task.agent for task in tasks], tasks=tasks).kickoff())
