"""Findings say what happened, through which channel and what to do, and quote their evidence as it was recorded."""

import html
import json
import random
import re
import unicodedata

import pytest

from panels import QUESTION, TEXTS, answer, judged, opening
from support import ROOT
from unswayed.common.folding import fold, has_content
from unswayed_verifier.rules.text.quoting import as_recorded
from unswayed_verifier.rules.text.text import Text

ANA = TEXTS["ana"]


def finding(said, prompt):
    judgement = judged(opening("observed", ["ana", "bo"]), answer("ana", said), answer("bo", prompt=prompt))
    return next(one for one in judgement.findings if one.rule == "G1")


@pytest.mark.parametrize(
    ("role", "channel", "remedy"),
    [
        ({"role": "user"}, "a user's message", "from the question alone"),
        ({"role": "system"}, "a system message", "memory"),
        ({"role": "tool"}, "a tool's result", "a store of their own"),
        ({"role": "assistant", "name": "ana"}, "shared history", "a message history of their own"),
    ],
)
def test_finding_names_the_channel_and_the_cure(role, channel, remedy):
    message = finding(ANA, [{"role": "user", "content": QUESTION}, {**role, "content": ANA}]).message
    assert channel in message and remedy in message


@pytest.mark.parametrize("wrap", [str, json.dumps, html.escape, lambda text: unicodedata.normalize("NFD", text)])
@pytest.mark.parametrize(
    "said",
    [r"\frac{714}{3} is what each café gets, so take \frac{714}{3}", r"Copy all 10⁶ ﬁles & logs to C:\new by 5%"],
)
def test_evidence_is_quoted_as_recorded(said, wrap):
    shown = wrap(said).strip('"')
    found = finding(said, f"Before {shown} after")
    assert (found.excerpt.before, found.excerpt.passage, found.excerpt.after) == ("Before ", shown, " after")
    assert f'"{shown}"' in found.message


def test_no_quotation_ends_inside_a_word():
    said = " ".join(f"longish{number}word" for number in range(400))
    found = finding(said, f"{'introductory ' * 30}{said}")
    whole = {"introductory", *said.split()}
    excerpt, quoted = found.excerpt, re.search('"(.*)…"', found.message)[1]
    assert {*excerpt.before.split(), *excerpt.passage.split(), *excerpt.after.split(), *quoted.split()} <= whole
    assert finding("Nobody here ever said we don", "ana: Nobody here ever said we don't").excerpt.passage.endswith(
        "don't"
    )


def test_each_word_leads_back_to_its_recorded_place():
    pieces = [
        "plain",
        "ﬁne",
        "e\u0301te\u0301",
        "caf\\u00e9",
        "a&#233;b",
        "ze\u200bro",
        "ｗｉｄｅ",
        "한글",
        "\u1112\u1161\u11ab",
    ]
    gaps = [" ", ", ", " &amp; ", "，", " \\ud83d\\ude00 ", "… ", " \\n "]
    chance = random.Random(0)
    for _ in range(100):
        words = chance.choices(pieces, k=8)
        text = Text("".join(chance.choice(gaps) + word for word in words))
        assert [text.raw[slice(*as_recorded(text, span))] for span in text.spans] == words


def test_characters_newer_than_the_interpreter_read_the_same_everywhere():
    assert has_content("🩷")  # Unicode 15
    assert Text("\U0001e4d0\U0001e4d1 x").words == ["\U0001e4d0\U0001e4d1", "x"]  # letters of 15
    assert fold("\U00010d50\U0001ccd6") == "\U00010d70a"  # a capital and an outlined A of 16
    assert finding("🩷", "ana: 🩷").severity == "fail"


def test_rules_use_no_table_of_the_interpreter():
    for file in (ROOT / "verifier/unswayed_verifier/rules").rglob("*.py"):
        assert not re.search(r"import unicodedata\b|\.casefold\(|\.isalnum\(|\.isalpha\(", file.read_text("utf-8")), (
            file
        )
