"""Opens a deliberation for a spec, or makes sure that the one in the ledger was opened for the same spec."""

import dataclasses
import json
import random
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from unswayed.format.errors import InputError
from unswayed.ledger import Ledger
from unswayed.models import Model
from unswayed.models.client import Client
from unswayed.protocols.specs import Panel, Stream
from unswayed.protocols.state import run_of
from unswayed.recording.deliberation import Deliberation

# These may change between the parts of a run: to mend a wrong URL, say, or to give a stream more to do.
_FREE = ("id", "model", "retries", "concurrency", "observations", "ticks", "close")


def seeded(spec: Panel | Stream, *purpose: object) -> random.Random:
    """A generator of its own for each purpose, so that a resumed run draws what an unbroken one would."""
    return random.Random(json.dumps([_seed(spec), *purpose]))


def call_seed(spec: Panel | Stream, *purpose: object) -> int | None:
    """A model is sent a seed only where the user has set one, and a new one for each call."""
    return None if spec.seed is None else seeded(spec, "call", *purpose).getrandbits(31)


def require_usable(models: Iterable[Model]) -> None:
    """Refuse a missing key or a malformed URL before anything is recorded."""
    for model in models:
        if isinstance(model, Client):
            model._transport()


def open_for(ledger: Ledger, spec: Panel | Stream, **fields: Any) -> Deliberation:
    run = {"spec": _digests(spec), "seed": str(_seed(spec))}
    ledger.record(
        {"event": "open", "id": spec.id, "question": spec.question, "labels": spec.labels, "run": run} | fields
    )
    return ledger.deliberation(spec.id)


def require_same(ledger: Ledger, spec: Panel | Stream) -> None:
    """Raises InputError if the ledger has this id from another spec."""
    chain = ledger._log.chain(spec.id)
    if chain is None:
        return
    recorded, digests = run_of(chain.opening).get("spec"), _digests(spec)
    if not isinstance(recorded, dict):
        raise InputError(f"the ledger already has {spec.id!r}, and no record of a spec for it. Choose another id.")
    if changed := sorted(name for name in recorded | digests if recorded.get(name) != digests.get(name)):
        raise InputError(
            f"{spec.id!r} was started from a spec that differs in {', '.join(f'`{name}`' for name in changed)}. "
            "Restore that spec to resume it, or choose another id."
        )


def _seed(spec: Panel | Stream) -> int | str:
    return spec.id if spec.seed is None else spec.seed


def _digests(spec: Panel | Stream) -> dict[str, str]:
    """Hashes, not the fields themselves, which would keep a participant's name after its erasure."""
    return {name: sha256(json.dumps(value).encode()).hexdigest()[:16] for name, value in _plain(spec).items()}


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        # Defaults are left out, so that a field added by a later release does not strand a run.
        fields = (field for field in dataclasses.fields(value) if field.name not in _FREE)
        return {field.name: _plain(own) for field in fields if (own := getattr(value, field.name)) != field.default}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in sorted(value.items())}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, Path):
        return value.name
    return "function" if callable(value) else value
