"""Users' text stays text in a terminal, in Markdown and in the recheck command."""

import json
import os
import pty
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forking import quick_path
from reports.recorded import FORMATS, FOUR_PARTS, HOSTILE, finished, hostile, sections, shown, terminal_output
from support import UNSWAYED, program
from unswayed_verifier import Filter, report
from unswayed_verifier.auditing.accounts import Source
from unswayed_verifier.reports.markdown import escape
from unswayed_verifier.reports.recheck import recheck

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def structure(markdown):
    tokens = [one for token in MARKDOWN.parse(markdown) for one in (token, *(token.children or ()))]
    return [one.type for one in tokens if not re.match("text|inline|paragraph|hardbreak|code_inline", one.type)]


def test_text_cannot_forge_a_heading_or_drive_the_terminal(ledger):
    id = hostile(ledger)
    assert [heading for heading in shown(id) if heading in FOUR_PARTS] == FOUR_PARTS
    for format in FORMATS:
        assert not re.search("[\x1b\r\u2028\u202e]", report(id, format=format) + report(format=format))
    assert json.loads(report(id, format="json"))["question"] == HOSTILE


def test_a_long_line_cannot_wrap_into_a_heading(ledger):
    finished(ledger, question="x" + " " * 75 + "CONTAMINATED " + "語" * 100)
    ours, theirs = pty.openpty()
    with subprocess.Popen([UNSWAYED, "show", "d"], stdout=theirs, env=os.environ | {"COLUMNS": "80", "TERM": "xterm"}):
        os.close(theirs)
        printed = terminal_output(ours)
    os.close(ours)
    text = printed.decode().replace("\r\n", "\n").split("CHECK IT YOURSELF")[0]
    assert max(len(line) + line.count("語") for line in text.split("\n")) <= 80
    assert "  │ CONTAMINATED" in text and sections(text)["CONTAMINATED"].strip() == "None."


def test_text_adds_nothing_to_the_structure_of_markdown(ledger):
    attacked, plain = hostile(ledger), hostile(ledger, "plain words " * 20, "dee", "plain")
    assert structure(report(attacked)) == structure(report(plain))
    assert structure(report(only=Filter([attacked]))) == structure(report(only=Filter([plain])))
    # GitHub also links a bare address, unless it is broken by an escape or, for mail, stands in a code span.
    lines = [token for token in MARKDOWN.parse(report(attacked)) if token.type == "inline"]
    assert not any(re.search(r"(?<!\\)://|www\.", line.content) for line in lines)
    assert {part.type for line in lines for part in line.children if "me@" in part.content} == {"code_inline"}


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from([*"\\`*_[]()<>!#|~&-+=:.@/ 1a", "www", "&lt;", "```"]), min_size=1).map("".join))
def test_escaped_text_reads_back_as_it_was(line):
    line = line.strip() or "a"
    _, inline, _ = MARKDOWN.parse(escape(line))
    assert "".join(token.content for token in inline.children) == line and structure(escape(line)) == []


def test_the_recheck_command_runs_as_printed_whatever_the_id(ledger, home):
    finished(ledger)
    id = hostile(ledger)
    command = json.loads(report(id, format="json"))["recheck"]
    path = {"PATH": quick_path()}
    done = subprocess.run([program("bash"), "-c", f"{command} --json"], capture_output=True, env=os.environ | path)
    assert [one["id"] for one in json.loads(done.stdout)["deliberations"]] == [id]
    assert not any(str(home) in report(which, format=format) for format in FORMATS for which in (id, None))


def test_a_control_character_in_a_filter_survives_the_shell():
    again = recheck("l", Source("ledger", "k", False, 1, ""), Filter(labels={"k": "é'\\\n\x1b"}))
    echoed = subprocess.check_output([program("bash"), "-c", f"printf %s {again.filters}"])
    assert again.command.isprintable() and echoed.decode() == "--labelk=é'\\\n\x1b"


@pytest.mark.parametrize(
    ("where", "place"),
    [
        ("postgresql://me:secret@127.0.0.1/db?password=secret", ""),
        ("/home/secret/panel.bundle.json", " panel.bundle.json"),
        ("../secret/ledger", " ledger"),
        ("out/my panel", " 'out/my panel'"),
        ("-x", " ./-x"),
    ],
)
def test_the_recheck_command_gives_away_no_password_or_folder(where, place):
    assert recheck(where, Source("ledger", "k", False, 1, ""), Filter()).command == f"unswayed verify{place}"
