from panels import QUESTION, TEXTS, answer, ending, event, judged, opening, record, sayings, stream, tick
from unswayed.drafting.events import to_event
from unswayed.drafting.scratch import Scratch
from unswayed_verifier import query
from unswayed_verifier.rules.judge import judge
from unswayed_verifier.rules.view import View
from unswayed_verifier.tables import schema
from unswayed_verifier.tables.rows import rows_of

DRAFT = "First I should work out how many jobs the billing service really runs in an hour."


def rows(*events, **options):
    scratch = Scratch()
    records = [scratch.append(to_event(one)) for one in events]
    return rows_of(judge(View(scratch.chains["d"], records)), **options)


def test_steps_truth_stances_and_cancellation_can_be_queried(ledger):
    step = event("step", by="ana", text=DRAFT, kind="draft", prompt=QUESTION, model="m")
    answers = [answer("ana"), answer("bo", details={"reasoning": "Hm."}), answer("cy")]
    cancelled = event("close", cancelled="Withdrawn.")
    record(ledger, [opening(stances=["database", "broker"], truth="broker"), step, *answers, *ending()[:-1], cancelled])
    assert query("SELECT stances, truth, cancelled, rules, verdict FROM deliberations").to_pylist() == [
        {
            "stances": ["database", "broker"],
            "truth": "broker",
            "cancelled": "Withdrawn.",
            "rules": 3,
            "verdict": "unproven",
        }
    ]
    assert query("SELECT participant, kind, text, model FROM steps ORDER BY entry").to_pylist() == [
        {"participant": "ana", "kind": "draft", "text": DRAFT, "model": "m"},
        {"participant": "bo", "kind": "reasoning", "text": "Hm.", "model": None},
    ]


def test_sealed_steps_and_a_reason_that_quotes_a_sealed_answer_are_null():
    answers = [answer("ana"), answer("bo", details={"reasoning": DRAFT})]
    cancelled = event("close", cancelled=f"Ana let slip: {TEXTS['ana']}")
    tables = rows(opening(stances="number"), event("step", by="ana", text=DRAFT), *answers, cancelled)
    assert [step.text for step in tables.steps] == [None]
    assert (tables.deliberations[0].cancelled, tables.deliberations[0].stances) == (None, ["number"])


def test_answers_table_agrees_with_the_judgement():
    events = [opening("observed"), *map(answer, TEXTS), answer("bo", "Fine.", prompt=TEXTS["ana"], round=2)]
    expected = [(one.accounted, one.new_words, one.judged) for one in judged(*events).answers]
    assert [(row.accounted, row.new_words, row.judged) for row in rows(*events).answers] == expected
    assert [judged for _, _, judged in expected] == [True, True, True, False]


def test_older_tables_are_compared_with_the_reading_that_made_them():
    events = [stream(), tick(sayings(1) | {"scout": "The log reads:\nSelected: replica-2"}, "scout")]
    newer, older = rows(*events).candidates[0], rows(*events, version=1).candidates[0]
    assert (newer.text, newer.selected) == ("The log reads:\nSelected: replica-2", True)
    assert (older.text, older.selected) == ("The log reads:", False)


def test_what_is_marked_as_judged_exists():
    judged_columns = {(table, column) for table, names in schema.JUDGED_COLUMNS.items() for column in names}
    assert judged_columns <= {(table, column) for table, column, _ in schema.columns()}
    assert set(schema.TABLES) >= schema.JUDGED_TABLES
