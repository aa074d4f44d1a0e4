"""All that a request shows the model, for each of the generating routes."""

from collections.abc import Mapping
from typing import Any

from unswayed.importers.messages import Shown
from unswayed.importers.source import fields, items

# Each of these has the provider add text of its own keeping to the prompt.
_KEPT_UPSTREAM = (
    "previous_response_id", "conversation", "container", "mcp_servers", "web_search_options", "data_sources",
    "cached_content", "plugins",
)  # fmt: skip
_ALSO_SHOWN = (
    "suffix", "prediction", "documents", "chat_template", "chat_template_kwargs", "response_format", "output_format",
    "json_schema", "grammar",
)  # fmt: skip
# The caller runs these tools, so their results come through here.
_CALLERS_TOOLS = (
    "function", "custom", "namespace", "bash", "text_editor", "computer", "memory", "local_shell", "apply_patch",
)  # fmt: skip


def shown_by(route: str, request: Mapping[str, Any]) -> Shown:
    shown = Shown()
    shown.add("system", [request.get("system"), request.get("instructions")])
    shown.add_messages(request.get("messages"))
    shown.add_messages(request.get("input"))
    prompt = request.get("prompt")
    if route == "responses" and prompt:
        shown.lacks("the call uses a prompt that the provider keeps. Send its text instead")
    if any(isinstance(piece, int | list) for piece in items(prompt)):
        shown.lacks("the prompt is a list of tokens, which cannot be searched. Send it as text")
    else:
        shown.add("user", prompt)
    shown.add_tools(request.get("tools"))
    shown.add_tools(request.get("functions"))
    for value in (
        *map(request.get, _ALSO_SHOWN),
        *(fields(request.get(k)).get("format") for k in ("text", "output_config")),
    ):
        if value:
            shown.add("system", {"input": value})
    for key in _KEPT_UPSTREAM:
        if request.get(key) not in (None, [], ""):
            shown.lacks(f"with `{key}` the provider adds text that the proxy cannot see. Send the whole prompt instead")
    for tool in map(fields, items(request.get("tools"))):
        if not str(tool.get("type") or "custom").startswith(_CALLERS_TOOLS):
            shown.lacks("the provider runs a tool itself, and the proxy cannot see what that returns")
    return shown
