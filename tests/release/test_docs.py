import importlib
import re
import subprocess
import sys
from typing import get_args

import pytest

from docs import blocks, follow
from support import ROOT
from surface import MODULES, commands
from unswayed_verifier.rules.results import GateCode, WarningCode
from unswayed_verifier.tables import named, schema

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = {page.name: page.read_text(encoding="utf-8") for page in PAGES}


@pytest.mark.parametrize("page", ["README.md", "docs/tables.md", "docs/evidence.md", "docs/unproven.md"])
def test_shell_examples_run_and_print_what_the_page_shows(page):
    if page == "docs/evidence.md":  # it goes on from there
        follow(ROOT / "docs/tutorial.md")
    printed = follow(ROOT / page)
    assert printed and all(shown in printed for shown in blocks(ROOT / page, "text"))


def test_python_examples_run():
    done = subprocess.run(
        [sys.executable, "-c", "".join(blocks(ROOT / "docs/python.md", "python"))], capture_output=True, text=True
    )
    assert "prompt-first" in done.stdout and done.returncode == 0, done.stderr


def test_every_flag_in_an_example_exists():
    flags = {name: {flag for one in command.params for flag in one.opts} for name, command, _ in commands()}
    examples = [
        line for page in PAGES for block in blocks(page, "sh", "console", "bash") for line in block.splitlines()
    ]
    calls = [
        call
        for line in examples
        for call in re.findall(r"(?:^|[|(;&] *)unswayed ([^|#;&)]*)", line.partition("  #")[0])
    ]
    assert len(calls) > 50
    for call in calls:
        words = re.sub(r"""--ledger \S+|'[^']*'|"[^"]*\"""", "", call).split()
        known = set().union(*(flags.get(" ".join(["unswayed", *words[:depth]]), ()) for depth in (1, 2)))
        assert f"unswayed {words[0]}" in flags and {word for word in words if word.startswith("--")} <= known, call


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", TEXT[page.name]):
            assert (page.parent / target).exists(), (page.name, target)
    assert all(f"docs/{page.name}" in TEXT["README.md"] for page in PAGES[1:])


def test_every_code_of_a_finding_is_explained():
    explained = set(re.findall(r"\| `([a-z-]+)` \| ", TEXT["rules.md"].partition("## Findings")[2]))
    assert explained == {*get_args(GateCode), *get_args(WarningCode)}


def test_every_public_name_column_and_query_is_documented():
    prose = "".join(text for name, text in TEXT.items() if name != "commands.md")
    names = [name for module in MODULES for name in importlib.import_module(module).__all__]
    assert [name for name in names if not re.search(rf"\b{name}\b", prose)] == []
    assert [name for name, _, _ in commands() if name.removeprefix("unswayed ") not in prose] == []
    listed = {*named.names(), *(word for table, column, _ in schema.columns() for word in (table, column))}
    assert [word for word in listed if f"`{word}`" not in TEXT["tables.md"]] == []
