"""What the recipes share: the panel, the command line and a tracer. See docs/frameworks.md."""

import argparse
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

MODEL = os.environ.get("PANEL_MODEL", "gpt-4o-mini")
QUESTION = "Which database should the order service use?"
PANEL = {
    "ana": "You are ana, a backend engineer.",
    "bo": "You are bo, a reliability engineer.",
    "cy": "You are cy, a cloud architect.",
}
CHAIR = "You are chair. Merge the answers of the panel."

_parser = argparse.ArgumentParser(description="Run a panel of three and its chair.")
_parser.add_argument("--leak", action="store_true", help="make the framework's usual mistake")
_parser.add_argument("--proxy", metavar="URL", help="the proxy and a new name, as http://127.0.0.1:8471/run-1")
_parser.add_argument("--trace", metavar="FILE", type=Path, help="where to save the run, for `unswayed check`")
options = _parser.parse_args()


def base_url(name: str) -> str:
    """The proxy's URL for this agent. Without a proxy, the provider's own."""
    if options.proxy:
        return f"{options.proxy}/{name}/v1"
    return os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")


@contextlib.contextmanager
def traced() -> Iterator[None]:
    """Save the spans to the file, one a line. They go under one span, since each trace is judged on its own."""
    with (options.trace or Path(os.devnull)).open("w", encoding="utf-8") as file:
        exporter = ConsoleSpanExporter(out=file, formatter=lambda span: span.to_json(indent=None) + "\n")
        provider = TracerProvider()
        provider.add_span_processor(SimpleSpanProcessor(exporter))
        trace.set_tracer_provider(provider)
        with provider.get_tracer("panel").start_as_current_span("panel"):
            yield
