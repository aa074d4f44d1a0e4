"""The forms that a reply is asked to take, and how each is read.

A reason for discarding a reply never quotes it: absences and warnings repeat the reason while the reply is sealed.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from unswayed.common.folding import fold
from unswayed.common.printable import encodable
from unswayed.format.errors import InputError
from unswayed.models import Model, Reply, Request
from unswayed.models.client import Client
from unswayed.models.fields import check_fields
from unswayed.voices.completion import split_reasoning

_STRING: dict[str, Any] = {"type": "string"}
# Providers that enforce a schema ignore or reject a numeric range, but all of them keep to a list.
_CONFIDENCE = {"type": "number", "enum": [step / 20 for step in range(21)]}
_ENDINGS = {
    "truncated": "it was cut off at the token limit",
    "refused": "the model refused",
    "unfinished": "the model stopped before a final reply",
}


class MalformedError(Exception):
    """A reply does not have the form that was asked for."""


def model_name(model: Model) -> str | None:
    name = getattr(model, "name", None)
    return name if isinstance(name, str) else None


def call(model: Model, request: Request) -> tuple[Reply, dict[str, Any]]:
    """The reply, and what to note beside it, in `run`."""
    reply = model(request)
    if not isinstance(reply, Reply | str):
        raise InputError(f"a model returned {type(reply).__name__}. Make it return a string or a Reply.")
    reply = Reply(reply) if isinstance(reply, str) else reply
    check_fields(reply, "a model's reply")
    fields: dict[str, Any] = vars(reply) | {"model": reply.model or model_name(model)}
    fields |= {name: encodable(value) for name, value in fields.items() if isinstance(value, str)}
    reply, run = Reply(**fields), fields | {"text": None, "model": None}
    run |= {"requested_model": model_name(model), "seed": request.seed}
    if isinstance(model, Client):
        run |= {"temperature": model.temperature, "max_tokens": model.max_tokens}
    return reply, {name: value for name, value in run.items() if value is not None}


@dataclass(frozen=True)
class Reading:
    """What a well-formed reply says. A moderator's outcome stands in `stance`."""

    text: str
    stance: str | None = None
    confidence: float | None = None
    addresses: dict[str, str] = field(default_factory=dict)


class Form:
    """Plain text, and the base of the forms in JSON."""

    schema: Mapping[str, Any] | None = None
    wording = ""

    def read(self, reply: Reply) -> Reading:
        """Raises MalformedError."""
        if reply.ending != "complete":
            raise MalformedError(_ENDINGS[reply.ending])
        text = split_reasoning(reply.text)[1].strip()
        if not text:
            raise MalformedError("it is empty")
        return self._read(text)

    def _read(self, text: str) -> Reading:
        return Reading(text)


class PositionForm(Form):
    """An answer with a stance and a confidence."""

    def __init__(self, options: Sequence[str] | None) -> None:
        self._options = options
        stance, choice = _choice(options, "your position in one to three words")
        self.schema = _object({"answer": _STRING, "stance": stance, "confidence": _CONFIDENCE})
        self.wording = (
            "Reply with one JSON object that has these keys.\n"
            '"answer": your position and your reasons, in full sentences.\n'
            f'"stance": {choice}.\n'
            '"confidence": how likely you are to be right, from 0 to 1.'
        )

    def _read(self, text: str) -> Reading:
        data = _first_object(text)
        answer, stance = _string(data, "answer"), _string(data, "stance")
        if self._options is None:
            return Reading(answer, stance.rstrip(".") or stance, _confidence(data.get("confidence")))
        spelling = {fold(option): option for option in self._options}
        option = spelling.get(fold(stance)) or spelling.get(fold(stance.rstrip(".")))
        if option is None:
            raise MalformedError("its stance is none of the options")
        return Reading(answer, option, _confidence(data.get("confidence")))


class SynthesisForm(Form):
    """A synthesis that addresses each divergence, with an outcome unless a count of votes gives that."""

    def __init__(self, keys: Sequence[str], options: Sequence[str] | None, *, outcome: bool) -> None:
        self._keys, self._outcome = keys, outcome
        outcomes = list(dict.fromkeys([*options, "undecided"])) if options else None
        asked = {"synthesis": "your conclusion, in full sentences"}
        asked |= {key: f"how disagreement {key} is settled, or why it stays open" for key in keys}
        self._echoes = {fold(f"{label}{words}") for key, words in asked.items() for label in ("", f"{key}:")}
        properties = dict.fromkeys(asked, _STRING)
        if outcome:
            properties["outcome"], asked["outcome"] = _choice(outcomes, "the decision in a few words")
        self.schema = _object(properties)
        lines = (f'"{key}": {meaning}.' for key, meaning in asked.items())
        self.wording = "\n".join(["Reply with one JSON object that has these keys.", *lines])

    def _read(self, text: str) -> Reading:
        data = _first_object(text)
        outcome = _string(data, "outcome") if self._outcome and data.get("outcome") else None
        synthesis, addresses = _string(data, "synthesis"), {key: _string(data, key) for key in self._keys}
        # Small models hand our own wording back, and that would pass gate G4 with nothing addressed.
        if any(fold(said).rstrip(".") in self._echoes for said in (synthesis, *addresses.values())):
            raise MalformedError("it only repeats the instructions")
        return Reading(synthesis, outcome, None, addresses)


def _choice(options: Sequence[str] | None, otherwise: str) -> tuple[dict[str, Any], str]:
    """The schema of a text that is one of the options, if there are any, and the same in words."""
    if not options:
        return _STRING, otherwise
    listed = ", ".join(json.dumps(option, ensure_ascii=False) for option in options)
    return _STRING | {"enum": list(options)}, f"exactly one of {listed}"


def _object(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _first_object(text: str) -> dict[str, Any]:
    """Models that are held to no schema put a code fence or a sentence around their JSON."""
    start = re.search(r'\{\s*"', text)
    try:
        data = json.JSONDecoder(strict=False).raw_decode(text, start.start())[0] if start else None
    except (ValueError, RecursionError):
        data = None
    if data is None:
        raise MalformedError("it holds no JSON object")
    return {key.lower(): value for key, value in data.items()}


def _string(data: Mapping[str, Any], key: str) -> str:
    value = data.get(key.lower())
    if type(value) in (int, float):
        return str(value)
    if not isinstance(value, str) or not value.strip():
        raise MalformedError(f"its `{key}` is missing or blank")
    return encodable(value.strip())


def _confidence(value: object) -> float:
    written = str(value).strip()
    try:
        number = float(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        raise MalformedError("its `confidence` is not a number from 0 to 1")
    return number
