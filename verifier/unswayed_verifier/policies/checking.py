"""The public call: run each rule of a policy over the verified tables."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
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
from unswayed_verifier.policies.sheets import sheet_sql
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
            rules = self._run_all(connection)
        # No rows prove nothing where there was nothing to check, or where the filter may have left something out.
        for rule in rules:
            if rule.result == "pass" and (undecided or not count):
                rule.result = "unproven"
        worst_first: list[Result] = ["broken", "fail", "unproven", "pass"]
        result = min((rule.result for rule in rules), key=worst_first.index)
        checkpoint = b"" if isinstance(evidence, InMemory) else verify_head(evidence, trust).checkpoint.data
        return PolicyResult(result, rules, count, undecided, checkpoint.decode())

    def _run_all(self, connection: Connection) -> list[RuleResult]:
        """The spreadsheets are read meanwhile, so the rules that need none run first."""
        with ThreadPoolExecutor(1) as reader:
            used = {name for one in self._statements for name in one.reads} & self._folder.sheets.keys()
            sheets = {name: reader.submit(self._sheet_sql, name) for name in used}
            in_turn = sorted(self._rules, key=lambda rule: bool(rule[1] and rule[1].reads & used))
            run = {rule.file: self._run(connection, rule, one, sheets) if one else rule for rule, one in in_turn}
        return [run[file] for file in self._folder.rules]

    def _sheet_sql(self, name: str) -> str:
        file, *others = self._folder.sheets[name]
        if name in (*schema.TABLES, "losers", EVERY):
            raise InputError(f"{file.name} has the name of one of the ledger's tables. Rename it.")
        if others:
            raise InputError(f"{file} and {others[0]} would both be the table {name}. Keep only one.")
        columns = {column for one in self._statements if name in one.reads for column in one.columns}
        return sheet_sql(name, file, columns)

    def _run(
        self, connection: Connection, read: RuleResult, statement: Statement, sheets: Mapping[str, Future[str]]
    ) -> RuleResult:
        rule = RuleResult(read.file, read.title, read.sql)
        try:
            for name in sorted(statement.reads & sheets.keys()):
                connection.execute(sheets[name].result())
            connection.execute(rule.sql, statement.values or None)
            rule.columns = [column[0] for column in connection.description]
            rows = connection.fetchmany(MOST_ROWS + 1)
        except (duckdb.InterruptException, duckdb.IOException):
            raise
        except InputError as error:
            rule.error = str(error)
        except duckdb.PermissionException:
            rule.error = "a rule cannot open files. The file cases.csv in its folder is the table `cases`."
        except duckdb.Error as error:
            rule.error = str(failure(error))
        else:
            rule.rows, rule.more_rows = rows[:MOST_ROWS], len(rows) > MOST_ROWS
            rule.result = "fail" if rows else "pass"
        return rule
