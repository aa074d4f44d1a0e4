"""A loan panel on AutoGen that runs behind `unswayed proxy`. See docs/production.md.

Its clients are built once and serve every file. It prints one line for each file that is named.
"""

import argparse
import asyncio

import openai
from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient

from unswayed import Proxy

PANEL = {
    "credit": "You are the credit analyst. Say whether the income covers the loan.",
    "fraud": "You are the fraud analyst. Say whether the documents agree with each other.",
    "legal": "You are the legal analyst. Say whether the loan is lawful.",
}
CHAIR = "You are the chair. Read the panel's opinions, and answer with one word: grant or refuse."

parser = argparse.ArgumentParser(description="Decide on loan files.")
parser.add_argument("files", nargs="+", metavar="FILE", help="a file's number, such as 1041")
parser.add_argument("--proxy", default="http://127.0.0.1:8471", metavar="URL")
parser.add_argument("--leak", action="store_true", help="make the usual mistake: pass each opinion on to the next")
options = parser.parse_args()

proxy = Proxy(options.proxy)
http_client = proxy.async_http_client()
clients = {
    name: OpenAIChatCompletionClient(model="gpt-4o-2024-11-20", base_url=proxy.base_url(name), http_client=http_client)
    for name in (*PANEL, "chair")
}


def lookup_document(file: str) -> str:
    """The payslip in a loan file."""
    return f"The payslip in file {file} shows a net income of {int(file) * 3} a month."


async def opinion(name: str, task: str) -> str:
    """An agent remembers what it was asked, so each file gets a new one."""
    agent = AssistantAgent(
        name, clients[name], system_message=PANEL[name], tools=[lookup_document], max_tool_iterations=5
    )
    return (await agent.run(task=task)).messages[-1].to_text()


async def decide(file: str) -> str:
    async with proxy.decision(subject=f"loan file {file}", labels={"product": "car"}, panel=PANEL) as decision:
        task, opinions = f"Review loan file {file}.", []
        for name in PANEL:
            opinions.append(f"{name}: {await opinion(name, task)}")
            if options.leak:
                task += f"\n{opinions[-1]}"
        chair = AssistantAgent("chair", clients["chair"], system_message=CHAIR)
        decision.outcome = (await chair.run(task="\n".join(opinions))).messages[-1].to_text()
    # Nothing is acted on until the verdict is in.
    return decision.outcome if decision.verdict == "pass" else f"held for a person, since it is {decision.verdict}"


async def serve(file: str) -> None:
    try:
        print(f"{file}: {await decide(file)}")
    except openai.PermissionDeniedError as error:
        print(f"{file}: held for a person. {error.body['message']}")


async def main() -> None:
    async with http_client:
        await asyncio.gather(*map(serve, options.files))


asyncio.run(main())
