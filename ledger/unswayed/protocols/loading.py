"""Reads a TOML spec into the types that Python callers build themselves."""

import dataclasses
import tomllib
from pathlib import Path
from typing import Any, TypeVar, get_args

from unswayed.format.errors import InputError
from unswayed.models import AnthropicModel, Model, OpenAIModel
from unswayed.models.client import Client
from unswayed.protocols.agents import Agent, Member, Moderator
from unswayed.protocols.specs import Panel, PanelProtocol, Stream
from unswayed.protocols.survey import Survey
from unswayed.protocols.templates import preset_name

SPEC_BYTES = 8 * 2**20
_PROVIDERS: dict[str, type[Client]] = {"openai": OpenAIModel, "anthropic": AnthropicModel}
_PROTOCOLS = (*get_args(PanelProtocol), "parallel-voice")
_T = TypeVar("_T")
_M = TypeVar("_M", bound=Member)


def load_spec(
    path: str | Path, *, id: str | None = None, model: str | None = None, base_url: str | None = None
) -> Panel | Stream:
    """Read a spec. `id` replaces its id, which defaults to the file's name; the others go into its `[model]`."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(SPEC_BYTES + 1)
        if len(data) > SPEC_BYTES:
            raise InputError(f"it is over the limit of {SPEC_BYTES >> 20} MiB. Shorten it.")
        table = tomllib.loads(data.decode("utf-8-sig"))
        table["id"] = table.get("id", path.stem) if id is None else id
        overrides = {name: value for name, value in (("name", model), ("base_url", base_url)) if value is not None}
        return _spec(table, _named(table.pop("model", {}), "`model`") | overrides, path.parent)
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.strerror}. Check the path."
    except UnicodeDecodeError:
        cause = "the text is not UTF-8. Save it as UTF-8."
    except (ValueError, RecursionError) as error:
        cause = f"it is not TOML: {error}. Correct that place."
    raise InputError(f"{path}: {cause}")


def _spec(table: dict[str, Any], shared: dict[str, Any], folder: Path) -> Panel | Stream:
    _respell(table, "protocol", "order")
    if table.get("protocol", "silent-start") not in _PROTOCOLS:
        raise InputError(f"the protocol {table['protocol']!r} is unknown. Choose one of: {', '.join(_PROTOCOLS)}.")
    if "name" in shared:
        table["model"] = _model(shared)
    if table.get("protocol") == "parallel-voice":
        del table["protocol"]
        return _build(Stream, table, "the spec")
    if "agents" in table:
        if not isinstance(table["agents"], list):
            raise InputError("`agents` is a list. Start each one with [[agents]].")
        table["agents"] = [
            _member(Agent, agent, f"agent {number}", shared, folder) for number, agent in enumerate(table["agents"], 1)
        ]
    if "moderator" in table:
        table["moderator"] = _member(Moderator, table["moderator"], "the moderator", shared, folder)
    return _build(Panel, table, "the spec")


def _member(cls: type[_M], value: Any, place: str, shared: dict[str, Any], folder: Path) -> _M:
    table = _named(value, place)
    _respell(table, "select")
    try:
        if "model" in table:
            own = _named(table["model"], "`model`")
            # A member on another server inherits nothing, so that no key goes to a server that it is not meant for.
            table["model"] = _model(own if "provider" in own or "base_url" in own else shared | own)
        if "survey" in table:
            survey = _table(table["survey"], "`survey`")
            _respell(survey, "mapping")
            if isinstance(file := survey.get("file"), str):
                survey["file"] = Path.home() / file[2:] if file.startswith("~/") else folder / file
            table["survey"] = _build(Survey, survey, "the survey")
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return _build(cls, table, place)


def _respell(table: dict[str, Any], *fields: str) -> None:
    """Fixed words are read as presets' names are: `Silent Start` is `silent-start`."""
    table.update({name: preset_name(table[name]) for name in fields if isinstance(table.get(name), str)})


def _named(value: Any, place: str) -> dict[str, Any]:
    """A member or a model, which may be given by its name alone."""
    return {"name": value} if isinstance(value, str) else _table(value, place)


def _model(table: dict[str, Any]) -> Model:
    provider = str(table.get("provider", "openai")).lower()
    if provider not in _PROVIDERS:
        raise InputError(
            f"the provider {provider!r} is unknown. Choose anthropic, or openai for any compatible server."
        )
    if "api_key" in table:
        raise InputError("a spec holds no key. Put it in an environment variable, and name that in `api_key_env`.")
    settings = {name: value for name, value in table.items() if name != "provider"}
    return _build(_PROVIDERS[provider], settings, "the model")


def _table(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{place} is not a table. Write it as {{ field = value }}.")
    return value


def _build(cls: type[_T], table: dict[str, Any], place: str) -> _T:
    fields = {field.name: field for field in dataclasses.fields(cls) if field.init}  # type: ignore[arg-type]
    for name in (name for name in table if name not in fields):
        raise InputError(f"{place} has the unknown field `{name}`. It takes: {', '.join(fields)}.")
    for name, field in fields.items():
        if name not in table and field.default is field.default_factory is dataclasses.MISSING:
            raise InputError(f"{place} lacks `{name}`. Add it.")
    return cls(**table)
