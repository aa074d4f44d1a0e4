"""All that a request to OpenAI's or Anthropic's API shows the model, whether the proxy or a tracer caught it."""

from collections.abc import Mapping
from typing import Any

from unswayed.importers.messages import Shown
from unswayed.importers.shapes import fields, items

# Each of these has the provider add text of its own keeping to the prompt.
_KEPT_UPSTREAM = (
    "previous_response_id", "conversation", "container", "mcp_servers", "web_search_options", "data_sources",
    "cached_content", "plugins",
)  # fmt: skip
_ALSO_SHOWN = (
    "suffix", "prediction", "documents", "chat_template", "chat_template_kwargs", "response_format", "output_format",
    "json_schema", "grammar",
)  # fmt: skip


def shown_by(request: Mapping[str, Any]) -> Shown:
    shown = Shown()
    shown.add("system", [request.get("system"), request.get("instructions")])
    shown.add_messages(request.get("messages"))
    shown.add_messages(request.get("input"))
    prompt = request.get("prompt")
    if isinstance(prompt, dict):
        shown.lacks("the call uses a prompt that the provider keeps. Send its text instead")
    if any(isinstance(piece, int | list) for piece in items(prompt)):
        shown.lacks("the prompt is a list of tokens, which cannot be searched. Send it as text")
    else:
        shown.add("user", prompt)
    shown.add_tools(request.get("tools"))
    shown.add_tools(request.get("functions"))
    formats = (fields(request.get(key)).get("format") for key in ("text", "output_config"))
    for value in *map(request.get, _ALSO_SHOWN), *formats:
        if value:
            shown.add("system", {"input": value})
    for key in _KEPT_UPSTREAM:
        if request.get(key) not in (None, [], ""):
            shown.lacks(f"with `{key}` the provider adds text that is not recorded. Send the whole prompt instead")
    return shown
