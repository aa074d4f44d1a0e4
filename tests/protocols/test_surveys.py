import random
from collections import Counter
from hashlib import sha256

import pytest

from protocols.scripted import QUESTION, Scripted, down, records
from unswayed import InputError
from unswayed.models import ModelError
from unswayed.protocols import Agent, Panel, Survey, run
from unswayed.protocols.survey import Respondents
from unswayed_verifier import plan_erasure

LABELS = """weight,birthyr,ideo5,inputstate,home town
1,1990,Liberal,Ohio,Aton
8,1950,Very liberal,Utah,Beton
1.5,1980,Conservative,Wyoming,No Answer
,1970,Moderate,Ohio,Deton
"""
CODES = LABELS.replace("Very liberal", "1").replace("Liberal", "2").replace("Conservative", "4")
CODES = CODES.replace("Ohio", "39").replace("Utah", "49").replace("Wyoming", "56").replace("No Answer", "-7")
EUROPEAN = "\ufeffMy survey\r\n\r\n" + LABELS.replace(",", ";").replace("1.5", "1,5").replace("\n", "\r\n").title()


def draws(home, text=LABELS, times=200, **settings):
    (home / "s.csv").write_bytes(text.encode())
    respondents, chance = Respondents(), random.Random(1)
    survey = Survey(home / "s.csv", **settings)
    return [respondents.draw(survey, chance) for _ in range(times)]


@pytest.mark.parametrize("text", [LABELS, CODES, EUROPEAN], ids=["labels", "codes", "spreadsheet"])
@pytest.mark.parametrize(
    ("settings", "ages"),
    [
        ({}, {"34", "74", "44"}),
        ({"ideology": "Liberal"}, {"34", "74"}),
        ({"ideology": "very liberal"}, {"74"}),
        ({"where": "40 <= age < 70"}, {"44"}),
        ({"where": "inputstate in ('ohio', 'Wyoming') AND not birthyr = 1980"}, {"34"}),
        ({"where": "(age > 70) | (`Home Town` == 'Aton')"}, {"34", "74"}),
        ({"where": "`home town` != 'Aton'"}, {"74"}),
        ({"ideology": "liberal", "where": "inputstate not in ['Utah']"}, {"34"}),
    ],
)
def test_filters_match_the_same_rows_however_the_file_is_saved(home, text, settings, ages):
    assert {draw["row"]["age"] for draw in draws(home, text, **settings)} == ages


def test_draws_follow_the_weights(home):
    lines = Counter(draw["line"] for draw in draws(home, times=2100))
    assert [round(lines[line] / 100) for line in (2, 3, 4, 5)] == [2, 16, 3, 0]


def test_a_users_mapping_words_the_persona(home):
    mapping = {"home town": "You live in ${value}.", "ideo5": {"liberal": "You lean left."}}
    (draw,) = draws(home, times=1, mapping=mapping, where="birthyr == 1990")
    assert draw["profile"] == "You live in Aton. You lean left."


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"where": "inputstate == 'Iowa'"}, "no row with a weight matches.*`inputstate` holds: Ohio, Utah, Wyoming"),
        ({"ideology": "moderate"}, "no row with a weight matches"),
        ({"ideology": "green"}, "Choose one of: very liberal, liberal"),
        ({"where": "height > 2"}, "no column 'height'. It has: weight, birthyr"),
        ({"where": "ideo5 < 3"}, "line 2, column 'ideo5': 'Liberal' is not a number"),
        ({"weight": "wt"}, "no column 'wt'"),
        ({"mapping": {"ideo5": "You are."}}, r"Put \$\{value\} in it"),
        ({"where": "len(ideo5) > 1"}, "cannot be read"),
        ({"where": "ideo5 == Liberal"}, "quoted text"),
        ({"where": "not " * 400 + "age > 1"}, "cannot be read"),
        ({"where": "(" * 1000}, "cannot be read"),
    ],
)
def test_a_bad_survey_names_its_cause_and_the_choices(home, settings, words):
    with pytest.raises(InputError, match=words):
        draws(home, **settings)


