"""Chromium and Firefox behind one interface, WebDriver BiDi. Each is started once for a test process.

    @pytest.mark.parametrize("name", BROWSERS)
    def test_it(name):
        with browser(name).profile() as profile:
            page = profile.open(url)
            page.click("button", "Send")
            page.says("#status", "Sent")
            assert not profile.faults

Neither browser can look up a host's name, so a page reaches loopback and nothing else.
"""

import atexit
import base64
import contextlib
import functools
import itertools
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
import pytest
from websockets.sync.client import connect

from support import program

BROWSERS = ("chromium", "firefox")
IN_EACH = [pytest.param(name, marks=pytest.mark.browser) for name in BROWSERS]
PHONE, DESK = (360, 740), (1000, 800)
TAB, ENTER, ESCAPE = "\ue004", "\ue007", "\ue00c"
PATIENCE = 60  # seconds
_CHROMIUM_FLAGS = [
    *"--headless --disable-gpu --disable-quic --no-first-run --no-proxy-server".split(),
    *"--disable-background-networking --disable-component-update --disable-sync".split(),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "dom.ipc.processPrelaunch.enabled": False,
}
_EVENTS = ["log.entryAdded", "network.beforeRequestSent", "browsingContext.userPromptOpened"]
_FIND = """(selector, text) => [...document.querySelectorAll(selector)]
    .find((element) => element.checkVisibility() && !element.disabled && element.textContent.includes(text))"""


class BrowserError(Exception):
    """The browser refused a command, or a script threw."""


def eventually(look, what):
    """The first true value of `look()`. `what()` describes the failure."""
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline, what()
        time.sleep(0.05)
    return found


@functools.cache
def browser(name):
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    folder = Path(tempfile.mkdtemp(prefix=f"{name}-"))
    stack.callback(shutil.rmtree, folder, ignore_errors=True)
    return {"chromium": _chromium, "firefox": _firefox}[name](stack, folder)


def _start(stack, folder, command, announcement):
    """Run a program until this process ends, and return the rest of the line in which it says where it listens."""
    log = folder / "log"
    with log.open("wb") as output:
        environment = os.environ | {"HOME": str(folder), "TMPDIR": str(folder)}
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment, process_group=0)
    stack.callback(process.wait)
    stack.callback(os.killpg, process.pid, signal.SIGKILL)
    rest = eventually(lambda: log.read_text().partition(announcement)[2], log.read_text)
    return rest.splitlines()[0]


def _chromium(stack, folder):
    options = {"binary": program("chromium"), "args": _CHROMIUM_FLAGS}
    port = _start(stack, folder, [program("chromedriver"), "--port=0"], "successfully on port ").rstrip(".")
    wanted = {"capabilities": {"alwaysMatch": {"webSocketUrl": True, "goog:chromeOptions": options}}}
    reply = httpx.post(f"http://127.0.0.1:{port}/session", json=wanted, timeout=PATIENCE, trust_env=False)
    assert reply.is_success, reply.text
    return Browser(stack, reply.json()["value"]["capabilities"]["webSocketUrl"])


def _firefox(stack, folder):
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in _FIREFOX_PREFERENCES.items()]
    (folder / "user.js").write_text("\n".join(lines))
    command = [program("firefox-esr"), "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port=0"]
    address = _start(stack, folder, command, "WebDriver BiDi listening on ")
    return Browser(stack, f"{address}/session", new_session=True)


class Browser:
    def __init__(self, stack, address, new_session=False):
        self._socket = stack.enter_context(connect(address, max_size=None, proxy=None, ping_interval=None))
        self._ids = itertools.count()
        self._events = []
        if new_session:
            self.send("session.new", capabilities={})
        self.send("session.subscribe", events=_EVENTS)

    def send(self, method, **params):
        """Any command of WebDriver BiDi."""
        id = next(self._ids)
        self._socket.send(json.dumps({"id": id, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE))).get("id") != id:
            self._events.append(message)
        if message["type"] == "error":
            raise BrowserError(f"{method}: {message['error']}: {message['message']}")
        return message["result"]

    def events(self, method, tabs):
        self.send("session.status")  # its reply comes after every event so far
        found = [event["params"] for event in self._events if event.get("method") == method]
        return [event for event in found if event.get("source", event).get("context") in tabs]

    @contextlib.contextmanager
    def profile(self):
        """One person's browser: its tabs share storage with each other, and with no other profile."""
        id = self.send("browser.createUserContext", acceptInsecureCerts=True)["userContext"]
        try:
            yield Profile(self, id)
        finally:
            self.send("browser.removeUserContext", userContext=id)


class Profile:
    def __init__(self, browser, id):
        self.browser, self.id = browser, id
        self._tabs = set()

    def open(self, url, size=DESK, script=None):
        """A new tab. `script` is a JavaScript function, run before the page's own at each load."""
        tab = self.browser.send("browsingContext.create", type="tab", userContext=self.id)["context"]
        self._tabs.add(tab)
        if script:
            self.browser.send("script.addPreloadScript", functionDeclaration=script, contexts=[tab])
        page = Page(self, tab)
        page.resize(size)
        page.go(url)
        return page

    @property
    def faults(self):
        """Uncaught errors and dialogs, so far."""
        logged = self.browser.events("log.entryAdded", self._tabs)
        dialogs = self.browser.events("browsingContext.userPromptOpened", self._tabs)
        return [entry["text"] for entry in logged if entry["type"] == "javascript"] + [d["message"] for d in dialogs]

    @property
    def requests(self):
        """The URL of each request, so far."""
        return [event["request"]["url"] for event in self.browser.events("network.beforeRequestSent", self._tabs)]


