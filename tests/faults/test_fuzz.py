"""Our parsers on mutated input: each returns, or raises the one error that its callers handle."""

import contextlib
import json
import random
import re
import time
from itertools import islice
from pathlib import Path

import pytest

from histories import every_kind
from panels import honest, opening, sayings, tick
from support import lines, shared
from unswayed import InputError, UnswayedError
from unswayed.format.checkpoint import Checkpoint, verify_proof
from unswayed.format.note import VerifierKey
from unswayed.format.record import Record, Stored
from unswayed.importers import read_transcript
from unswayed.voices.completion import parse_completion
from unswayed_verifier import check, prove, verify

_ODD = [
    b"null",
    b"[]",
    b"{}",
    b'""',
    b"-1",
    b"1e999",
    b"true",
    b"9" * 30,
    b'"\\ud800"',
    b"[[]]",
    b'[{"a":1}]',
    b'"\\u0000"',
]
_TOKEN = re.compile(rb'"(?:[^"\\]|\\.){0,400}"|-?[0-9.]+|null|true|false|\[\]|\{\}')
_SAMPLES = [
    "autogen/roundrobin.state.json",
    "autogen/roundrobin.taskresult.json",
    "ag2/groupchat_1.json",
    "plurals/graph.json",
    "plurals/graph.csv",
    "otlp/pydantic_ai_panel.otlp.json",
    "otel-dialects/anyagent_OPENAI.json",
]


def mutated(data, chance):
    for _ in range(chance.choice([1, 1, 2, 5])):
        start = chance.randrange(len(data) + 1)
        stop = min(start + chance.choice([0, 1, 1, 8, 200]), len(data))
        token = _TOKEN.search(data, start)
        if token and chance.random() < 0.6:  # stays JSON, and so reaches the code behind the decoder
            others = [one[0] for one in islice(_TOKEN.finditer(data), 0, 200, 20)]
            (start, stop), new = token.span(), chance.choice([*_ODD, *others])
        else:
            new = chance.choice([b"", chance.randbytes(1), data[start:stop] * 2, data[:40], b"\n", b"\xe2\x80\x94"])
        data = data[:start] + new + data[stop:]
    return data


def from_file(read, name):
    def parse(data):
        Path(name).write_bytes(data)
        read(name)

    return parse


def targets(ledger, name):
    """The inputs to start from, the parser, and the error that it may raise."""
    if name == "importers":
        councils = [
            {"role": "user", "content": "Why?"},
            {
                "role": "assistant",
                "stage1": [{"model": "a", "response": "So."}],
                "stage2": [],
                "stage3": {"model": "c", "response": "Thus."},
            },
        ]
        debate = {
            "Why?": [[[{"role": "user", "content": "Why?"}, {"role": "assistant", "content": "So."}] * 2] * 2, "A"]
        }
        own = [
            json.dumps({"id": "c", "messages": councils}),
            json.dumps(debate),
            lines(honest()),
            "participant;text;time\na;b;2026-01-01\n",
        ]
        seeds = [*(text.encode() for text in own), *(shared(f"transcripts/{path}").read_bytes() for path in _SAMPLES)]
        return seeds, from_file(lambda file: check(read_transcript(file).events), "transcript"), UnswayedError
    if name == "voice tags":
        seeds = [
            tick(sayings(1), "scout")["completion"].encode(),
            b"<think>x</think>**[voice: a]** b\n**selected:**\na\nwhy",
        ]
        return seeds, lambda data: parse_completion(data.decode(errors="replace"), ["scout", "critic", "a"]), ()
    every_kind(ledger)
    records, key = ledger._log.records("full"), VerifierKey.parse(ledger.verifier_key)
    return {
        "notes": ([ledger.checkpoint().encode()], lambda data: Checkpoint.parse(data).verify(key), ValueError),
        "proofs": ([ledger._log.prove(0)], lambda data: verify_proof(data, records[0].data, key), ValueError),
        "entries": (
            [one.data for one in records],
            lambda data: Record.unverified(Stored(0, data, None)),
            UnswayedError,
        ),
        "bundles": ([prove("erased"), prove("second")], from_file(verify, "bundle"), UnswayedError),
    }[name]


@pytest.mark.parametrize("name", ["notes", "proofs", "entries", "bundles", "voice tags", "importers"])
def test_mutated_input_crashes_no_parser(ledger, share, name):
    seeds, parse, error = targets(ledger, name)
    for seed in seeds:
        parse(seed)
    chance, deadline, runs = random.Random(1), time.monotonic() + 45, 0
    while time.monotonic() < deadline if share.full else runs < 300:
        with contextlib.suppress(error):
            parse(mutated(chance.choice(seeds), chance))
        runs += 1
    print(f"{name}: {runs} inputs")


def test_a_time_with_thirty_digits_of_minutes_is_refused():
    with pytest.raises(InputError, match="is not a time"):
        check([opening(at=f"2026-01-01 09:2{'9' * 30}")])
