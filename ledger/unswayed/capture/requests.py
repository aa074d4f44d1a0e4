"""All that a request shows the model, whether the proxy or a tracer caught it. This is the allow-list of fields."""

import itertools
import re
from collections.abc import Mapping
from typing import Any

from unswayed.capture.opaque import EARLIER_REPLY, hash_of, in_one_alphabet, opaque, quoted
from unswayed.capture.shown import ANY_TOOL, Shown
from unswayed.capture.values import as_text, fields, is_empty, items, snake_case, words

# Read by `read_request` in the order in which a model gets them.
_INSTRUCTIONS = ("system", "instructions", "systemInstruction", "system_instruction")
TURNS = ("messages", "contents", "input")
_CONVERSATION = {*_INSTRUCTIONS, *TURNS, *words("prompt images tools functions")}
_ALSO_SHOWN = words(
    "suffix prediction documents template chat_template chat_template_kwargs response_format output_format format "
    "json_schema grammar structured_outputs guided_json guided_choice guided_regex guided_grammar response_schema "
    "response_json_schema"
)
# These steer sampling, routing, billing or logging, and put no text before the model.
_NOT_SHOWN = words(
    "model models model_name stop stop_sequences logit_bias seed temperature top_p top_k min_p n max_tokens "
    "max_completion_tokens max_output_tokens frequency_penalty presence_penalty samplers reasoning_effort "
    "reasoning_format think verbosity tool_choice function_call modalities audio include truncation transforms "
    "stream_options service_tier speed inference_geo provider route fallbacks fallback_credit_token usage user "
    "metadata safety_identifier safety_settings moderation user_profile_id workspace_id billing_policy betas "
    "anthropic_version anthropic_beta access_programs storage_routing diagnostics cache_control prompt_cache_key "
    "prompt_cache_retention prompt_cache_options cache_salt keep_alive options prompt_mode citation_options "
    "session_id request_id "
    # Gemini's.
    "thinking_config thought_tag_marker response_mime_type response_modalities media_resolution routing_config "
    "model_selection_config model_armor_config labels image_config speech_config "
    # A tracer also logs the client's own arguments.
    "api_key api_base api_version base_url organization headers extra_headers default_headers timeout "
    "custom_llm_provider"
)
# Settings with fields of their own, which are allowed in their turn.
_SETTINGS = words("reasoning thinking text output_config context_management compaction thread resumption image")
_INSIDE_SETTINGS = words(
    "type effort summary generate_summary display verbosity mode edits trigger keep clear_at_least exclude_tools "
    "clear_tool_inputs task_budget context_compression block_binding"
)
_REASONING_CONTEXTS = ("auto", "current_turn", "all_turns")  # which of the reasoning that was sent is rendered
_MORE_OF_THE_REQUEST = words("extra_body model_kwargs generation_config tool_config google")
_EARLIER_REPLIES = words("previous_response_id previous_message_id previous_interaction_id")
# Stores at the provider. Each reply is added to its store, but so is anything else, by calls that are not recorded.
_STORES = words("conversation container")
_PROVIDER_SEARCHES = words("web_search_options search_parameters enable_search mcp_servers data_sources plugins")
_SEARCHING_MODEL = re.compile(r":online$|-search-(preview|api)|^(perplexity/)?sonar|^groq/compound|@preset/")
_NOT_RECORDED = "the provider adds text that is not recorded. Send the whole prompt instead"


def read_request(request: Mapping[str, Any]) -> Shown:
    """A request to OpenAI's chat, completions or Responses API, or to Anthropic's, Gemini's or Ollama's."""
    instructions, turns = conversation_in(request)
    shown = Shown()
    shown.add("system", instructions)
    shown.add_messages(turns)
    read_after_the_conversation(shown, request)
    return shown


def conversation_in(request: Mapping[str, Any]) -> tuple[list[Any], list[Any]]:
    """Its instructions, and its turns."""
    turns: list[Any] = []
    for some in request.get("messages"), _with_whole_turns(request.get("contents")), request.get("input"):
        if some is not None:
            turns += some if isinstance(some, list) else [some]
    return [request.get(name) for name in _INSTRUCTIONS], turns


