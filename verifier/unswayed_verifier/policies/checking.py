"""The public call: run each rule of a policy over the verified tables."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import duckdb

from unswayed.common.progress import Progress
from unswayed.format.errors import InputError
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.core.steps import verify_head
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.policies.folder import Folder, read_folder, read_rule, title_of
from unswayed_verifier.policies.results import PolicyResult, Result, RuleResult
from unswayed_verifier.policies.sheets import add_sheet
from unswayed_verifier.rules.results import Judged
from unswayed_verifier.sources.opening import Where
from unswayed_verifier.tables import may_match, schema
from unswayed_verifier.tables.choosing import Filter, kept
from unswayed_verifier.tables.sql import (
    EVERY,
    Connection,
    InMemory,
    Statement,
    connect,
    failure,
    interruptible,
    retried,
    vetted,
)

MOST_ROWS = 1_000_000  # that are kept of one rule


def check_policy(
    folder: str | PathLike[str],
    where: Where | InMemory = None,
    *,
    only: Filter | None = None,
    trust: Trust | None = None,
    params: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> PolicyResult:
    """Run each .sql file in `folder`. The rules see only the deliberations that `only` keeps.

    `params` are bound to `$name` in the rules. A rule that cannot be run is `broken`, and the others still run.
    """
    policy = Policy(Path(folder), params or {})
    if isinstance(where, InMemory):
        return policy.check(where, only or Filter(), Trust(), progress)
    return retried(where, lambda evidence: policy.check(evidence, only or Filter(), trust or Trust(), progress))


def _require_there(connection: Connection, ids: Sequence[str]) -> None:
    """Or a mistyped id would go unchecked beside the others."""
    if ids:
        found = connection.execute(f"SELECT id FROM {EVERY} WHERE {kept(Filter(ids))}").fetchall()
        for missing in sorted(set(ids) - {id for (id,) in found}):
            raise InputError(f"there is no deliberation {missing!r}, so nothing was checked. See `unswayed list`.")


class Policy:
    def __init__(self, folder: Path, params: Mapping[str, Any]) -> None:
        self._folder: Folder = read_folder(folder)
        self._params = {name.lower(): value for name, value in params.items()}
        self._rules: list[tuple[RuleResult, Statement | None]] = [self._read(name) for name in self._folder.rules]
        self._statements = [statement for _, statement in self._rules if statement]

    def _read(self, name: str) -> tuple[RuleResult, Statement | None]:
        rule = RuleResult(name, name)
        try:
            rule.sql = read_rule(self._folder.rules[name])
            rule.title = title_of(rule.sql) or name
            return rule, vetted(rule.sql, self._params)
        except InputError as error:
            rule.error = str(error)
            return rule, None

    def check(
        self,
        evidence: Evidence | InMemory,
        only: Filter,
        trust: Trust,
        progress: Progress | None,
        judged: Judged | None = None,
    ) -> PolicyResult:
        tables = {"deliberations", EVERY, *(table for statement in self._statements for table in statement.tables)}
        with connect(evidence, progress, tuple(tables), judged, trust, only) as connection, interruptible(connection):
            _require_there(connection, only.ids)
            [(count,)] = connection.execute("SELECT count(*) FROM deliberations").fetchall()
            undecided = may_match.ids_of(connection, only, EVERY)
            faults = self._add_sheets(connection)
            rules = [self._run(connection, rule, one, faults) if one else rule for rule, one in self._rules]
        # No rows prove nothing where there was nothing to check, or where the filter may have left something out.
        for rule in rules:
            if rule.result == "pass" and (undecided or not count):
                rule.result = "unproven"
        worst_first: list[Result] = ["broken", "fail", "unproven", "pass"]
        result = min((rule.result for rule in rules), key=worst_first.index)
        checkpoint = b"" if isinstance(evidence, InMemory) else verify_head(evidence, trust).checkpoint.data
        return PolicyResult(result, rules, count, undecided, checkpoint.decode())

    def _add_sheets(self, connection: Connection) -> dict[str, str]:
        """Those that a rule reads. Returns, by table, why one could not be read."""
        faults = {}
        for name, files in self._folder.sheets.items():
            readers = [statement for statement in self._statements if name in statement.reads]
            try:
                if readers and name in (*schema.TABLES, "losers", EVERY):
                    raise InputError(f"{files[0].name} has the name of one of the ledger's tables. Rename it.")
                if readers and len(files) > 1:
                    raise InputError(f"{files[0]} and {files[1]} would both be the table {name}. Keep only one.")
                if readers:
                    add_sheet(connection, name, files[0], {column for one in readers for column in one.columns})
            except InputError as error:
                faults[name] = str(error)
        return faults

    def _run(
        self, connection: Connection, read: RuleResult, statement: Statement, faults: Mapping[str, str]
    ) -> RuleResult:
        rule = RuleResult(read.file, read.title, read.sql)
        rule.error = next((fault for name, fault in faults.items() if name in statement.reads), None)
        if rule.error:
            return rule
        try:
            connection.execute(rule.sql, statement.values or None)
            rule.columns = [column[0] for column in connection.description]
            rows = connection.fetchmany(MOST_ROWS + 1)
        except (duckdb.InterruptException, duckdb.IOException):
            raise
        except duckdb.PermissionException:
            rule.error = "a rule cannot open files. The file cases.csv in its folder is the table `cases`."
        except duckdb.Error as error:
            rule.error = str(failure(error))
        else:
            rule.rows, rule.more_rows = rows[:MOST_ROWS], len(rows) > MOST_ROWS
            rule.result = "fail" if rows else "pass"
        return rule
