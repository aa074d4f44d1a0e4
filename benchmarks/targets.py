"""Measures each speed target beside its baseline, and prints the table of docs/performance.md. Linux only.

usage: python benchmarks/targets.py [append] [verify] [personas] [templated] [approve] [scaling] [transcripts]
                                    [large] [size] [writers] [servers]
                                    [long_runs] [large_prompts] [after_a_tick] [after_an_erasure] [a_pack]
                                    [a_quarter] [analyze] [view] [release]
                                    [proxy_rate] [proxy_turns] [proxy_memory]

It works in the folder for temporary files, where `large` needs about 5 GB.
"""

import functools
import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/helpers"))

import auditing
import debates
import proxying
import reading
import viewing
import workload
from measuring import CORES, Peer, bare_commits, bare_ed25519, command, medians, peak_memory, seconds
from workload import Event, panels, write

import analysis
from unswayed import Ledger

_NAMES = itertools.count()
_BARE_DUCKDB = """
import duckdb, json, sys
views, sql = json.load(sys.stdin)
result = duckdb.connect().execute(views).execute(sql)
names = [column[0] for column in result.description]
while rows := result.fetchmany(8192):
    sys.stdout.write(json.dumps([dict(zip(names, row)) for row in rows], default=str))
"""


def fresh(suffix: str = "") -> Path:
    return Path(f"{next(_NAMES)}{suffix}").resolve()


def new_ledger() -> Path:
    Ledger.init(folder := fresh()).close()
    return folder


def row(work: str, ours: str, baseline: str, result: str, target: str = "", met: bool | None = None) -> None:
    print(
        f"| {work} | {ours} | {baseline} | {result} | {target} | {['**no**', 'yes'][met] if met is not None else ''} |",
        flush=True,
    )


def rate(work: str, ours: float, name: str, baseline: float, target: float | None) -> None:
    wanted = (f"≥ {target}", ours / baseline >= target) if target else ()
    row(work, f"{ours:,.0f}/s", f"{name}: {baseline:,.0f}/s", f"{ours / baseline:.2f}×", *wanted)


def append() -> None:
    events = list(panels(3000))

    def ours() -> float:
        with Ledger(new_ledger()) as ledger:
            return len(events) / seconds(lambda: [ledger.record(event) for event in events])

    mine, bare, peer, peer_wal = medians(
        ours,
        lambda: bare_commits(fresh(), events),
        lambda: Peer(fresh()).appends(events[:1000]),
        lambda: Peer(fresh(), wal=True).appends(events[:1000]),
        rounds=7,
    )
    rate("one durable append at a time", mine, "bare SQLite", bare, 0.4)
    rate("", mine, "the peer", peer, 4)
    rate("", mine, "the peer, switched to WAL", peer_wal, None)


def verify() -> None:
    file, ledgers, peer = write(fresh(), panels(60_000)), [], Peer(fresh(), wal=True)
    count = file.read_bytes().count(b"\n")

    def record() -> float:
        ledgers.append(new_ledger())
        return count / command(ledgers[-1], "record", stdin=file)

    mine, signing = medians(record, lambda: bare_ed25519(checking=False))
    rate("`record` of 60,000 events", mine, "bare signing", signing, 0.2)
    peer.appends(list(panels(12_000)))  # so that checking them takes about as long as `verify` does
    mine, checking, theirs = medians(
        lambda: count / command(ledgers[0], "verify"), lambda: bare_ed25519(checking=True), peer.checks, rounds=7
    )
    rate("`verify` of that ledger", mine, f"bare checking × {CORES} cores", checking * CORES, 0.7)
    rate("", mine, "the peer", theirs, 4)
    size = (ledgers[0] / "ledger.sqlite").stat().st_size
    row(
        "size on disk",
        f"{size / count:,.0f} B an entry",
        f"the events as JSON: {file.stat().st_size / count:,.0f} B",
        "",
    )