class Page:
    """Elements are named by a CSS selector and, where that is not enough, by some text that they hold."""

    def __init__(self, profile, tab):
        self._profile, self._browser, self._tab = profile, profile.browser, tab

    def send(self, method, **params):
        return self._browser.send(method, context=self._tab, **params)

    def go(self, url):
        self.send("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self.send("browsingContext.reload", wait="complete")

    def close(self):
        self.send("browsingContext.close")

    def resize(self, size):
        self.send("browsingContext.setViewport", viewport={"width": size[0], "height": size[1]})

    def _call(self, function, *texts):
        reply = self._browser.send(
            "script.callFunction",
            functionDeclaration=function,
            arguments=[{"type": "string", "value": text} for text in texts],
            target={"context": self._tab},
            awaitPromise=True,
        )
        if reply["type"] == "exception":
            raise BrowserError(reply["exceptionDetails"]["text"])
        return reply["result"]

    def run(self, function, *arguments):
        """Call a JavaScript function, which may be async. Its arguments and its result cross as JSON."""
        wrapped = f"async (json) => JSON.stringify((await ({function})(...JSON.parse(json))) ?? null)"
        return json.loads(self._call(wrapped, json.dumps(arguments))["value"])

    def wait(self, function, *arguments):
        """The function's first true result."""
        return eventually(lambda: self.run(function, *arguments), lambda: f"never true: {function}\n{self.text()}")

    def text(self, selector="body"):
        """What the elements that are visible show."""
        shown = "[...document.querySelectorAll(selector)].filter((element) => element.checkVisibility())"
        return self.run(f"(selector) => {shown}.map((element) => element.innerText).join('\\n')", selector)

    def says(self, selector, text):
        eventually(lambda: text in self.text(selector), lambda: f"{selector} never says {text!r}:\n{self.text()}")

    def _element(self, selector, text="", find=_FIND):
        def look():
            return self._call(find, selector, text).get("sharedId")

        return {"sharedId": eventually(look, lambda: f"there is no {selector} {text}:\n{self.text()}")}

    def _act(self, device, actions):
        self.send("browsingContext.activate")
        self.send("input.performActions", actions=[{"type": device, "id": device, "actions": actions}])

    def click(self, selector, text=""):
        """A page may still be drawing what was typed, so aim once the element is at rest, and again if it has left."""

        def clicked():
            element = self._element(selector, text)
            if not self._comes_to_rest(selector, text):
                return False
            move = {"type": "pointerMove", "x": 0, "y": 0, "origin": {"type": "element", "element": element}}
            try:
                self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])
            except BrowserError as error:
                if "move target out of bounds" not in str(error):
                    raise
                return False  # nothing was pressed
            return True

        eventually(clicked, lambda: f"{selector} {text} never stays on the screen:\n{self.text()}")

    def _comes_to_rest(self, selector, text):
        """Scroll to the element, and say whether it is in the same place a moment later."""
        self.send("browsingContext.activate")
        self.run(f"(selector, text) => ({_FIND})(selector, text)?.scrollIntoView({{block: 'center'}})", selector, text)
        place = f"(selector, text) => ({_FIND})(selector, text)?.getBoundingClientRect()"
        before = self.run(place, selector, text)
        time.sleep(0.1)
        return before is not None and before == self.run(place, selector, text)

    def press(self, keys):
        """Type wherever the focus is. TAB, ENTER and ESCAPE may be among the keys."""
        keys = keys.replace("\n", ENTER)
        self._act("key", [{"type": move, "value": key} for key in keys for move in ("keyDown", "keyUp")])

    def fill(self, selector, value):
        """Set a field or a select, as pasting or choosing does."""
        self._element(selector)
        self.run(
            f"""(selector, value) => {{
                const field = ({_FIND})(selector, "");
                field.focus();
                field.value = value;
                for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, {{bubbles: true}}));
            }}""",
            selector,
            value,
        )

    def upload(self, selector, *files):
        field = self._element(selector, find="(selector) => document.querySelector(selector)")
        self.send("input.setFiles", element=field, files=[str(Path(file).resolve()) for file in files])

    def download(self, selector, text=""):
        """Click, and return the file that is saved, in a new folder under the working one."""
        folder = Path(tempfile.mkdtemp(prefix="download-", dir=Path.cwd()))
        allowed = {"type": "allowed", "destinationFolder": str(folder)}
        self._browser.send("browser.setDownloadBehavior", downloadBehavior=allowed, userContexts=[self._profile.id])
        self.click(selector, text)

        def saved():
            files = [file for file in folder.iterdir() if not file.name.startswith(".")]
            whole = len(files) == 1 and files[0].suffix not in (".part", ".crdownload") and files[0].stat().st_size
            return whole and files[0]

        return eventually(saved, lambda: f"nothing was downloaded:\n{self.text()}")

    def screenshot(self, file):
        """Of the whole page, which must not scroll sideways."""
        self.send("browsingContext.activate")
        picture = self.send("browsingContext.captureScreenshot", origin="document")
        Path(file).write_bytes(base64.b64decode(picture["data"]))
        assert self.run("() => document.documentElement.scrollWidth <= innerWidth"), f"{file} scrolls sideways"
