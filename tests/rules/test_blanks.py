"""What each blank of a template may be filled by."""

import pytest

from outcomes import ANA, ASKED, BO, HINT, TWO, approval, blind, bo, framed, s1, said, step
from panels import QUESTION, answer

NOON = "2026-12-31T12:00:00Z"


def filled(text, shown, before=None, ana=None, **fields):
    """What becomes of a further message of bo's, under an approved one."""
    events = [ana or answer("ana"), before or step("bo", "Perhaps a broker.", kind="draft")]
    return blind(*events, bo(said("user", shown), at=NOON), approval(messages=[text], **fields))


@pytest.mark.parametrize(
    ("fill", "fits"),
    [
        ("2026-12-31T11:59:58.123+01:00", True),
        ("Thursday, December 31, 2026", True),
        ("1 Jan 2027 at 9:30 pm", True),
        ("31/12/2026", True),
        ("12:00:07", True),
        ("2027-01-02", False),
        ("2026-02-31", False),
        ("1798718400", False),
        ("2026-12-31, hold", False),
        ("", False),
    ],
)
def test_time_is_within_a_day_of_the_claimed_time_and_never_a_number(fill, fits):
    assert filled("It is {{time}}.", f"It is {fill}.") == ("approved" if fits else "unread")


@pytest.mark.parametrize(("day", "expected"), [("2020-03-02", "approved"), ("2020-03-09", "unread")])
def test_time_may_be_near_one_in_the_first_opening(day, expected):
    events = [answer("ana", prompt="Today is 2020-03-01."), answer("bo", prompt=f"Today is {day}.")]
    assert blind(*events, approval(framed("Today is {{time}}."))) == expected


@pytest.mark.parametrize(
    ("fill", "fits"),
    [
        ("123e4567-e89b-12d3-a456-426614174000", True),
        ("9f86d081", True),
        ("call_Xk29fLq81ZmPw0Ta", True),
        ("12345678901234567890", False),
        ("thedatabaseisbetter", False),
        ("2 for tables and 1 against them", False),
        ("hold", False),
    ],
)
def test_id_is_random_and_never_a_number_or_words(fill, fits):
    assert filled("Request {{id}}.", f"Request {fill}.") == ("approved" if fits else "unread")


@pytest.mark.parametrize(
    ("fill", "fits"),
    [("Perhaps a broker.", True), ('"Perhaps a broker."', True), ("Perhaps", False), ("Broker!", False), ("", False)],
)
def test_own_is_a_whole_recorded_output_of_the_readers(fill, fits):
    expected = "approved" if fits else "unread"
    assert filled("Check {{own}} again", f"Check {fill} again", ana=answer("ana", "Broker!")) == expected


@pytest.mark.parametrize(("tool", "expected"), [("search", "approved"), ("board", "unread")])
def test_result_follows_ones_own_call_to_a_source(tool, expected):
    wrapped = ("Observation: {{result}}", "Observation: three articles")
    assert filled(*wrapped, step("bo", "{}", tool=tool), sources=["search"]) == expected
    assert filled(*wrapped, sources=["search"]) == "unread"


def test_one_call_fills_one_result():
    seen = [said("user", f"Observation: {text}") for text in ("three articles", HINT)]
    approved = approval(messages=["Observation: {{result}}"], sources=["search"])
    assert blind(answer("ana"), step("bo", "{}", tool="search"), bo(*seen), approved) == "unread"


def test_outside_is_anything_but_evidence():
    assert filled("Note: {{outside:note}}", f"Note: {HINT}") == "approved"
    assert filled("Note: {{outside:note}}", f"Note: {ANA}") == "fail"
    assert filled("Note: {{outside:note}}", f"{HINT} Note: none") == "unread"


@pytest.mark.parametrize(("file", "expected"), [("A-17", "approved"), ("A-17 (risky)", "unread"), ("A-1", "unread")])
def test_same_is_one_text_in_all_openings(file, expected):
    approved = approval(*(framed(f"You are {name}. Review {{{{same:file}}}}.", of=name) for name in TWO))
    events = [answer("ana", prompt="You are ana. Review A-17."), answer("bo", prompt=f"You are bo. Review {file}.")]
    assert blind(*events, approved) == expected


def test_same_that_the_first_opening_lacks_holds_nothing():
    approved = approval(framed(ASKED, of="ana"), framed(ASKED, "{{same:note}}", of="bo"))
    assert blind(answer("ana"), bo(said("user", HINT)), approved) == "unread"


@pytest.mark.parametrize(("again", "expected"), [(QUESTION, "approved"), (HINT, "unread")])
def test_message_may_use_same_too(again, expected):
    approved = approval(framed("{{same:q}}"), messages=["Once more: {{same:q}}"])
    assert blind(answer("ana"), step("bo", "Hm."), bo(said("user", f"Once more: {again}")), approved) == expected


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("", "approved"),
        (BO, "approved"),
        (f'- bo: "{BO}"', "approved"),
        ("bo: broker", "approved"),
        (f"{BO} {BO}", "unread"),
        (f"{BO} {HINT}", "unread"),
        (f"{BO} database", "unread"),
        (ANA, "fail"),
    ],
)
def test_allowed_is_what_this_reader_may_see_each_once(shown, expected):
    earlier = [answer("ana"), answer("bo", prompt=f"{QUESTION} {ANA}")]
    events = [
        *earlier,
        answer("cy", prompt=f"Earlier: {shown} Decide."),
        approval(framed(QUESTION + "{{allowed}}"), framed("Earlier: {{allowed}} Decide.")),
    ]
    assert s1(*events, names=(*TWO, "cy"), protocol="chain", last_n=1) == expected


def test_template_that_invites_backtracking_ends():
    hostile = "x".join(f"{{{{outside:n{number}}}}}" for number in range(30)) + "z{{id}}y"
    assert filled(hostile, "x" * 50_000 + "y") == "unread"


def test_own_gives_up_on_a_huge_message_with_many_places_to_stop():
    assert filled("{{own}}x{{id}}", ("y" * 400 + "x") * 10_000) == "unread"


@pytest.mark.parametrize(
    ("blank", "fill"), [("{{id}}", "3f9a8c21d4"), ("{{time}}", "14:30"), ("{{time}}", "2026-12-31")]
)
def test_a_time_or_an_id_that_a_peer_wrote_first_does_not_fit(blank, fill):
    assert filled(f"See {blank}", f"See {fill}", ana=answer("ana", f"I pick {fill}.")) == "unread"
    given = step("bo", "Perhaps a broker.", [ASKED, said("user", fill)], kind="draft")
    events = [given, answer("ana", f"I pick {fill}.", prompt=[ASKED, said("user", fill)])]
    later = bo(said("user", fill), said("user", f"See {fill}"), at=NOON)
    assert blind(*events, later, approval(messages=[f"See {blank}"])) == "approved"
