"""Real transcripts for `check`: the sample debates of Du et al., and ten times as much in two ways."""

import json
import re
from collections.abc import Callable
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "shared/transcripts/du-debate"
TIMES = 10


def more_debates(debates: dict) -> dict:
    return {f"{question} ({copy})": debate for copy in range(TIMES) for question, debate in debates.items()}


def longer_texts(value: object) -> object:
    """Each word becomes ten different words, so a prompt still quotes the answers that it quoted."""
    if isinstance(value, list):
        return list(map(longer_texts, value))
    if not isinstance(value, dict):
        return value
    if "role" not in value:
        return {key: longer_texts(inner) for key, inner in value.items()}
    text = re.sub(r"\w+", lambda word: " ".join(f"{word[0]}{n or ''}" for n in range(TIMES)), value["content"])
    return value | {"content": text}


def write(folder: Path, grow: Callable[[dict], object]) -> Path:
    folder.mkdir()
    for file in SAMPLES.glob("*.json"):
        (folder / file.name).write_text(json.dumps(grow(json.loads(file.read_bytes()))))
    return folder