def test_a_year_with_a_thousands_mark_is_not_misread(home):
    with pytest.raises(InputError, match=r"line 3: '1\.950' is no year of birth"):
        draws(home, LABELS.replace("1950", "1.950"))


def test_a_filter_without_a_row_is_refused_before_anything_is_recorded(home, ledger):
    (home / "s.csv").write_text(LABELS)
    members = [Agent("ana", survey=Survey(home / "s.csv", where="age > 200"))]
    with pytest.raises(InputError):
        run(Panel("d", QUESTION, members, protocol="ensemble", model=down), ledger)
    assert "d" not in ledger


def test_the_draw_is_recorded_and_outlives_the_file(home, ledger):
    (home / "s.csv").write_text(LABELS)
    members = [Agent("ana", survey=Survey(home / "s.csv", ideology="conservative"))]
    with pytest.raises(ModelError):
        run(Panel("d", QUESTION, members, protocol="ensemble", model=down), ledger)
    (home / "s.csv").unlink()
    run(Panel("d", QUESTION, members, protocol="ensemble", model=(model := Scripted())), ledger)
    (notice,) = records(ledger, "notice")
    details = notice.content.run
    assert (details["sha256"], details["line"]) == (sha256(LABELS.encode()).hexdigest(), 4)
    assert details["row"] == {"age": "44", "ideo5": "Conservative", "inputstate": "Wyoming"}
    assert "Your state: Wyoming." in model.prompts[0]


def test_erasing_a_member_takes_their_survey_row_and_nobody_elses(home, ledger):
    (home / "s.csv").write_text(LABELS)
    ideologies = {"ana": "conservative", "bo": "very liberal"}
    members = [Agent(name, survey=Survey(home / "s.csv", ideology=ideology)) for name, ideology in ideologies.items()]
    run(Panel("d", QUESTION, members, protocol="ensemble", model=Scripted()), ledger)
    ledger.erase(plan_erasure("d", participant="ana"), "asked")
    stored = b"".join(file.read_bytes() for file in (home / "ledger").iterdir())
    assert (b"Wyoming" in stored, b"Utah" in stored) == (False, True)


@pytest.mark.parametrize("weight", ["-1", "9" * 400], ids=["negative", "infinite"])
def test_an_impossible_weight_names_its_line(home, weight):
    with pytest.raises(InputError, match="line 3 has the weight"):
        draws(home, LABELS.replace("8,1950", f"{weight},1950"), mapping={"ideo5": "You are ${value}."})


def test_a_row_of_totals_is_no_respondent(home):
    drawn = draws(home, "city,weight\nOslo,1\nRome,2\nTotal,3\n", mapping={"city": "You live in ${value}."})
    assert {draw["row"]["city"] for draw in drawn} == {"Oslo", "Rome"}


def test_whole_numbers_saved_with_a_point_give_the_same_persona(home):
    (own,) = draws(home, "seats,plan\n1.0,Pro.\n", 1, mapping={"seats": {"1": "Alone."}, "plan": {"pro": "You pay."}})
    (anes,) = draws(home, "weight,age\n1,34.0\n", 1)
    assert (own["profile"], anes["profile"]) == ("Alone. You pay.", "You are 34 years old.")


def test_a_value_without_a_sentence_is_not_dropped_in_silence(home, caplog):
    draws(home, "city,plan\nOslo,team\n", 1, mapping={"city": "In ${value}.", "plan": {"pro": "You pay."}})
    assert "line 2, column 'plan': `mapping` has no sentence for 'team'" in caplog.text


def test_a_file_without_rows_is_not_blamed_on_the_filter(home):
    with pytest.raises(InputError, match="no row under its header"):
        draws(home, "weight,age\n", where="age > 30")
