"""A history that every prompt repeats is read once, and nothing new in it is missed."""

import random

import pytest
from unswayed_verifier.rules.text.repeats import windows

from panels import QUESTION, TEXTS, answer, judged, opening

WORDS = [consonant + vowel + end for consonant in "bdfgklmprstvz" for vowel in "aeiou" for end in ("l", "nd", "sk")]


def prose(chance, words=100):
    return " ".join(chance.choices(WORDS, k=words)) + "."


@pytest.mark.parametrize("separator", ["\n\n", " ", "\\n"])
def test_only_the_new_turn_of_a_long_history_is_read(separator):
    chance = random.Random(separator)
    turns = [prose(chance) for _ in range(200)]
    before, after = (f"Round {n}. {separator.join(turns[start:n])} Go on." for start, n in ((0, 199), (1, 200)))
    read = windows(after, before)
    assert any(turns[-1] in window.text for window in read)
    assert sum(len(window.text) for window in read) < 4000 < len(after) / 20


def test_no_insertion_is_missed():
    chance = random.Random(0)
    for _ in range(200):
        old = prose(chance, 40) * 30 if chance.random() < 0.3 else prose(chance, 1200)
        new = old[chance.randrange(2) * chance.randrange(900) :]
        for mark in "XYZ":
            place = chance.randrange(len(new) + 1)
            new = new[:place] + mark + new[place + chance.randrange(2) * chance.randrange(50) :]
        fresh = "".join(window.text[slice(*window.fresh)] for window in windows(new, old))
        assert set("XYZ") & set(new) <= set(fresh)


@pytest.mark.parametrize(("leak", "expected"), [("", "pass"), (TEXTS["ana"], "fail"), ("ana voted database.", "fail")])
def test_leak_in_the_middle_of_a_repeated_history_is_found(leak, expected):
    chance, history, events = random.Random(1), [], [opening("ensemble", ["ana", "bo"]), answer("ana")]
    for round in range(1, 13):
        shown = [*history[:5], leak if round == 12 else "", *history[5:]]
        history.append(prose(chance))
        events.append(answer("bo", history[-1], prompt=" ".join([QUESTION, *filter(None, shown)]), round=round))
    assert judged(*events).gates["S1"] == expected
