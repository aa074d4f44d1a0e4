import contextlib

import httpx
import pytest

from forking import Forked
from people import People
from unswayed import Ledger, Participant
from unswayed.remote import Invitation

TOKEN = "a-token-for-these-tests-only"


class Server:
    """`unswayed serve` on a free loopback port, and clients that each have a key folder of their own."""

    def __init__(self, home, stack):
        self.home, self.token, self._stack = home, TOKEN, stack
        self.log = home / "server.log"
        self.start(0)

    def start(self, port, patch=""):
        env = {"UNSWAYED_TOKEN": TOKEN, "BEFORE_THE_COMMAND": patch}
        self.process = Forked("serve", "--port", port, env=env, log=self.log)
        self.url = self.process.first_line
        assert self.url, self.log.read_text()

    def stop(self):
        self.process.kill()

    def resume(self):
        self.start(httpx.URL(self.url).port)

    def restart_with(self, patch):
        """`patch` is Python that runs in the server first."""
        self.stop()
        self.start(0, patch)

    def facilitator(self, folder="facilitator"):
        return self._stack.enter_context(Ledger(self.url, keys=self.home / folder, token=TOKEN))

    def panel(self, id="db", **fields):
        people = [Participant(name, "person", status) for status, name in enumerate(["ana", "bo", "cy"])]
        return self.facilitator().open(id, "Which database?", people, **fields)

    def guest(self, link, folder):
        return self._stack.enter_context(Invitation(link, keys=self.home / folder))

    def guests(self, panel):
        return [self.guest(link, name) for name, link in panel.invitations().items()]

    def request(self, route, body=None, *, guest=None, token=TOKEN, **query):
        """A bare request, as the facilitator or with a guest's headers."""
        headers = guest._log.client.connection.headers if guest else {"Authorization": f"Bearer {token}"}
        return httpx.request(
            "GET" if body is None else "POST",
            f"{self.url}v1/{route}",
            params=query,
            content=body,
            headers=headers if token else {},
            trust_env=False,
            timeout=60,
        )

    def stored(self):
        """Every byte in the ledger's folder."""
        return b"".join(file.read_bytes() for file in (self.home / "ledger").iterdir())


@pytest.fixture
def server(home):
    Ledger.init(origin="example.com/test").close()
    with contextlib.ExitStack() as stack:
        running = Server(home, stack)
        stack.callback(running.stop)
        yield running
    assert "Traceback" not in running.log.read_text()
    assert TOKEN not in running.log.read_text()


@pytest.fixture
def people(request, server):
    """In the browser that `scenarios.in_both_browsers` names."""
    with contextlib.ExitStack() as stack:
        people = People(request.param, stack, server)
        yield people
        for person in people.everyone:
            assert not person.profile.faults
            assert not person.net.carried(server.token)
