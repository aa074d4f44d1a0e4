"""What a reviewer still has to read: the passages of an unaccounted answer's prompts that have no known origin."""

from collections.abc import Iterator

from unswayed_verifier.reports.document import Badge, Card, Cards, Note, Part, Section
from unswayed_verifier.reports.headline import NEW_TEXT
from unswayed_verifier.reports.parts import Parts
from unswayed_verifier.reports.quoting import Quoter
from unswayed_verifier.reports.wording import count, short
from unswayed_verifier.tables.schema import AnswerRow

_WHY = (
    "These passages of the prompts were not in the log before a peer had written, and are not their reader's own. "
    "No search can rule out a paraphrase in them, so read them. That is no finding against anyone."
)


def new_text(quoter: Quoter, parts: Parts) -> Iterator[Section]:
    answers = [*parts.independent, *parts.sealed, *parts.late, *parts.unknown]
    with_new_text = [row for row in answers if row.new_words or row.entry in quoter.account.new_text]
    shown, cut = quoter.room.first(sorted(with_new_text, key=lambda row: row.entry), "answers")
    if shown:
        yield Section(NEW_TEXT, [Note(_WHY), Cards([_card(quoter, row) for row in shown]), *cut])


def _card(quoter: Quoter, answer: AnswerRow) -> Card:
    passages, cut = quoter.room.first(quoter.account.new_text.get(answer.entry, []), "passages")
    body: list[Part] = [part for passage in passages for part in quoter.room.quote(passage)]
    if any("sealed" in fields.values() for fields in quoter.account.missing.values()):
        body.append(Note("Whatever could give away a sealed answer is left out until the reveal."))
    elif not passages:
        body.append(Note("It stands with their earlier answer."))
    details = [count(answer.new_words, "new word"), f"before the answer at entry {answer.entry}"]
    return Card(short(answer.participant), Badge("not accounted", "warning"), details, [*body, *cut])
