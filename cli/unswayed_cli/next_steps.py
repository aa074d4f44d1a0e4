"""The command that approves what a `check` or a `verify` found unread, ready to be pasted."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from unswayed.drafting.approval_file import Approved
from unswayed.store.database import locate
from unswayed.store.reading import LEDGER_FILE, is_postgres

_FILE = "approved.toml"
_MOST_FILES = 5


def approve_files(options: Mapping[str, Any], judge: str | None, approved: Approved | None) -> str:
    """`options` are those by which the transcripts were read."""
    files = options["files"]
    flags = [("--moderator", name) for name in options["moderators"]]
    flags += [("--column", f"{field}={name}") for field, name in options["columns"].items()]
    flags += [(f"--{name.replace('_', '-')}", options[name]) for name in ("format", "rows", "date_order", "agent_from")]
    flags.append(("--judge", judge))
    file = approved.file if approved else _FILE
    words = [word for flag in flags if flag[1] for word in flag] + ["--in-order"] * options["in_order"]
    listed = shlex.join(files) if len(files) <= _MOST_FILES else "FILE..."
    then = "" if approved else f"    # then check again, with --approved {_FILE}"
    return f"unswayed approve {listed} {shlex.join([*words, '-o', file])}{then}"


def approve_evidence(where: str, judge: str | None) -> str:
    words = ["--judge", judge] if judge else []
    if is_postgres(where):  # its address may hold a password
        return shlex.join(["unswayed", "approve", *words]) + " --by YOUR_NAME    # on this ledger"
    if not (Path(where) / LEDGER_FILE).exists() and Path(where).name != LEDGER_FILE:
        return shlex.join(["unswayed", "approve", *words]) + " --by NAME    # on its ledger; then prove or export again"
    return shlex.join(["unswayed", "approve", *([] if where == locate(None) else [where]), *words]) + " --by YOUR_NAME"
