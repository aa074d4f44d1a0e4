"""The checker reads text as the rules do: on random strings of the characters that matter to each step."""

import html.entities
import json
import random
import re
import subprocess
from datetime import date

import pytest

from checker.wording import TIMES
from support import ROOT, program
from unswayed.common.stances import Quantity, stance_key
from unswayed.voices.completion import parse_completion
from unswayed_verifier.rules.evidence.labels import Names
from unswayed_verifier.rules.proof import narrow_blanks
from unswayed_verifier.rules.proof.lines import core
from unswayed_verifier.rules.text.readable import readable
from unswayed_verifier.rules.text.text import Text

RULES = (ROOT / "verifier/unswayed_verifier/checker/rules").as_uri()
COUNTS = pytest.mark.parametrize("count", [1500, pytest.param(60_000, marks=pytest.mark.slow)])
SPACES = [" ", " ", "\n", "\r\n", "\t", "\x1c", "\x85", "\xa0", "\u2028", "\ufeff", "\u200b"]
MARKS = [*"\"'`*_-–.,:;|<>/[]{}()#+$%&\\!。：«", "👍", "𐄀", "𠀀", "先", "ﬁ", "e\u0301"]


def strings(pieces, count, longest):
    chance = random.Random(0)
    return ["".join(chance.choices(pieces, k=chance.randint(0, longest))) for _ in range(count)]


def require_alike(texts, in_python, in_javascript, *modules):
    """`in_javascript` is an expression of `text`, and of `m`, which has the modules' exports."""
    script = f"""
        import {{ readFileSync }} from "node:fs";
        const m = Object.assign({{}}, ...await Promise.all({list(modules)}.map((path) => import("{RULES}/" + path))));
        console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map((text) => {in_javascript})));"""
    command = [program("node"), "--input-type=module", "--eval", script]
    done = subprocess.run(command, input=json.dumps(texts), encoding="utf-8", stdout=subprocess.PIPE, check=True)
    pairs = zip(texts, map(in_python, texts), json.loads(done.stdout), strict=True)
    assert [pair for pair in pairs if pair[1] != pair[2]][:5] == []


def test_entities():
    names = [name.rstrip(";") for name in html.entities.html5 if re.fullmatch("[A-Za-z]{2,8};?", name)]
    codes = [*range(200), 0xD800, 0xFDD0, 0xFFFE, 0x1F44D, 0x10FFFF, 0x110000]
    texts = [f"&{name};&{name}x;" for name in names] + [f"&#{code};&amp;#x{code:x};" for code in codes]
    require_alike(texts, readable, "m.readable(text)", "text/readable.js")


@COUNTS
def test_escapes_words_and_punctuation(count):
    escapes = [
        r"\n",
        r"\\t",
        r"\ud83d",
        r"\udc4d",
        r"\u00e9",
        r"\xc3",
        r"\xa9",
        r"\xed",
        r"\xf0",
        r"\U0001f44d",
        "\x1b[1m",
    ]
    words = ["Ab ", "cd ", "ß ", "ΟΣ ", "İ", "12", "L3", "<b>", "</p >", "True", "None", "&lt;", "https://a.b/c"]

    def read(raw):
        text = Text(raw)
        grams = [" ".join(text.words[place : place + 4]) for place in range(len(text.grams))]
        return [text.readable, grams, text.weight, core(raw), sorted(narrow_blanks.unserialised(raw))]

    expression = """((one) => [one.readable, one.grams, one.weight, m.coreOf(text),
        [...m.unserialised(text)].sort((a, b) => a.codePointAt(0) - b.codePointAt(0))])(new m.Text(text))"""
    texts = strings(SPACES + MARKS + escapes + 3 * words, count, 20)
    require_alike(texts, read, expression, "text/words.js", "text/characters.js", "proof/narrow-blanks.js")


@COUNTS
def test_stances(count):
    def key_of(stance):
        key = stance_key(stance)
        return f"{key.value.numerator} {key.value.denominator} {key.currency}" if isinstance(key, Quantity) else key

    pieces = [*"0015,,..", "000", "250", "e2", "E-3", "per cent", "€", "−", "５", "٣", "％", "Yes", "C", "⁶", " "]
    require_alike(strings(3 * pieces + MARKS + SPACES, count, 6), key_of, "m.stanceKey(text)", "text/stances.js")


@COUNTS
def test_dates_and_ids(count):
    def read(text):
        days = sorted((day - date(1970, 1, 1)).days for day in narrow_blanks.days_in(text))
        meant = list(narrow_blanks.days_meant_by(text))
        is_near = any(abs((day - date(2026, 3, 1)).days) <= 1 for day in meant)
        return [days, is_near if meant else narrow_blanks.is_time_of_day(text), narrow_blanks.is_random_id(text)]

    pieces = [
        "2026",
        "03",
        "1",
        "2",
        "30",
        *"-/.,T",
        "mar",
        "MARCH",
        "Feb",
        "Sun",
        "nd",
        "09:30",
        ":00",
        "PM",
        "CET",
        "cet",
    ]
    pieces += ["+01:00", "call_", "abcdef", "xyzxyzxy", *(time.replace(" ", "") for time in TIMES)]
    expression = "[[...new Set(m.daysIn(text))].sort((a, b) => a - b), m.isTimeNear(text, [20513]), m.isRandomId(text)]"
    require_alike(strings(pieces, count, 5), read, expression, "proof/narrow-blanks.js")


@COUNTS
def test_labels(count):
    names = ["ana", "Bo 2", "先生", "user"]

    def read(raw):
        text = Text(raw)
        labels = Names(names).labels(text)
        return [[one.seat, one.on_its_line, len(one.values(text)), len(one.first_grams(text))] for one in labels]

    pieces = [*names, "ANA", "\nana\n", "ana: ", " voted", " (x)", "->", "35%", "one two three ", "0.5"]
    expression = f"""new m.Names({names}).labelsIn(new m.Text(text))
        .map((one) => [one.seat, one.onItsLine, one.values.size, one.firstGrams.length])"""
    require_alike(
        strings(4 * pieces + SPACES + MARKS, count, 12), read, expression, "evidence/labels.js", "text/words.js"
    )


@COUNTS
def test_completions(count):
    roster = ["critic", "critic-2", "Bo"]

    def read(raw):
        completion = parse_completion(raw, roster)
        candidates = list(map(list, completion.candidates.items()))
        return [candidates, completion.selected, bool(completion.too_few), bool(completion.unselected)]

    pieces = [
        "[voice: critic] a",
        "[VOİCE：bo]",
        "[voice: *critic 2*]",
        "[voice: x]",
        "\nselected: ",
        "\n1. **Selected**:",
    ]
    pieces += [
        "\nselected: critic",
        "\nselected: bo",
        *roster,
        " and ",
        "-in",
        "why",
        "Reason:",
        "<think>",
        "</think>",
        "<p>",
    ]
    expression = f"""((one) => [[...one.candidates], one.selected, !!one.tooFew, !!one.unselected])(
        m.parseCompletion(text, {roster}))"""
    texts = [f"[voice: critic] b [voice: bo] c{text}" for text in strings(3 * pieces + SPACES + MARKS, count, 8)]
    require_alike(texts, read, expression, "text/completion.js")
