"""What a model was shown: text that can be searched, opaque items, and the reason why that may not be all."""

import copy
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from unswayed.capture.opaque import not_understood
from unswayed.capture.parts import Content, Kind, Part
from unswayed.capture.values import as_text, fields, is_empty, items, snake_case, words
from unswayed.format.vocabulary import Message, Opaque

NO_PROMPT = "the file does not hold the prompt"
ANY_TOOL = "*"
INSTRUCTING = ("system", "developer", "tools")  # the roles that are no turn of the conversation

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "function": "tool", "ipython": "tool"}
# The caller runs these tools, so their results are in its next prompt.
_OWN_TOOLS = ("function", "custom", "namespace")
_PROVIDER_DEFINED_TOOLS = ("bash", "text_editor", "computer", "memory", "local_shell", "apply_patch")
_TOOL_TEXT = (
    "name", "description", "parameters", "arguments", "parameters_json_schema", "input_schema", "input_examples",
    "output_schema", "response", "response_json_schema", "format",
)  # fmt: skip
_TOOL_STRUCTURE = words(
    "type function custom tools function_declarations cache_control allowed_callers environment provider_options "
    "behavior"
)
_TOKENS_OF_A_TEMPLATE = 1000  # what a provider may add to any prompt
_TOKENS_OF_A_MESSAGE = 10
_TOKENS_OF_A_PROVIDER_DEFINED_TOOL = 5000


