"""The steps of the demo. It only ever adds files."""

import contextlib
import itertools
import os
import shlex
import shutil
import sqlite3
import sys
from pathlib import Path

import click

from unswayed import Ledger, UnswayedError
from unswayed.store.reading import LEDGER_FILE
from unswayed_cli.demo import panel, quiz, stream
from unswayed_cli.terminal import DAMAGED, GATE_FAILED, say

_PAGES = {"cascade": "report.html", "silent-start": "silent-start.html", "voices": "voices.html"}
_BUNDLES = {id: f"{id}.bundle.json" for id in _PAGES}
_SUMMARY = "summary.html"
_QUIZ = "quiz.jsonl"
_FOLDERS = ("ledger", "tampered", "keys", "cache", "pack")
_SQL = "SELECT deliberation, participant, status, stance, saw FROM answers ORDER BY entry"


def free_folder(folder: Path) -> Path:
    """The folder itself or, if it holds anything under one of the demo's names, a new one inside it."""
    names = (*_PAGES.values(), *_BUNDLES.values(), _SUMMARY, _QUIZ, *_FOLDERS)
    if not any(os.path.lexists(folder / name) for name in names):
        return folder
    return next(inner for run in itertools.count(2) if not os.path.lexists(inner := folder / f"run-{run}"))


def tour(main: click.Command, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # The user's own settings name a ledger, keys, a cache and perhaps anchors, and the demo must reach none of them.
    for name in [name for name in os.environ if name.startswith("UNSWAYED_")]:
        del os.environ[name]
    os.environ.update(
        {f"UNSWAYED_{name.upper()}": str(folder.resolve() / name) for name in ("ledger", "keys", "cache")}
    )
    with contextlib.chdir(folder):
        _steps(main)
    _heading(f"Look around in {folder}")
    say("report.html is a page to hand over. To audit the whole ledger in your browser, down to each prompt:")
    say(f"  unswayed view {shlex.quote(str(folder / 'ledger'))}")


def _steps(main: click.Command) -> None:
    def run(*arguments: str, expected: int = 0) -> None:
        say(f"\n$ {shlex.join(['unswayed', *arguments])}")
        try:
            with contextlib.redirect_stderr(sys.stdout):
                status = main.main(arguments, "unswayed", standalone_mode=False) or 0
        except SystemExit as stop:
            status = stop.code
        if status not in (0, GATE_FAILED, DAMAGED):
            sys.exit(status)
        if status != expected:
            raise UnswayedError(f"that command gave exit status {status}, and the demo expects {expected}.")
        if status:
            say(f"(exit status {status})")

    say("The models in this demo are scripted, so it needs no network and no API key.")
    say("The ledger, the verifier and the output of each command are real.")
    with Ledger.init(origin="example.com/demo") as ledger:
        key = ledger.verifier_key
        panel.cascade(ledger, "cascade")
        panel.silent_start(ledger, "silent-start")
        stream.voices(ledger, "voices")
    _heading("1. A cascade: each of three agents is shown the answers before its own")
    run("show", "cascade", "--key", key)
    _heading("2. The same agents in a Silent Start: each answers alone, then the answers are locked")
    run("show", "silent-start", "--key", key)
    _heading("3. The verified record is a set of tables")
    run("query", _SQL)
    _heading("4. One agent with three voices: the losers stay on the record, and so does a retirement")
    run("query", "SELECT tick, voice AS loser, text FROM losers ORDER BY entry, position")
    run("query", "SELECT tick, voice, decision, winless, reason FROM retirements")
    _heading("5. A reviewer gets one file, and checks it offline")
    for id, bundle in _BUNDLES.items():
        run("prove", id, "-o", bundle)
    run("verify", _BUNDLES["silent-start"], "--key", key)
    _heading('6. In a tampered copy, "forty orders" becomes "fifty orders", and the verifier catches it')
    _tamper(Path("ledger"), Path("tampered"), b"forty orders", b"fifty orders")
    run("verify", "tampered", "--key", key, expected=DAMAGED)
    _heading("7. What a panel is worth: five agents take a quiz, in which one copies and one gives way")
    Path(_QUIZ).write_text(quiz.transcript(), encoding="utf-8")
    run("analyze", _QUIZ)
    _heading("8. Reports for people: each is made from its bundle, so that the two can be handed over alone")
    for id, page in _PAGES.items():
        run("--ledger", _BUNDLES[id], "report", id, "-o", page, "--key", key)
    run("report", "-o", _SUMMARY, "--key", key)
    run("report", "--pack", "pack", "--key", key)


def _heading(text: str) -> None:
    say(f"\n\n== {text} ==")


def _tamper(ledger: Path, copy: Path, old: bytes, new: bytes) -> None:
    shutil.copytree(ledger, copy)
    with contextlib.closing(sqlite3.connect(copy / LEDGER_FILE)) as database, database:
        index, data = database.execute("SELECT idx, data FROM contents WHERE instr(data, ?)", [old]).fetchone()
        database.execute("UPDATE contents SET data = ? WHERE idx = ?", [data.replace(old, new), index])
