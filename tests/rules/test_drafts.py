"""Drafts that are on record only in a prompt, and answers whose only prompt is a draft's."""

import pytest

from panels import QUESTION, TEXTS, answer, event, judged, opening, status

ANA, BO, CY = TEXTS.values()
WORDS = ANA.split()
SEVEN = "Keep the jobs in one plain table."


def shown(*contents):
    return [{"role": "user", "content": content} for content in (QUESTION, *contents)]


def bo(*events):
    return status(judged(opening("observed", ["ana", "bo"]), *events), "bo")


@pytest.mark.parametrize("cue", ["Your draft:\n", "You wrote: ", "Dein Entwurf lautet ", "Polish this. "])
@pytest.mark.parametrize("leak", [" ".join(WORDS[3:16]), " ".join([*WORDS[:9], "wombat", *WORDS[10:]])])
def test_part_of_an_answer_that_was_pasted_into_its_authors_prompt_is_a_doubt(cue, leak):
    checked = answer("ana", prompt=f"{QUESTION}\n{cue}{ANA}\nCheck it.")
    assert bo(checked, answer("bo", prompt=shown(leak))).status == "unknown"


@pytest.mark.parametrize("draft", [SEVEN, "Use the database.", "Postgres."])
@pytest.mark.parametrize("form", ["{}", '{{"note": "{}"}}'])
def test_short_answer_that_was_its_authors_draft_is_a_doubt(draft, form):
    checked = answer("ana", draft, prompt=f"{QUESTION}\nYour draft:\n{draft}\nCheck it.")
    assert bo(checked, answer("bo", prompt=shown(form.format(draft)))).status == "unknown"


def test_sentence_that_survived_a_revision_is_a_doubt():
    revised = answer("ana", f"{ANA} {SEVEN}", prompt=f"{QUESTION}\nYour draft:\n{ANA} {CY}")
    assert bo(revised, answer("bo", prompt=shown(" ".join(WORDS[2:17])))).status == "unknown"


@pytest.mark.parametrize("draft", [SEVEN, "Postgres."])
def test_drafts_that_agree_are_no_doubt(draft):
    ana, second = (
        answer(name, draft, prompt=f"You are {name}. {QUESTION}\nYour draft:\n{draft}") for name in ("ana", "bo")
    )
    assert bo(ana, second).status == "independent"


def test_document_that_an_answer_copies_whole_is_no_draft():
    quoting = answer("ana", prompt=shown(f"From the handbook: {ANA} {CY}"))
    assert bo(quoting, answer("bo", prompt=shown(f"Today's notes. From the handbook: {ANA}"))).status == "independent"


@pytest.mark.parametrize("final", [BO, CY])
def test_answer_after_a_draft_needs_its_own_prompt_once_a_peer_has_written(final):
    draft = event("step", by="bo", text=BO, kind="draft", prompt=QUESTION)
    unprompted = answer("bo", final, prompt=None)
    assert bo(answer("ana"), draft, unprompted).status == "unknown"
    assert bo(draft, unprompted, answer("ana")).accounted
    assert bo(answer("ana"), draft, answer("bo", final, prompt=QUESTION)).accounted
    assert bo(answer("ana"), draft | {"call": "c"}, unprompted | {"call": "c"}).accounted