@dataclass
class Shown:
    messages: list[Message] = field(default_factory=list)
    gap: str | None = None
    cure: str | None = None  # for the gap, where the usual one for its source would not help
    caveat: str | None = None  # what its format may leave out unseen
    opaque: list[Opaque] = field(default_factory=list)
    emptied: bool = False  # a message holds nothing. On the wire that is so; in a log, it may have been dropped
    must_call: str | None = None  # the tool that it had to call in place of replying in words, or ANY_TOOL
    issued: list[str] = field(default_factory=list)  # hashes of the provider's stores that the reply will be added to
    # For each opaque item in a model's turn, by its hash: the words or the call that it came with.
    handed_back: dict[str, str] = field(default_factory=dict)
    _unplaced: list[Opaque] = field(default_factory=list)  # those that wait for their turn's words
    _tools_called: dict[str, str] = field(default_factory=dict)  # by the id of the call
    _added_tokens: int = 0  # by tools whose descriptions the provider writes

    def add(self, role: str, content: Any, name: str | None = None) -> None:
        """Add one message's text or parts."""
        self._add(role, Content().read(content), name)

    def add_messages(self, messages: Any) -> None:
        for message in messages if isinstance(messages, list) else [messages]:
            if not isinstance(message, dict):
                self.add("user", message)
                continue
            role, name = message.get("role"), message.get("name")
            role = _ROLES.get(role.lower(), role.lower()) if isinstance(role, str) else ""
            content = Content().read(message, "result" if role == "tool" else "text")
            is_blank = not any(part.text or part.name for part in content.parts) and not content.opaque
            self.emptied |= role == "user" and is_blank
            self._add(role, content, name if role and isinstance(name, str) else None)

    def _add(self, role: str, content: Content, name: str | None) -> None:
        self._tools_called |= {
            part.call_id: part.name for part in content.parts if part.kind == "call" and part.call_id
        }
        for part_role, text, part in _passages(content.parts, role):
            tool = self._tools_called.get(part.call_id) or part.name if part.kind == "result" else None
            self.messages.append(Message(part_role, text, tool or name))
        if role in ("assistant", ""):
            self._place(content)
        else:
            self._unplaced.clear()
        self.opaque += content.opaque
        self.emptied |= content.emptied
        self.add_tools(content.tools)

    def _place(self, content: Content) -> None:
        """Reasoning may be an item of its own, before the one with the words."""
        self._unplaced += [item for item in content.opaque if not item.unknown]
        if said := next((part for part in content.parts if part.kind in ("text", "call") and part.text.strip()), None):
            self.handed_back |= dict.fromkeys((item.hash for item in self._unplaced), said.text)
            self._unplaced.clear()

    def add_tools(self, tools: Any) -> None:
        """Only what the model reads of each. The rest of a tool's entry may hold its credentials."""
        for entry in filter(None, map(fields, items(tools))):
            inner = fields(entry.get("function") or entry.get("custom"))
            tool = {snake_case(key): value for key, value in (*entry.items(), *inner.items())}
            self.add("tools", [as_text(tool[key]) for key in _TOOL_TEXT if tool.get(key)])
            members = tool.get("tools") or tool.get("function_declarations")
            self.add_tools(members)
            # Gemini's own tools have no type and no name, and may stand beside functions: {"google_search": {}}.
            only_declares = members and sum(value is not None for value in tool.values()) == 1
            type_ = str(tool.get("type") or ("function" if tool.get("name") or only_declares else ""))
            if type_.startswith(_PROVIDER_DEFINED_TOOLS) or fields(tool.get("environment")).get("type") == "local":
                self._added_tokens += _TOKENS_OF_A_PROVIDER_DEFINED_TOOL
            elif type_ in _OWN_TOOLS:
                for key in sorted(tool.keys() - _TOOL_STRUCTURE - set(_TOOL_TEXT)):
                    self.add_unknown(key, tool[key])
            else:
                self.lacks("the provider runs a tool itself, and what that returns is not recorded")

    def add_unknown(self, name: str, value: Any) -> None:
        """A field whose meaning is not known. Only its hash is kept, since it may be a credential."""
        if not is_empty(value) and not isinstance(value, int | float):
            self.opaque.append(not_understood("field", name, value))

    def extend(self, more: "Shown") -> None:
        self.messages += more.messages
        self.opaque += more.opaque
        self.issued += more.issued
        self.handed_back |= more.handed_back
        self.emptied |= more.emptied
        self.gap, self.caveat = self.gap or more.gap, self.caveat or more.caveat
        self.must_call = self.must_call or more.must_call
        self._added_tokens += more._added_tokens

    def copy(self) -> "Shown":
        """One that can be added to without changing this."""
        return Shown(**{name: copy.copy(value) for name, value in vars(self).items()})

    def lacks(self, reason: str, cure: str | None = None) -> None:
        if not self.gap:
            self.gap, self.cure = reason, cure

    def could_fill(self, tokens: int) -> bool:
        """Whether a model that read so many tokens may have read this and nothing else."""
        if not all(item.unknown for item in self.opaque):  # a file or an earlier reply may be of any length
            return True
        # No token is shorter than a byte.
        most = sum(len(message.content.encode()) + _TOKENS_OF_A_MESSAGE for message in self.messages)
        return tokens <= most + self._added_tokens + _TOKENS_OF_A_TEMPLATE

    @property
    def distinct_opaque(self) -> list[Opaque]:
        return list(dict.fromkeys(self.opaque))

    @property
    def has_tools(self) -> bool:
        """A message of theirs that has a name is only the `tool_choice`."""
        return any(message.role == "tools" and message.name is None for message in self.messages)

    @property
    def question(self) -> str:
        return next((message.content for message in self.messages if message.role == "user"), "")


def _role_of(part: Part, role: str) -> str:
    """Providers put a tool's result in a user's turn, or in an item that has no role."""
    if part.kind == "result":
        return "tool"
    if role:
        return role
    return {"text": "user", "foreign": "tool"}.get(part.kind, "assistant")


def _passages(parts: list[Part], role: str) -> Iterator[tuple[str, str, Part]]:
    """Each with its role and its first part.

    A model's turn is split as its reply was, so that the verifier knows it for its own. Each call has its own result.
    """

    def passage_of(part: Part) -> tuple[str, Kind, str, str]:
        return _role_of(part, role), part.kind, *((part.name, part.call_id) if part.kind == "result" else ("", ""))

    for (part_role, kind, _, _), grouped in itertools.groupby(parts, passage_of):
        group = list(grouped)
        texts = [part.text for part in group if part.text]
        for text in texts if kind in ("call", "reasoning") else ["\n".join(texts)]:
            # A ReAct loop appends the tool's result to the model's own turn.
            action, mark, result = text.partition("\nObservation:")
            if part_role == "assistant" and kind == "text" and mark and "Action" in action:
                yield from ((part_role, action, group[0]), ("tool", mark.lstrip() + result, group[0]))
            elif text:
                yield part_role, text, group[0]
