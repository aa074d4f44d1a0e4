"""The named queries. Each is a file in queries/, whose first line says what it shows.

Each reads from `chosen`: the deliberations that its parameters select. Those that compare stances read the
answers from `stanced`, and each panel's truth and outcome from `settled`.
"""

import functools
import re
from collections.abc import Mapping
from importlib import resources
from typing import Any, TypeAlias

from unswayed.format.errors import InputError
from unswayed_verifier.tables.choosing import Filter, as_typed, folded, kept
from unswayed_verifier.tables.choosing import literal as literal

PARAMETERS = ("from", "to", "label", "id", "subject")
# Unread passages that differ only in such words, as times and ids are, count as one. The bound keeps `re` quick.
WORD_WITH_A_DIGIT = "[A-Za-z-]{0,40}[0-9][0-9A-Za-z-]*"
# A named query's parameters, or the filter that they would spell.
Choice: TypeAlias = Mapping[str, Any] | Filter
# The rows of a SELECT that have a `stance`. Their `gist` leaves out case, spacing and edge punctuation, and gives a
# number by its value. It is plain SQL, so that a named query also runs in plain DuckDB.
_WITH_GIST = r"""
    SELECT *, CASE WHEN bare = '' THEN trim(stance)
                   WHEN regexp_full_match(bare, '[-+]?[1-9]\d{0,2}(,\d{3}){1,4}(\.\d+)?')
                        THEN replace(bare, ',', '')::DOUBLE::VARCHAR
                   WHEN regexp_full_match(bare, '[-+]?(\d{1,15}([.,]\d+)?|\.\d+)%?')
                        THEN replace(replace(bare, ',', '.'), '%', 'e-2')::DOUBLE::VARCHAR
                   ELSE bare END AS gist
    FROM (SELECT *, regexp_replace(lower(stance), '^[\s*_"''`“‘(\[]+|[\s*_"''`”’)\].,;:!?。]+$|\s', '', 'g') AS bare
          FROM (ROWS) WHERE trim(stance) <> '')
"""
_ROWS_WITH_GIST = {
    "stanced": "FROM answers WHERE deliberation IN (SELECT id FROM chosen)",
    "settled": """SELECT id AS deliberation, unnest(['truth', 'outcome']) AS what,
                       unnest([coalesce(h.truth, d.truth), outcome]) AS stance
                FROM chosen d LEFT JOIN hindsights h ON h.deliberation = d.id AND h.stands AND h.tick IS NULL""",
}


@functools.cache
def names() -> dict[str, str]:
    """Each query's name and file."""
    files = sorted((resources.files("unswayed_verifier.tables") / "queries").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".sql"): file.read_text("utf-8") for file in files if file.name.endswith(".sql")}


def purpose(name: str) -> str:
    return names()[name].partition("\n")[0].removeprefix("-- ")


def spelled(text: str) -> str:
    """A name as the files spell it."""
    return text.strip().lower().replace("_", "-")


def compares_stances(name: str) -> bool:
    return "FROM stanced" in names().get(name, "")


def filter_of(params: Choice) -> Filter:
    if isinstance(params, Filter):
        return params
    for key in (key for key in params if key not in PARAMETERS):
        raise InputError(f"a named query has no parameter {key!r}. It takes: {', '.join(PARAMETERS)}.")
    labels = {}
    if "label" in params:
        key, equals, value = str(params["label"]).partition("=")
        if not equals:
            raise InputError(f"the label {key!r} is not of the form K=V. Pass --param label=team=search, say.")
        labels[key] = value
    ids, subjects = ([str(params[key])] if key in params else [] for key in ("id", "subject"))
    return as_typed(ids, labels, params.get("from"), params.get("to"), subjects)


def with_filter(sql_or_name: str, params: Mapping[str, Any], only: Filter | None) -> tuple[Choice, Filter]:
    """The parameters to run it with, and the filter for its tables. A named query chooses for itself."""
    if only is None or only == Filter():
        return params, Filter()
    if spelled(sql_or_name) not in names():
        return params, only
    if params:
        raise InputError("a named query takes filters or parameters, since they say the same. Use only one kind.")
    return only, Filter()


def chosen(params: Choice) -> str:
    """A SELECT of the deliberations that the parameters choose."""
    only = filter_of(params)
    return "SELECT * FROM deliberations" + ("" if only == Filter() else f" WHERE {kept(only)}")


def sql(name: str, params: Choice, answers: str | None = None) -> str:
    """The whole statement, with the parameters written in, so that it also runs in plain DuckDB over an export.

    `answers` is a SELECT that takes the place of that table.
    """
    if name not in names():
        raise InputError(f"there is no named query {name!r}. There are: {', '.join(names())}.")
    comment, _, body = names()[name].partition("\n")
    body = re.sub(r"folded\((\w+)\)", lambda call: folded(call[1]), body)  # plain DuckDB lacks our macro
    body = body.replace("WORD_WITH_A_DIGIT", literal(WORD_WITH_A_DIGIT))
    shared = f"chosen AS ({chosen(params)})"
    if answers:
        shared += f", answers AS (\n{answers}\n)"
    for table, rows in _ROWS_WITH_GIST.items():
        if f"FROM {table}" in body:
            shared += f", {table} AS ({_WITH_GIST.replace('ROWS', rows)})"
    rest = f",{body.removeprefix('WITH')}" if body.startswith("WITH") else f"\n{body}"
    return f"{comment}\nWITH {shared}{rest}".rstrip()
