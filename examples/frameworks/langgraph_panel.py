# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#   "langgraph>=1.3",
#   "langchain-openai",
#   "openinference-instrumentation-langchain",
#   "opentelemetry-instrumentation>=0.50b0",
#   "opentelemetry-sdk",
# ]
# ///
"""LangGraph. Every node reads the one `messages` list, so a node that runs later reads the earlier answers."""

from collections.abc import Callable

from langchain_core.messages import SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from openinference.instrumentation.langchain import LangChainInstrumentor
from panel import CHAIR, MODEL, PANEL, QUESTION, base_url, options, traced


def node(name: str, persona: str) -> Callable[..., MessagesState]:
    model = ChatOpenAI(model=MODEL, base_url=base_url(name))  # the line to change
    return lambda state: {"messages": [model.invoke([SystemMessage(persona), *state["messages"]])]}


graph = StateGraph(MessagesState)
for name, persona in {**PANEL, "chair": CHAIR}.items():
    graph.add_node(name, node(name, persona))
if options.leak:
    graph.add_edge(START, "ana").add_edge("ana", "bo").add_edge("bo", "cy")
else:  # the nodes of one step all start from the same state
    graph.add_edge(START, "ana").add_edge(START, "bo").add_edge(START, "cy")
graph.add_edge(list(PANEL), "chair")

with traced():
    LangChainInstrumentor().instrument()
    print(graph.compile().invoke({"messages": [QUESTION]})["messages"][-1].text)
