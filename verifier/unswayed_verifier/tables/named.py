"""The named queries. Each is a file in queries/, whose first line says what it shows.

Each reads from `chosen`: the deliberations that its parameters select.
"""

import functools
from collections.abc import Mapping
from importlib import resources
from typing import Any

from unswayed.common.times import from_micros
from unswayed.format.errors import InputError
from unswayed_verifier.auditing.filters import bound

PARAMETERS = ("from", "to", "label", "id")


@functools.cache
def names() -> dict[str, str]:
    """Each query's name and file."""
    files = sorted((resources.files("unswayed_verifier.tables") / "queries").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".sql"): file.read_text("utf-8") for file in files if file.name.endswith(".sql")}


def purpose(name: str) -> str:
    return names()[name].partition("\n")[0].removeprefix("-- ")


def literal(text: str) -> str:
    """A string as DuckDB reads it, in which a doubled quote is the only escape."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def sql(name: str, params: Mapping[str, Any]) -> str:
    """The whole statement, with the parameters written in, so that it also runs in plain DuckDB over an export."""
    if name not in names():
        raise InputError(f"there is no named query {name!r}. There are: {', '.join(names())}.")
    conditions = []
    for key, value in params.items():
        if key in ("from", "to"):
            time = from_micros(bound(value, end=key == "to")).replace(tzinfo=None)
            conditions.append(f"opened {'>=' if key == 'from' else '<='} TIMESTAMP '{time}'")
        elif key == "label" and "=" in str(value):
            label, _, wanted = str(value).partition("=")
            conditions.append(f"labels[{literal(label)}] = {literal(wanted)}")
        elif key == "id":
            conditions.append(f"id = {literal(str(value))}")
        elif key == "label":
            raise InputError(f"the label {value!r} is not of the form K=V. Pass --param label=team=search, say.")
        else:
            raise InputError(f"a named query has no parameter {key!r}. It takes: {', '.join(PARAMETERS)}.")
    comment, _, body = names()[name].partition("\n")
    chosen = "SELECT * FROM deliberations" + (" WHERE " + " AND ".join(conditions) if conditions else "")
    rest = f",{body.removeprefix('WITH')}" if body.startswith("WITH") else f"\n{body}"
    return f"{comment}\nWITH chosen AS ({chosen}){rest}".rstrip()
