"""Write the folder of each recipe that has none yet. A case that exists is never written again."""

import json
from typing import Any

from recipes import Recipe, admission, anchors, entries, files, gates, keys, proof, reruns
from run import CASES


def freeze(recipe: Recipe) -> None:
    folder = CASES / recipe.name
    if folder.exists():
        return
    folder.mkdir(parents=True)
    expected: dict[str, Any] = {"result": recipe.result, "reason": recipe.reason}
    if recipe.trust:
        (folder / "trust.toml").write_bytes(recipe.trust.encode())
        expected["arguments"] = ["--trust", "trust.toml", *(["--require", recipe.require] if recipe.require else [])]
    (folder / "expected.json").write_bytes(as_json(expected))
    evidence = recipe.evidence
    (folder / "evidence.json").write_bytes(evidence if isinstance(evidence, bytes) else as_json(evidence))


def as_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode() + b"\n"


if __name__ == "__main__":
    for module in (files, keys, entries, admission, anchors, gates, proof, reruns):
        for recipe in module.recipes():
            freeze(recipe)
