"""A long `query losers` is laid out by Arrow, and must read just as any other table does."""

import random

import pyarrow as pa

from panels import record, sayings, stream, tick, with_id
from support import cli, installed
from unswayed_cli import long_tables
from unswayed_cli.commands import query
from unswayed_cli.long_tables import as_long_table
from unswayed_cli.tabular import as_table

ODD = [" ", "  ", "\n", "\t", "\0", "\x1b[2J", "\x7f", "\x9b", "\u202e", "\u2028", "\xa0", "é", "漢", "😀", "%s", "|"]


def test_every_line_is_that_of_a_short_table():
    chance = random.Random(0)
    texts = [None, "", "x" * 100, "x" * 101]
    texts += [
        "x" * before + odd + "y" * after for odd in ODD for before in (0, 1, *range(96, 104)) for after in (0, 1, 3)
    ]
    chance.shuffle(texts)
    table = pa.table({"n\n": [None, *range(-1, len(texts) - 2)], "text": texts, "last": texts[::-1]})
    for size in (3, len(texts)):
        batches = table.to_batches(size)
        rows = [[tuple(row.values()) for row in batch.to_pylist()] for batch in batches]
        assert b"".join(as_long_table(batches)).decode() == "".join(as_table(table.column_names, rows))


def test_many_losers_are_printed_as_few_are(ledger, monkeypatch):
    ticks = [tick(sayings(number) | {"seer": "Own\x1b]0;it\x07\nnow"}, "scout") for number in range(4)]
    record(ledger, [*with_id("long", [stream(), *ticks]), *with_id("empty", [stream()])])
    expected = cli("query", "losers").stdout
    used = []
    monkeypatch.setattr(query, "_BATCH", 5)
    monkeypatch.setattr(long_tables, "as_long_table", lambda batches: used.append(1) or as_long_table(batches))
    assert cli("query", "losers").stdout == expected and expected.count("\n") == 10 and "\x1b" not in expected
    assert cli("query", "losers", "--param", "id=empty").stdout.count("\n") == 2
    assert len(used) == 1


def test_the_installed_command_prints_a_long_list(ledger):
    """It runs without numpy, which these tests have loaded."""
    voices = [f"voice-{number}" for number in range(83)]
    record(ledger, [stream(voices=voices), *[tick(dict.fromkeys(voices, "So."), voices[0])] * 101])
    assert installed("query", "losers").stdout.count("\n") == 2 + 82 * 101 > query._BATCH
