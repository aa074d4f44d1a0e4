"""The `unswayed` fixture. pytest loads this module for every suite, so it imports nothing until the fixture is used."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from unswayed_cli.suite_approval import SuiteApproval
    from unswayed_cli.testing import Recording

_APPROVAL = pytest.StashKey["SuiteApproval"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group, judged_under = parser.getgroup("unswayed"), "The approval file that panels are judged under."
    group.addoption("--unswayed-approved", metavar="FILE", help=judged_under)
    parser.addini("unswayed_approved", judged_under)
    group.addoption(
        "--unswayed-update",
        action="store_true",
        help="Add to that file what all the runs that should pass have in common, as `unswayed approve --yes` does.",
    )
    group.addoption(
        "--unswayed-source",
        action="append",
        default=[],
        metavar="TOOL",
        help="With --unswayed-update: a tool whose results no panellist can influence. Repeatable.",
    )


def pytest_configure(config: pytest.Config) -> None:
    named, setting = config.getoption("unswayed_approved"), config.getini("unswayed_approved")
    file = config.invocation_params.dir / named if named else config.rootpath / setting if setting else None
    updates, sources = config.getoption("unswayed_update"), config.getoption("unswayed_source")
    if (updates and file is None) or (sources and not updates):
        raise pytest.UsageError("to update an approval, pass both --unswayed-approved=FILE and --unswayed-update.")
    if updates and config.getoption("numprocesses", None):
        raise pytest.UsageError("--unswayed-update compares all the runs, so it needs one process. Pass -n 0.")
    if file is not None:
        config.stash[_APPROVAL] = _suite_approval(file, sources, updates=updates)


def _suite_approval(file: Path, sources: list[str], *, updates: bool) -> "SuiteApproval":
    from unswayed import InputError
    from unswayed_cli.suite_approval import SuiteApproval

    try:
        return SuiteApproval(file, sources, updates=updates)
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


def pytest_sessionfinish(session: pytest.Session) -> None:
    approval = session.config.stash.get(_APPROVAL, None)
    if approval is not None and not approval.finish() and session.exitstatus == pytest.ExitCode.OK:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    approval = config.stash.get(_APPROVAL, None)
    for line in approval.remarks if approval else ():
        terminalreporter.write_line(f"unswayed: {line}")


@pytest.fixture
def unswayed(tmp_path_factory: pytest.TempPathFactory, pytestconfig: pytest.Config) -> Iterator["Recording"]:
    """Records a panel's calls to its models: give each agent a `base_url(...)`, run them, and `assert_verdict()`."""
    from unswayed_cli.testing import Recording

    with Recording(tmp_path_factory.mktemp("unswayed"), pytestconfig.stash.get(_APPROVAL, None)) as recording:
        yield recording
