"""A long `query losers` is laid out by Arrow, and must read just as any other table does."""

import random

import pyarrow as pa
import pytest

from panels import record, sayings, stream, tick, with_id
from support import cli, installed
from unswayed_cli.commands import query
from unswayed_cli.long_tables import LONG_FORMATS
from unswayed_cli.tabular import FORMATS

ODD = [" ", "  ", "\n", "\t", "\0", "\x1b[2J", "\x7f", "\x9b", "\u202e", "\u2028", "\xa0", "é", "漢", "😀", "%s", "|"]
ODD += ["\r", '"', "\\", ",", ";", "=1+1", ";=A1", "-", "＠", "\u2069"]


@pytest.mark.parametrize("form", FORMATS)
def test_every_line_is_that_of_a_short_table(form):
    chance = random.Random(0)
    texts = [None, "", "x" * 100, "x" * 101]
    texts += [
        "x" * before + odd + "y" * after for odd in ODD for before in (0, 1, *range(96, 104)) for after in (0, 1, 3)
    ]
    chance.shuffle(texts)
    table = pa.table({"n\n": [None, *range(-1, len(texts) - 2)], "text": texts, "last": texts[::-1]})
    for size in (3, len(texts)):
        batches = [pa.concat_batches([batch, batch[:0]]) for batch in table.to_batches(size)]  # each with its own bytes
        rows = [[tuple(row.values()) for row in batch.to_pylist()] for batch in batches]
        assert b"".join(LONG_FORMATS[form](batches)).decode() == "".join(FORMATS[form](table.column_names, rows))


@pytest.mark.parametrize(("form", "lines", "when_empty"), [("table", 10, 2), ("json", 8, 1), ("csv", 13, 1)])
def test_many_losers_are_printed_as_few_are(ledger, monkeypatch, form, lines, when_empty):
    ticks = [tick(sayings(number) | {"seer": "Own\x1b]0;it\x07\nnow"}, "scout") for number in range(4)]
    record(ledger, [*with_id("long", [stream(), *ticks]), *with_id("empty", [stream()])])
    losers = ("query", "losers", "--format", form)
    expected = cli(*losers).stdout
    used, as_long = [], LONG_FORMATS[form]
    monkeypatch.setattr(query, "_BATCH", 5)
    monkeypatch.setitem(LONG_FORMATS, form, lambda batches: used.append(1) or as_long(batches))
    assert cli(*losers).stdout == expected and expected.count("\n") == lines and "\x1b" not in expected
    assert cli(*losers, "--param", "id=empty").stdout.count("\n") == when_empty
    assert len(used) == 1


def test_the_installed_command_prints_a_long_list(ledger):
    """It runs without numpy, which these tests have loaded."""
    voices = [f"voice-{number}" for number in range(83)]
    record(ledger, [stream(voices=voices), *[tick(dict.fromkeys(voices, "So."), voices[0])] * 101])
    for form, headings in ("table", 2), ("json", 0), ("csv", 1):
        assert installed("query", "losers", "--format", form).stdout.count("\n") == headings + 82 * 101 > query._BATCH
