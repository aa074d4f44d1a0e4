from fractions import Fraction

import pytest

from unswayed.common.stances import same_stance, stance_number


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "hold",
            "Hold.",
            " HOLD! ",
            '"hold"',
            "**Hold**",
            "“hold”",
            "(hold)",
            "- hold",
            "ｈｏｌｄ",
            "hold…",
            "`hold`.",
        ],
        ["ship it", "Ship  it.", "ship\nit", "**Ship it.**", "¡ship it!"],
        ["C", "C)", "(c)", "c."],
        ["是", "是。", "「是」"],
        ["0.3", "0.30", "30%", "30 %", ".3", "0,3", "30 percent", "3/10", "3e-1", "+0.3", "0.3.", "**30%**", "３０％"],
        ["1000", "1,000", "1 000", "1,000.00", "1.000,00", "1e3", "١٠٠٠"],
        ["-5", "−5", "(-5)", "-5.0"],
        ["$1,000", "$1000.00", "1000 $"],
    ],
)
def test_spellings_of_one_stance_are_the_same(spellings):
    assert [other for other in spellings if not same_stance(spellings[0], other)] == []


@pytest.mark.parametrize(
    "pair",
    [
        *[("C", "C#"), ("C", "C++"), ("A", "A-"), ("A", "A*"), ("1", "-1"), ("5", ".5"), ("5", "5%"), ("5", "<5")],
        *[("10⁶", "106"), ("1½", "11/2"), ("1 2", "12"), ("$5", "€5"), ("?", "!"), ("-.5", ".5"), ("-$5", "$5")],
        *[("hold", "not hold"), ("9007199254740993", "9007199254740992")],
    ],
)
def test_a_mark_that_carries_meaning_tells_stances_apart(pair):
    assert not same_stance(*pair)


def test_only_a_number_and_nothing_more_has_a_value():
    assert stance_number("35%") == Fraction(7, 20)
    assert {stance_number(text) for text in ("", "nan", "inf", "1/0", "1e999", "about 3", "9" * 5000, "4.2.1")} == {
        None
    }