def _recorded(events: Iterator[Event]) -> tuple[Path, int]:
    """A new ledger, and how many entries it has."""
    ledger, file = new_ledger(), write(fresh(), events)
    command(ledger, "record", stdin=file)
    return ledger, file.read_bytes().count(b"\n")


def personas() -> None:
    peer = Peer(fresh(), wal=True)
    peer.appends(list(panels(12_000)))
    for state, approved in (("approved", True), ("not approved", False)):
        ledger, count = _recorded(workload.persona_panels(5000, approved=approved))
        mine, checking, theirs = medians(
            lambda ledger=ledger, count=count: count / command(ledger, "verify"),
            lambda: bare_ed25519(checking=True),
            peer.checks,
            rounds=5,
        )
        work = f"`verify` of 5,000 panels of five personas called in turn, {state}"
        rate(work, mine, f"bare checking × {CORES} cores", checking * CORES, 0.6)
        rate("", mine, "the peer", theirs, 4)


def _at_most(work: str, mine: float, name: str, baseline: float, target: int) -> None:
    ratio = mine / baseline
    row(work, f"{mine:.1f} s", f"{name}: {baseline:.1f} s", f"{ratio:.2f}×", f"≤ {target}", ratio <= target)


def templated() -> None:
    ledgers = [_recorded(workload.stream(5000, wording=one))[0] for one in (workload.templated, workload.prose)]
    mine, prose = medians(*(lambda ledger=ledger: command(ledger, "verify") for ledger in ledgers))
    _at_most("`verify` of a stream of 5,000 templated ticks", mine, "of prose", prose, 2)


def approve() -> None:
    runs = write(fresh(".jsonl"), workload.persona_panels(10_000, approved=False))
    mine, checking = medians(
        lambda: command(fresh(), "approve", runs, "--yes", "-o", fresh(".toml")),
        lambda: command(fresh(), "check", runs),
    )
    _at_most("`approve --yes -o` of 10,000 runs of one panel", mine, "`check`", checking, 3)


def _tenfold(work: str, start: float, small: float, large: float) -> None:
    """Start-up is taken off, since it would flatter the ratio."""
    ratio = (large - start) / (small - start)
    row(work, f"{large - start:.1f} s", f"{small - start:.2f} s", f"{ratio:.1f}×", "≤ 12", ratio <= 12)


def scaling() -> None:
    shapes = {
        "entries": lambda times: panels(6000 * times),
        "participants": lambda times: (e for n in range(8) for e in workload.panel(n, members=100 * times)),
        "ticks": lambda times: workload.stream(1500 * times),
        "prompt length": lambda times: (e for n in range(40) for e in workload.panel(n, prompt_words=17_000 * times)),
    }

    def both(file: Path) -> float:
        ledger = new_ledger()
        return command(ledger, "record", stdin=file) + command(ledger, "verify")

    least = write(fresh(), panels(1))
    for name, shape in shapes.items():
        files = [least, write(fresh(), shape(1)), write(fresh(), shape(10))]
        both(files[2 if name == "participants" else 0])  # a participant's key is made once, and not by each run
        times = medians(*(lambda file=file: both(file) for file in files))
        _tenfold(f"`record` and `verify` of ten times the {name}", *times)


def transcripts() -> None:
    if not debates.SAMPLES.is_dir():
        print(f"There are no sample debates in {debates.SAMPLES}, so `check` is left out.", file=sys.stderr)
        return
    grown = {"debates": debates.more_debates, "words": debates.longer_texts}
    inputs = [
        write(fresh(".jsonl"), panels(1)),
        debates.SAMPLES,
        *(debates.write(fresh(), one) for one in grown.values()),
    ]
    start, small, *larges = medians(*(lambda path=path: command(fresh(), "check", path) for path in inputs))
    for name, large in zip(grown, larges, strict=True):
        _tenfold(f"`check` of real debates, with ten times the {name}", start, small, large)


