# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#   "inspect-ai>=0.3.298",
#   "openai",
#   "opentelemetry-sdk",
# ]
# ///
"""Inspect. An agent that is run on the messages of the one before reads its answer. The log is the trace."""

import shutil
import tempfile

from inspect_ai import Task, eval
from inspect_ai.agent import Agent, react, run
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from panel import CHAIR, MODEL, PANEL, QUESTION, base_url, options


def agent(name: str, persona: str) -> Agent:
    model = get_model(f"openai/{MODEL}", base_url=base_url(name))  # the line to change
    return react(name=name, prompt=persona, model=model)


@solver
def deliberate() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        answers, messages = [], state.messages
        for name, persona in PANEL.items():
            result = await run(agent(name, persona), messages)
            answers.append(f"{name}: {result.output.completion}")
            if options.leak:
                messages = [message for message in result.messages if message.role != "system"]
        state.output = (await run(agent("chair", CHAIR), "\n".join([QUESTION, *answers]))).output
        return state

    return solve


with tempfile.TemporaryDirectory() as folder:
    task = Task(dataset=[Sample(QUESTION, target="Postgres")], solver=deliberate())
    (log,) = eval(task, model=None, log_dir=folder, display="none")
    print(log.samples[0].output.completion)
    if options.trace:
        shutil.copy(log.location, options.trace)
