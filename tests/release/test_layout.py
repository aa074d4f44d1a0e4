"""What import-linter cannot see: all that importing the core loads, and cycles among modules."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

from support import ROOT, cli
from unswayed_cli.main import main

LOAD_THE_CORE = """
import importlib, pkgutil, sys
import unswayed.format, unswayed_verifier.core
for package in (unswayed_verifier.core, unswayed.format):
    for module in pkgutil.iter_modules(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)
for name, module in sys.modules.items():
    if name.startswith("unswayed"):
        print(name, module.__file__)
"""


def test_core_loads_only_the_format_and_both_fit_in_3000_lines():
    printed = subprocess.run([sys.executable, "-c", LOAD_THE_CORE], capture_output=True, text=True, check=True).stdout
    files = dict(line.split(" ", 1) for line in printed.splitlines())
    others = {name for name in files if not name.startswith(("unswayed.format", "unswayed_verifier.core"))}
    assert others == {"unswayed", "unswayed_verifier"}
    assert sum(len(Path(file).read_text("utf-8").splitlines()) for file in files.values()) <= 3000


def modules():
    for source in ("ledger", "verifier", "cli"):
        for file in (ROOT / source).rglob("*.py"):
            yield ".".join(file.relative_to(ROOT / source).with_suffix("").parts).removesuffix(".__init__"), file


def test_no_modules_import_each_other_even_inside_functions():
    files, imports = dict(modules()), {}
    for name, file in files.items():
        imports[name] = set()
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                named = (f"{node.module}.{alias.name}" for alias in node.names)
                imports[name] |= {one if one in files else node.module for one in named} & files.keys()
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(files)


def test_help_puts_every_command_in_a_group():
    grouped = cli("--help").stdout.partition("Try it:")[2]
    listed = [line.split()[0] for line in grouped.splitlines() if line.startswith("  ")]
    assert sorted(listed) == main.list_commands(None)
