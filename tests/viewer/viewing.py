"""A viewer on loopback, and a ledger with something for each of its screens."""

import contextlib
import html
import re
import subprocess
import threading
from unittest import mock

import httpx

from approved_runs import personas
from panels import QUESTION, TEXTS, answer, event, honest, leaky, opening, record, sayings, stream, tick, with_id
from support import UNSWAYED
from unswayed_cli.main import main
from unswayed_verifier.viewer.serving import Server


class Viewer:
    def __init__(self, address):
        self.address, self.origin = address, "/".join(address.split("/")[:3])
        self.client = httpx.Client(base_url=address, trust_env=False, timeout=60, follow_redirects=True)

    def get(self, page="", /, status=200, **fields):
        return _required(self.client.get(page, params=fields or None), status)

    def post(self, page, /, status=200, **fields):
        return _required(self.client.post(page, data=fields, headers={"Origin": self.origin}), status)

    def ids(self, **fields):
        """Those in the list, in its order."""
        rows = re.findall(r"<tr>\n<td><a [^>]*><bdi>(.*?)</bdi>", self.get(**fields).text)
        return list(map(html.unescape, rows))

    def marks(self, id, **fields):
        """Of the messages that a deliberation's page does not fold, in order."""
        return re.findall(r'class="message is-(\w+)"', self.get("deliberation", id=id, **fields).text)

    def everything(self, most=150):
        """The text of each page that the list leads to, by address."""
        pages, due = {}, ["./"]
        while due and len(pages) < most:
            if (link := due.pop(0)) not in pages:
                pages[link] = self.client.get(link).text
                due += [html.unescape(one) for one in re.findall(r'href="(\./[^"#]*)', pages[link]) if is_new(one)]
        return pages


def is_new(link):
    """Sorting, filtering and most named queries show nothing that the plain pages lack."""
    return not re.search(
        r"sort=|verdict=|label=|format=xlsx|name=(?!contaminated|unread)|^\./(sql|analysis|policy|)\?delib", link
    )


def _required(response, status):
    assert response.status_code == status, words(response)
    return response


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def values(response, name):
    return [html.unescape(one) for one in re.findall(rf'name="{name}" value="([^"]*)"', response.text)]


@contextlib.contextmanager
def viewing(*arguments):
    """The command, on a thread of this process."""
    started, found, serve = threading.Event(), [], Server.serve_forever

    def noting(server):
        found.append(server)
        started.set()
        serve(server, 0.01)

    def run():
        try:
            main.main(["view", "--no-browser", *map(str, arguments)], "unswayed", standalone_mode=False)
        finally:
            started.set()

    thread = threading.Thread(target=run, daemon=True)
    with mock.patch.object(Server, "serve_forever", noting):
        thread.start()
        started.wait(120)
    viewer = Viewer(found[0].address)
    viewer.launch_address = found[0].launch_address
    try:
        yield viewer
    finally:
        viewer.client.close()
        found[0].shutdown()
        thread.join()


@contextlib.contextmanager
def installed_viewer(*arguments):
    command = [UNSWAYED, "view", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Viewer(process.stdout.readline().strip())
        finally:
            process.terminate()


def long_agent(turns):
    """ana calls a tool again and again, and each prompt has all that went before. bo has answered by then."""
    history = [{"role": "user", "content": QUESTION}]
    events = [opening("observed", ("bo", "ana")), answer("bo")]
    for turn in range(1, turns):
        call = f'{{"lookup": "page {turn}"}}'
        events.append(event("step", by="ana", kind="tool_call", tool="lookup", text=call, prompt=list(history)))
        history.append({"role": "assistant", "content": call})
        history.append({"role": "tool", "name": "lookup", "content": f"Page {turn} of the manual says little."})
    approval = event("approval", by="dee", sources=["lookup"])
    return [*events, answer("ana", prompt=history), approval, event("close")]


def long_stream(ticks):
    """Its last prompt holds a loser of the second tick."""
    events = [stream(), *(tick(sayings(number), "scout") for number in range(1, ticks))]
    return [*events, tick(sayings(ticks), "critic", f"What next? {sayings(2)['critic']}"), event("close")]


def rerun():
    """Of `first`. cy's prompt remembers what ana answered then."""
    memory = f"{QUESTION}\nLast time ana said: {TEXTS['ana']}"
    later = [answer(name, f"On reflection I choose option {place}.") for place, name in enumerate(("ana", "bo"))]
    cy = answer("cy", "I follow the database.", prompt=memory)
    return [opening("observed", subject="Zoë Łukasz"), *later, cy, event("close", outcome="database")]


def quarter(ledger):
    record(ledger, honest("first", subject="Zoë Łukasz", labels={"team": "billing"}, at="2026-01-05T09:00:00Z"))
    record(ledger, leaky("leaky", subject="Ivo", labels={"team": "search"}, at="2026-02-05T09:00:00Z"))
    for number in (1, 2):
        opened, *rest = with_id(f"personas-{number}", personas())
        record(ledger, [opened | {"subject": f"Case {number}", "at": f"2026-03-0{number}T09:00:00Z"}, *rest])
    record(ledger, with_id("again", rerun()))
