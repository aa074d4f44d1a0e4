"""Inspect's logs: JSON, or `.eval`, which is a zip of one JSON file a sample. Each sample of each epoch is a run."""

import io
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from unswayed.capture.values import fields, load_json
from unswayed.format.errors import InputError
from unswayed.importers.calls.call import CallLog
from unswayed.importers.inspect.messages import Store
from unswayed.importers.inspect.model_events import calls_in
from unswayed.importers.shapes import shaped
from unswayed.importers.source import Source

_HINT = "Keep the log as Inspect wrote it, or give each agent's model a base_url of `unswayed proxy`"
_SAMPLE_FILE = re.compile(r"samples/.*_epoch_[0-9]+(/sample)?\.json", re.DOTALL)
_HEADERS = (b"_journal/start.json", b"header.json")
_SAMPLE_BYTES = 512 * 2**20
_UNPACKED_BYTES = 4 * 2**30


class _Pools(Struct):
    messages: list[Any] = []


class _Sample(Struct):
    id: str | int
    epoch: int = 1
    target: str | list[str] | None = None
    events: list[dict[str, Any]] = []
    events_data: _Pools | None = None
    attachments: dict[str, str] = {}


class _Log(Struct):
    samples: list[dict[str, Any]] | None = None


def recognises(source: Source) -> bool:
    if source.is_archive:
        return any(name in source.data for name in _HEADERS)  # an archive lists its members' names in clear
    top = fields(source.first)
    return _is_sample(top) or ("version" in top and "task" in fields(top.get("eval")))


def _is_sample(value: Mapping[str, Any]) -> bool:
    return {"epoch", "events", "target"} <= value.keys()


def read(source: Source) -> Iterator[CallLog]:
    parts: set[str] = set()
    idle = []
    for path, written in _in_archive(source.data) if source.is_archive else _in_json(source):
        sample = shaped(written, _Sample, path)
        store = Store(sample.events_data.messages if sample.events_data else [], sample.attachments)
        calls = calls_in(sample.events, store, f"{path}.events")
        if not calls:
            idle.append(path)
            continue
        part = f"{sample.id}" if sample.epoch == 1 else f"{sample.id}-epoch-{sample.epoch}"
        part = f"{part}-{len(parts) + 1}" if part in parts else part
        parts.add(part)
        yield CallLog(part, calls, _HINT, _truth(sample.target))
    if idle and parts:
        source.warn(f"not read: {len(idle)} of the samples, which call no model, first {idle[0]}.")


def _truth(target: str | list[str] | None) -> str | None:
    """Of several targets any is right, which one truth cannot say."""
    targets = set(target if isinstance(target, list) else [target or ""])
    return (targets.pop().strip() or None) if len(targets) == 1 else None


def _in_json(source: Source) -> Iterator[tuple[str, Any]]:
    for root, document in source.roots:
        if _is_sample(fields(document)):
            yield root, document
        else:
            for place, sample in enumerate(shaped(document, _Log, root).samples or ()):
                yield f"{root}.samples[{place}]", sample


def _in_archive(data: bytes) -> Iterator[tuple[str, Any]]:
    # Inspect compresses with Zstandard, which came to the standard library in 3.14.
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # A sample that was run again is written again under the same name, and the last one counts.
            names = [name for name in dict.fromkeys(archive.namelist()) if _SAMPLE_FILE.fullmatch(name)]
            _require_readable({name: archive.getinfo(name).file_size for name in names})
            for name in names:
                (sample,) = load_json(archive.read(name).decode())
                yield f"{name}, $", sample
    except (InputError, RecursionError):
        raise
    except Exception as error:  # each method of compression has an error of its own
        raise InputError(
            f"the log is damaged or cut short ({str(error)[:100]}). Copy it again once the eval has ended."
        ) from None


def _require_readable(sizes: Mapping[str, int]) -> None:
    if any(name.endswith("/sample.json") for name in sizes):
        raise InputError("its samples are stored in chunks. Use the log that it was converted from.")
    if max(sizes.values(), default=0) > _SAMPLE_BYTES or sum(sizes.values()) > _UNPACKED_BYTES:
        raise InputError(
            f"it unpacks to over {_UNPACKED_BYTES >> 30} GiB, or a sample to over {_SAMPLE_BYTES >> 20} MiB. Split it."
        )
