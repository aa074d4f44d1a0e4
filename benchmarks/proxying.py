"""What the guarded proxy costs, in front of a model on loopback that answers at once."""

import asyncio
import contextlib
import http.client
import json
import multiprocessing
import random
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from measuring import UNSWAYED, medians, resident, seconds
from workload import prose

from released import FORMAT_2, release

Row = tuple[str, str, str, str, str, bool]
Messages = list[dict[str, Any]]

_PANEL = [f"agent-{seat}" for seat in range(5)]
_PROMPT_BYTES = 8000
_DECISIONS = 24  # in a round. Short rounds in turn let a busy spell of the disk fall on both proxies alike
_TOOLS = [{"type": "function", "function": {"name": "lookup"}}]
_APPROVAL = """
by = "dee"
sources = ["lookup"]
[[opening]]
of = "{name}"
messages = [{{role = "system", text = "You are {name}."}}, {{role = "user", text = "Review this: {{{{same:file}}}}"}}]
"""


class _Model(asyncio.Protocol):
    """It calls the tool if one is offered, and else answers."""

    def connection_made(self, transport: Any) -> None:
        self._transport, self._request, self._chance = transport, b"", random.Random()

    def data_received(self, data: bytes) -> None:
        self._request += data
        head, _, body = self._request.partition(b"\r\n\r\n")
        if not body or len(body) < int(head.lower().partition(b"content-length:")[2].split()[0]):
            return
        self._request, words = b"", prose(self._chance, 68)
        call = {"id": "1", "function": {"name": "lookup", "arguments": json.dumps({"query": words[:80]})}}
        message = {"role": "assistant"} | ({"tool_calls": [call]} if b'"tools"' in body else {"content": words})
        reply = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        start = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n" % len(reply)
        self._transport.write(start + reply)


async def _serve(listener: socket.socket) -> None:
    await (await asyncio.get_running_loop().create_server(_Model, sock=listener)).serve_forever()