def read_after_the_conversation(shown: Shown, request: Mapping[str, Any]) -> None:
    _add_prompt(shown, request.get("prompt"))
    if request.get("images"):
        shown.add("user", {"images": request["images"]})
    shown.add_tools(request.get("tools"))
    shown.add_tools(request.get("functions"))
    for name, value in request.items():
        if name not in _CONVERSATION:
            _add_field(shown, name, value)
    if _SEARCHING_MODEL.search(str(request.get("model"))):
        shown.lacks(f"with this model {_NOT_RECORDED}")
    _add_tool_choice(shown, request.get("tool_choice") or request.get("function_call"))


def _with_whole_turns(contents: Any) -> Any:
    """Gemini's SDKs hand a streamed reply back as one turn for each chunk."""
    turns: list[Any] = []
    for is_a_models, grouped in itertools.groupby(items(contents), _is_a_models_turn):
        run = list(grouped)
        turns += [{"role": "model", "parts": [part for turn in run for part in turn["parts"]]}] if is_a_models else run
    return turns or contents


def _is_a_models_turn(turn: Any) -> bool:
    return fields(turn).keys() == {"role", "parts"} and turn["role"] == "model" and isinstance(turn["parts"], list)


def _add_tool_choice(shown: Shown, choice: Any) -> None:
    if choice not in (None, {}, "auto", {"type": "auto"}, {"mode": "AUTO"}):
        shown.add("tools", as_text(choice), "tool_choice")
    shown.must_call = shown.must_call or _forced_call(choice)


def _add_prompt(shown: Shown, prompt: Any) -> None:
    if isinstance(prompt, dict):
        shown.opaque.append(opaque([prompt.get("id"), prompt.get("version")], "a prompt that the provider keeps"))
        shown.add("user", list(fields(prompt.get("variables")).values()))
    elif any(isinstance(piece, int | list) for piece in items(prompt)):
        shown.opaque.append(opaque(prompt, "a list of tokens"))
    else:
        shown.add("user", prompt)


def _add_field(shown: Shown, name: str, value: Any) -> None:
    known_as = snake_case(name)
    if known_as in _PROVIDER_SEARCHES and value not in (None, False, []):
        shown.lacks(f"with {quoted(name)} {_NOT_RECORDED}")
    elif is_empty(value) or known_as in _NOT_SHOWN:
        return
    elif known_as in _ALSO_SHOWN:
        shown.add("system", as_text(value))
    elif known_as in _SETTINGS:
        _add_setting(shown, name, value)
    elif known_as in _EARLIER_REPLIES:
        shown.opaque.append(opaque(value, EARLIER_REPLY))
    elif known_as in _STORES:
        add_store(shown, fields(value).get("id") or value, known_as)
    elif known_as == "cached_content":
        shown.opaque.append(opaque(value, "content that the provider has cached"))
    elif known_as == "continuation_token":
        shown.opaque.append(opaque(in_one_alphabet(value), "a token that resumes a reply"))
    elif known_as == "function_calling_config":
        _add_tool_choice(shown, value)
    elif known_as in _MORE_OF_THE_REQUEST and isinstance(value, dict):
        shown.extend(read_request(value))
    else:
        shown.add_unknown(name, value)


def _add_setting(shown: Shown, name: str, value: Any) -> None:
    if isinstance(value, list):
        for inner in value:
            _add_setting(shown, name, inner)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key in ("format", "instructions") or key in _EARLIER_REPLIES:
                _add_field(shown, "format" if key == "instructions" else key, inner)
            elif (name, key) == ("resumption", "token"):
                _add_field(shown, "continuation_token", inner)
            elif key not in _INSIDE_SETTINGS and not (key == "context" and inner in _REASONING_CONTEXTS):
                shown.add_unknown(f"{name}.{key}", inner)
    elif name == "thread" or " " in str(value):  # more than a word such as "high"
        shown.add_unknown(name, value)


def add_store(shown: Shown, id: Any, name: str) -> None:
    shown.opaque.append(opaque(id, f"a {name} that the provider keeps"))
    shown.issued.append(hash_of(id))
    shown.lacks(f"with {quoted(name)} {_NOT_RECORDED}")


def _forced_call(choice: Any) -> str | None:
    about = fields(choice)
    if name := fields(about.get("function")).get("name") or about.get("name") or about.get("toolName"):
        return str(name)
    return ANY_TOOL if (about.get("mode") or about.get("type") or choice) in ("required", "any", "ANY") else None
