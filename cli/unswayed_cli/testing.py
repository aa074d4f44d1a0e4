"""What the pytest fixture gives a test: proxies on loopback, over a ledger and keys of the test's own."""

import contextlib
import shlex
import socket
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Self
from urllib.parse import quote

from unswayed import InputError, Ledger
from unswayed.common.direction import isolated
from unswayed.format.errors import missing_extra
from unswayed.proxy import create_proxy
from unswayed_cli.suite_approval import SuiteApproval
from unswayed_verifier import Filter, Judgement, verify
from unswayed_verifier.auditing.live import LiveRules
from unswayed_verifier.auditing.runs import runs_in_evidence
from unswayed_verifier.rules import digest
from unswayed_verifier.rules.results import Judged

_VERDICTS = ("pass", "fail", "unproven")
_GRACE_SECONDS = 5  # for a call that is still under way when the test ends


class Recording:
    """One run after another. Each starts at its first `base_url`, and ends at `assert_verdict`."""

    def __init__(self, folder: Path, approval: SuiteApproval | None = None) -> None:
        self._where, self._approval = folder / "ledger", approval
        self._cleanup = contextlib.ExitStack()
        self._ledger = self._cleanup.enter_context(Ledger.init(self._where, keys=folder / "keys"))
        self._lock = threading.Lock()
        self._proxies: dict[str, str] = {}  # by upstream
        self._runs = 0
        self._moderates: dict[str, bool] = {}  # by participant, in the run at hand

    @property
    def _id(self) -> str:
        return f"run-{self._runs}"

    def base_url(self, name: str, upstream: str, *, moderator: bool = False) -> str:
        """What this agent's client takes in place of `upstream`, the provider's base URL.

        The agent is on the panel from now on, so there is no pass if its calls miss the URL. A `moderator` may see
        everything.
        """
        with self._lock:
            if upstream not in self._proxies:
                self._proxies[upstream] = self._cleanup.enter_context(_serving(self._ledger, upstream))
            if name not in self._moderates:
                self._join(name, moderator)
            elif self._moderates[name] != moderator:
                raise InputError(f"{name!r} is given as a moderator and as a panellist. Give it one role.")
            url = f"{self._proxies[upstream]}/{self._id}/{quote(name, safe='')}"
        # Some SDKs, such as Anthropic's, add the /v1 themselves.
        return f"{url}/v1" if upstream.rstrip("/").endswith("/v1") else url

    def _join(self, name: str, moderator: bool) -> None:
        if not self._moderates:
            self._runs += 1
            opening = {"protocol": "observed", "question": "", "inferred_rounds": True}
            self._ledger.record({"event": "open", "id": self._id, **opening})
        self._ledger.record({"event": "join", "id": self._id, "name": name, "role": "moderator" if moderator else None})
        self._moderates[name] = moderator

    def assert_verdict(self, expected: str = "pass", *, judge: Judged | None = None, strict: bool = False) -> Judgement:
        """End the run, and fail the test with the findings unless it gets this verdict.

        `judge` is as `--judge`. With `strict`, a warning also keeps the run from passing.
        """
        __tracebackhide__ = True
        if expected not in _VERDICTS:
            raise InputError(f"there is no verdict {expected!r}. Expect one of: {', '.join(_VERDICTS)}.")
        if not self._moderates:
            raise AssertionError("no run was recorded. Give each agent a base_url() first, and a new one for each run.")
        self._moderates = {}
        self._ledger.deliberation(self._id).close()
        only = Filter(ids=[self._id])
        if self._approval:
            (run,) = runs_in_evidence(self._where, only)
            self._ledger.deliberation(self._id).approval(
                self._approval.for_run(run, judge, should_pass=expected == "pass")
            )
        (judgement,) = verify(self._where, only=only, judge=judge).deliberations
        warned = any(finding.severity == "warning" for finding in judgement.findings)
        verdict = "fail" if strict and warned else judgement.verdict
        if verdict != expected:
            covered = ", ".join(filter(None, [digest.coverage(judgement), digest.approver(judgement)]))
            heading = f"the verdict is {verdict.upper()}, not {expected.upper()} ({covered})"
            show = shlex.join(["unswayed", "--ledger", str(self._where), "show", self._id])
            lines = [heading, *map(str, digest.grouped(judgement.findings)), f"To read the run: {show}"]
            raise AssertionError(isolated("\n".join([*lines, *self._to_approve(judgement)])))
        return judgement

    def _to_approve(self, judgement: Judgement) -> Iterator[str]:
        if digest.unread([judgement]):
            file = str(self._approval.file) if self._approval else "approved.toml"
            yield f"To approve its prompts: {shlex.join(['unswayed', 'approve', str(self._where), '-o', file])}"
            flags = shlex.join([f"--unswayed-approved={file}", "--unswayed-update"])
            yield f"Or run pytest with {flags}, and read that file."

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        if self._moderates:
            warnings.warn("the panel was never judged. End the test with unswayed.assert_verdict().", stacklevel=1)


@contextlib.contextmanager
def _serving(ledger: Ledger, upstream: str) -> Iterator[str]:
    """A proxy in a thread. It is listening from the start, so the first call simply waits for it."""
    try:
        import uvicorn
    except ImportError:
        raise missing_extra("server") from None
    app = create_proxy(ledger, upstream, LiveRules(), moderators=(), labels={})
    # The suite's logging is left as it is.
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        date_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