@contextlib.contextmanager
def _proxy(program: list[str] | None = None, names: list[str] = _PANEL) -> Iterator[tuple[str, int]]:
    """Ours with its guard, or another program without. Yields its address and its process id."""
    folder = Path(mkdtemp(dir="."))
    head, opening = _APPROVAL.split("[[opening]]")
    (folder / "approved.toml").write_text(head + "".join(f"[[opening]]{opening.format(name=name)}" for name in names))
    command = [*(program or [UNSWAYED]), "--ledger", str(folder / "ledger")]
    subprocess.run([*command, "init"], capture_output=True, check=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        model = multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(_serve(listener)))
        model.start()
        flags = ["--port=0", f"--upstream=http://127.0.0.1:{listener.getsockname()[1]}"]
    flags += [] if program else ["--guard", f"--approved={folder / 'approved.toml'}"]
    with subprocess.Popen([*command, "proxy", *flags], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as proxy:
        try:
            yield proxy.stdout.readline().decode().strip().removeprefix("http://"), proxy.pid
        finally:
            proxy.terminate()
            model.terminate()


def _post(connection: http.client.HTTPConnection, path: str, body: dict[str, Any] | bytes) -> Any:
    headers = {"authorization": "Bearer sk-proj-Zx81kQ0pL7vB2mN4cR6t"}
    connection.request("POST", path, body if isinstance(body, bytes) else json.dumps(body).encode(), headers)
    response = connection.getresponse()
    answer = json.load(response)
    if response.status != 200 or answer.get("verdict", "pass") != "pass":
        raise SystemExit(f"the proxy answered {path} with {answer}")
    return answer


def _file(size: int = _PROMPT_BYTES) -> str:
    return prose(random.Random(), size // 4)[:size]


def _opening(name: str, file: str) -> Messages:
    return [{"role": "system", "content": f"You are {name}."}, {"role": "user", "content": f"Review this: {file}"}]


def _decide(address: str, files: list[str]) -> None:
    """For each file, five personas are called in turn, and then the deliberation is closed."""
    with contextlib.closing(http.client.HTTPConnection(address)) as connection:
        for file in files:
            id = random.randbytes(8).hex()
            for name in _PANEL:
                _post(connection, f"/{id}/{name}/v1/chat/completions", {"messages": _opening(name, file)})
            _post(connection, f"/{id}/close", {})


def _calls_a_second(address: str, clients: int) -> float:
    batches = [[_file() for _ in range(_DECISIONS // clients)] for _ in range(clients)]
    with ThreadPoolExecutor(clients) as pool:
        return _DECISIONS * len(_PANEL) / seconds(lambda: list(pool.map(_decide, [address] * clients, batches)))


def _as_installed(released: list[str]) -> list[str]:
    """It did not depend on these two, which uvicorn would use wherever it found them."""
    *python, code = released
    return [*python, f"import sys; sys.modules.update(httptools=None, uvloop=None); {code}"]


def proxy_rate(new_ledger: Callable[[], Path]) -> Iterator[Row]:
    """The time includes each close, which only ours answers with a verdict."""
    with release(FORMAT_2) as released, _proxy() as (ours, _), _proxy(_as_installed(released)) as (theirs, _):
        for clients in 1, 8:
            measures = (lambda one=one, count=clients: _calls_a_second(one, count) for one in (ours, theirs))
            mine, baseline = medians(*measures, rounds=21)
            work = f"`proxy --guard`, prompts of 8 kB, {clients} at a time"
            compared = f"{FORMAT_2} without a guard: {baseline:,.0f}/s"
            yield work, f"{mine:,.0f}/s", compared, f"{mine / baseline:.2f}×", "≥ 1", mine >= baseline


def _turn_times(opening: int, kept: int) -> list[float]:
    """The median seconds of a call in each turn. Sixty agents call a tool, so that every prompt is guarded."""
    names, file = [f"agent-{seat}" for seat in range(60)], _file(opening)
    histories: dict[str, Messages] = {name: [] for name in names}
    with _proxy(names=names) as (address, _), contextlib.closing(http.client.HTTPConnection(address)) as connection:

        def take_a_turn(name: str) -> float:
            history = histories[name]
            body = json.dumps({"messages": [*_opening(name, file), *history[-kept:]], "tools": _TOOLS}).encode()
            started = time.perf_counter()
            reply = _post(connection, f"/long/{name}/v1/chat/completions", body)
            taken = time.perf_counter() - started
            history += [reply["choices"][0]["message"], {"role": "tool", "tool_call_id": "1", "content": _file(40)}]
            return taken

        return [statistics.median(map(take_a_turn, names)) for _ in range(202)]


def proxy_turns(new_ledger: Callable[[], Path]) -> Iterator[Row]:
    """Each agent keeps the end of its history, or all of it."""
    for history, kept, opening in ("the last 20 turns, 8 kB in all", 40, 3000), ("all turns", 1000, _PROMPT_BYTES):
        times = _turn_times(opening, kept)
        early, late = (1000 * statistics.median(times[turn - 3 : turn + 2]) for turn in (20, 200))
        work = f"a guarded call at turn 200 of 60 agents, whose prompts hold {history}"
        yield work, f"{late:.1f} ms", f"at turn 20: {early:.1f} ms", f"{late / early:.2f}×", "≤ 2", late <= 2 * early


def proxy_memory(new_ledger: Callable[[], Path]) -> Iterator[Row]:
    with _proxy() as (address, process), ThreadPoolExecutor(4) as pool:
        sizes = []
        for _ in range(10):
            list(pool.map(_decide, [address] * 4, [[_file() for _ in range(250)] for _ in range(4)]))
            sizes.append(resident(process) / 2**20)
    work, ratio = "the guarded proxy's memory after 10,000 deliberations", sizes[-1] / sizes[0]
    yield work, f"{sizes[-1]:.0f} MiB", f"after 1,000: {sizes[0]:.0f} MiB", f"{ratio:.2f}×", "≤ 1.1", ratio <= 1.1
