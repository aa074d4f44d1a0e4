"""Reasoning that a provider puts at the start of the reply's own text, between tags other than `<think>`."""

_TAGS = {
    "<thought>": "</thought>",  # Gemini and Gemma
    "[THINK]": "[/THINK]",  # Magistral, where the server does not parse it
    "<seed:think>": "</seed:think>",
    "◁think▷": "◁/think▷",  # Kimi
}


def split_thoughts(text: str) -> tuple[str, str]:
    """The leading blocks of reasoning, and the reply that follows them."""
    thoughts, rest = [], text
    while opening := next(filter(rest.lstrip().startswith, _TAGS), None):
        thought, _, rest = rest.lstrip().removeprefix(opening).partition(_TAGS[opening])
        thoughts.append(thought)
    return ("\n".join(thoughts), rest.lstrip()) if thoughts else ("", text)