def _mixed(entries: int) -> Iterator[Event]:
    """Panels, and streams of 500 ticks, so that every table has rows."""
    for number in range(entries // 1000):
        yield from panels(476, first=34 * number)
        yield from workload.stream(522, f"stream-{number}")


def _queries(ledger: Path, export: Path) -> None:
    from unswayed_verifier import query
    from unswayed_verifier.tables import named
    from unswayed_verifier.tables.schema import TABLES

    rows = sum(query(f"SELECT count(*) AS n FROM {table}", ledger)["n"][0].as_py() for table in TABLES)
    for name in named.names():
        sql = named.sql(name, {})
        views = "".join(f"CREATE VIEW {t} AS FROM '{export}/{t}/*.parquet';" for t in TABLES if f" {t}" in sql)

        def bare(job: str = json.dumps([views, sql])) -> float:
            arguments = [sys.executable, "-c", _BARE_DUCKDB]
            return seconds(
                lambda: subprocess.run(arguments, input=job, text=True, stdout=subprocess.DEVNULL, check=True)
            )

        mine, theirs = medians(lambda name=name: command(ledger, "query", name, "--format", "json"), bare)
        work = f"`query {name}`" + (f", {rows / 1e6:.1f} million table rows" if name == "agreement" else "")
        row(
            work,
            f"{mine:.2f} s",
            f"bare DuckDB: {theirs:.2f} s",
            f"{mine - theirs:+.2f} s",
            "≤ +0.3 s",
            mine - theirs <= 0.3,
        )


def large() -> None:
    big, tenth, export = new_ledger(), new_ledger(), fresh()
    file = write(fresh(), _mixed(1_000_000))
    for arguments, stdin in ((["record"], file), (["verify"], None), (["export", export], None)):
        memory, elapsed = peak_memory(big, *arguments, stdin=stdin)
        row(
            f"`{arguments[0]}` of a million entries",
            f"{elapsed:.0f} s",
            "",
            f"{memory:.0f} MiB",
            "< 1 GiB",
            memory < 1024,
        )
    command(tenth, "record", stdin=write(file, _mixed(100_000)))
    for ledger in (big, tenth):
        command(ledger, "query", "SELECT 1")
    _queries(big, export)
    added = itertools.count(10**6, 10)

    def refresh(ledger: Path) -> float:
        command(ledger, "record", stdin=write(file, panels(100, first=next(added))))
        return command(ledger, "query", "SELECT 1")

    works = {
        "refresh after 100 new entries": refresh,
        "`show`": lambda ledger: command(ledger, "show", "panel-19"),
        "`prove`": lambda ledger: command(ledger, "prove", "panel-19", "-o", fresh()),
    }
    for name, work in works.items():
        mine, small = medians(lambda work=work: work(big), lambda work=work: work(tenth), rounds=5)
        row(
            name,
            f"{mine:.2f} s",
            f"a tenth the size: {small:.2f} s",
            f"{mine / small:.2f}×",
            "≤ 1.5",
            mine / small <= 1.5,
        )


def size() -> None:
    import sizes

    from postgres_support import running_cluster

    with running_cluster() as cluster:
        for work, run in (("a debate of 200 rounds", sizes.debate), ("an agent of 200 turns", sizes.agent)):
            for engine, where in (("SQLite", str(fresh())), ("PostgreSQL", cluster.database())):
                stored, distinct = sizes.on_disk(where, run())
                figures = (f"{stored / 1e3:,.0f} kB", f"its distinct text: {distinct / 1e3:,.0f} kB")
                row(f"{work}, in {engine}", *figures, f"{stored / distinct:.1f}×", "≤ 8", stored <= 8 * distinct)


def writers() -> None:
    from writers import OURS, from_clients, from_threads, panel_cpu, through_a_pipe

    from postgres_support import running_cluster
    from released import FORMAT_1, first_release

    events = list(panels(3000))
    piped, threaded, peer = medians(
        lambda: through_a_pipe(new_ledger(), events),
        lambda: from_threads(new_ledger()),
        lambda: Peer(fresh()).appends(events[:1000]),
        rounds=5,
    )
    rate("one line at a time through `record`", piped, "the peer", peer, 4)
    rate("32 threads, each with one durable append at a time", threaded, "the peer", peer, 10)
    with first_release() as released, running_cluster() as cluster:
        for engine, place in (("SQLite", lambda: str(fresh())), ("PostgreSQL", cluster.database)):
            mine, theirs = medians(
                *(lambda one=one, place=place: from_clients(one, place()) for one in (OURS, released))
            )
            rate(f"eight `record` clients of one server, on {engine}", mine, FORMAT_1, theirs, 4)
    keys = fresh()
    panel_cpu(1000, keys)  # a participant's key is made once, and not by each run
    times = medians(*(lambda members=members: panel_cpu(members, keys) for members in (2, 100, 1000)))
    _tenfold("the CPU for panels of 1,000 through a server, against 100", *times)


def release() -> None:
    """The targets were set on another machine. These rows tell a slower machine from slower code."""
    from writers import OURS, Program, through_a_pipe

    from released import FORMAT_1, first_release

    def run(program: Program, ledger: Path, *arguments: str) -> Path:
        done = subprocess.run([*program, "--ledger", ledger, *arguments], capture_output=True, check=False)
        if done.returncode > 1:
            sys.exit(done.stderr.decode())
        return ledger

    events, file = list(panels(3000)), write(fresh(), panels(60_000))
    count = file.read_bytes().count(b"\n")
    with first_release() as released:
        programs = (OURS, released)
        appends = (lambda one=one: through_a_pipe(run(one, fresh(), "init"), events, one) for one in programs)
        mine, theirs = medians(*appends, rounds=7)
        rate("one line at a time through `record`", mine, FORMAT_1, theirs, None)
        ledger = run(released, run(released, fresh(), "init"), "record", str(file))
        checks = (lambda one=one: count / seconds(lambda: run(one, ledger, "verify")) for one in programs)
        mine, theirs = medians(*checks, rounds=7)
        rate("`verify` of the same ledger", mine, FORMAT_1, theirs, None)


def servers() -> None:
    from servers import measure

    result = measure()
    latency = f"median {result['median_ms']} ms, 99th percentile {result['p99_ms']} ms"
    row("32 clients, two servers, one PostgreSQL", f"{result['events_per_second']}/s", "", latency)


def _printed(measure: Callable[[Callable[[], Path]], Iterator[reading.Row]]) -> None:
    for figures in measure(new_ledger):
        row(*figures)


if __name__ == "__main__":
    measures: dict[str, Callable[[], None]] = {
        measure.__name__: measure
        for measure in (
            append,
            verify,
            personas,
            templated,
            approve,
            scaling,
            transcripts,
            large,
            size,
            writers,
            servers,
            release,
        )
    }
    for one in (
        reading.long_runs,
        reading.large_prompts,
        reading.after_a_tick,
        reading.after_an_erasure,
        reading.a_pack,
        auditing.a_quarter,
        proxying.proxy_rate,
        proxying.proxy_turns,
        proxying.proxy_memory,
    ):
        measures[one.__name__] = functools.partial(_printed, one)
    measures["analyze"] = lambda: analysis.measure(Path.cwd())
    measures["view"] = lambda: viewing.measure(Path.cwd())
    if not set(sys.argv[1:]) <= measures.keys():
        sys.exit(__doc__)
    print("| work | Unswayed | baseline | result | target | met |\n|---|---|---|---|---|---|")
    for chosen in sys.argv[1:] or measures:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(UNSWAYED_KEYS=f"{scratch}/keys", UNSWAYED_CACHE=f"{scratch}/cache")
            os.chdir(scratch)
            measures[chosen]()
            os.chdir("/")
