"""The public surface as lines of text, and the commands' help as a page. Run it to write both files."""

import importlib
import inspect
import json
import os
import re
import tempfile
from collections import Counter
from unittest import mock

import click
import msgspec
from markdown_it import MarkdownIt

from support import ROOT
from unswayed.drafting import events
from unswayed_cli.main import main
from unswayed_verifier.tables import named, schema

SURFACE = ROOT / "tests/release/surface.txt"
COMMANDS = ROOT / "docs/commands.md"
MODULES = [
    "unswayed",
    "unswayed_verifier",
    *(f"unswayed.{name}" for name in ("importers", "models", "protocols", "remote")),
]
# The library makes these, so their constructors are not public.
_MADE = {
    *"Answer Deliberation Transcript Unread Result Winner".split(),
    *"Analysis AnchorReceipt AnswerStatus ErasurePlan Excerpt Finding Judgement Verification".split(),
}


def _parameters(name, function):
    """A line for each, with its place if it may be given by position, so that a new optional one removes no line."""
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        position = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        need = "required" if parameter.default is parameter.empty else "optional"
        if parameter.name != "self" and parameter.name[0] != "_":
            yield f"{name}({parameter.name}) {position} {need}"


def _python():
    for module in map(importlib.import_module, MODULES):
        for short in module.__all__:
            name, value = f"python {module.__name__}.{short}", getattr(module, short)
            yield name
            is_class = inspect.isclass(value)
            if inspect.isfunction(value) or (is_class and short not in _MADE and not issubclass(value, Exception)):
                yield from _parameters(name, value)
            for owner in value.__mro__ if is_class else ():
                yield from (f"{name}.{field}" for field in inspect.get_annotations(owner) if field[0] != "_")
            for member in (member for member in vars(value) if member[0] != "_") if is_class else ():
                yield f"{name}.{member}"
                if inspect.isroutine(getattr(value, member)):
                    yield from _parameters(f"{name}.{member}", getattr(value, member))


def commands(command=main, name="unswayed", parent=None):
    context = click.Context(
        command, parent, name.split()[-1], terminal_width=116, max_content_width=116, **command.context_settings
    )
    yield name, command, context
    for sub in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, sub), f"{name} {sub}", context)


def _command_line():
    for name, command, _ in commands():
        yield f"command {name}"
        for place, parameter in enumerate(one for one in command.params if isinstance(one, click.Argument)):
            yield f"command {name} argument {place} {'required' if parameter.required else 'optional'}"
        for option in (one for one in command.params if isinstance(one, click.Option)):
            yield from (f"command {name} {flag}" for flag in option.opts)
            yield from (f"command {name} {option.opts[-1]} {choice}" for choice in getattr(option.type, "choices", ()))


def _keys(name, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{name}.{key}"
            if key not in ("labels", "addresses", "untrusted"):  # the keys of these are data
                yield from _keys(f"{name}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(name, inner)


def _outputs():
    """What the frozen ledger gives."""
    from panels import leaky
    from support import cli, lines
    from unswayed_verifier import query, report

    ledger = ROOT / "tests/release/format1/ledger"
    verified = json.loads(cli("verify", ledger, "--json", status=1).stdout)
    yield from _keys("json verify", verified)
    yield from _keys("json list", json.loads(cli("--ledger", ledger, "list", "--format", "json").stdout))
    for id in (None, *(one["id"] for one in verified["deliberations"])):
        yield from _keys("json report" if id else "json summary", json.loads(report(id, ledger, format="json")))
    with mock.patch.dict(os.environ, UNSWAYED_KEYS=str(ledger.with_name("keys"))):
        yield from _keys("json keys list", json.loads(cli("keys", "list", "--format", "json").stdout))
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        print(lines(leaky()), file=file, flush=True)
        yield from _keys("json check", json.loads(cli("check", file.name, "--json", status=1).stdout))
    for name in named.names():
        yield from (f"query {name}.{column}" for column in query(name, ledger).column_names)


def _routes():
    from unswayed.server import openapi, panels, routes

    described = openapi.describe(routes.routes(mock.Mock(), mock.Mock()) + panels.Panels("", mock.Mock()).routes())
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            yield (route := f"route {method.upper()} {path}")
            for one in operation["parameters"]:
                yield f"{route}?{one['name']} {'required' if one['required'] else 'optional'}"
    for name, body in described["components"]["schemas"].items():
        yield from (f"route body {name}.{field}" for field in body.get("properties", ()))


def _shown_in_the_docs(lines):
    """Those lines whose names all stand as code in a page for users."""
    pages = [ROOT / "README.md", *(page for page in (ROOT / "docs").glob("*.md") if page.name != "contributing.md")]
    blocks = [block for page in pages for block in MarkdownIt().parse(page.read_text(encoding="utf-8"))]
    code = [
        one.content for block in blocks for one in block.children or [block] if one.type in ("fence", "code_inline")
    ]
    shown = set(re.findall(r"\w+", " ".join(code)))
    for line in lines:
        path = next(word for word in line.split() if "." in word)
        if shown.issuperset(re.findall(r"\w+", path)[1:]):
            yield line


def surface():
    fields = (
        f"event {kind}.{field.name}" for cls, kind in events.KINDS.items() for field in msgspec.structs.fields(cls)
    )
    columns = (f"table {table}.{column} {type}" for table, column, type in schema.columns())
    return {*_shown_in_the_docs([*_python(), *_outputs()]), *_command_line(), *fields, *columns, *_routes()}


def help_page():
    """An option that several commands share word for word is described once."""
    every = [(name, command, context, _options(command, context)) for name, command, context in commands()]
    uses = Counter(option for *_, options in every for option in options)
    shared = sorted(option for option, count in uses.items() if count > 1 and option[1])
    sections = [_section(command, context, options, shared) for _, command, context, options in every]
    sections.append("## Shared options\n\n" + _listed(shared))
    return "# Commands\n\n`make docs` writes this page from `--help`.\n\n" + "\n".join(sections)


def _options(command, context):
    records = (one.get_help_record(context) for one in command.params if isinstance(one, click.Option))
    return [(flags, " ".join(text.split())) for flags, text in filter(None, records)]


def _listed(options):
    return "".join(f"- `{flags}`{': ' + text if text else ''}\n" for flags, text in options)


def _section(command, context, options, shared):
    arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    paragraphs = [f"## `{' '.join([context.command_path, *arguments])}`\n"]
    paragraphs.append(inspect.cleandoc(command.help).replace("\b\n", "") + "\n")
    if own := [option for option in options if option not in shared]:
        paragraphs.append(_listed(own))
    if common := [f"`{flags.split(', ')[-1].split()[0]}`" for flags, text in options if (flags, text) in shared]:
        paragraphs.append(f"[Shared](#shared-options): {', '.join(common)}.\n")
    return "\n".join(paragraphs)


if __name__ == "__main__":
    pinned = set(SURFACE.read_text().splitlines()) if SURFACE.exists() else set()
    SURFACE.write_text("".join(f"{line}\n" for line in sorted(pinned | surface())))
    COMMANDS.write_text(help_page(), encoding="utf-8")
