"""The four parts of a panel's report, and the answers that belong in none of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from unswayed_verifier.reports.document import Badge, Block, Card, Cards, Note, Quote, Section, Tone
from unswayed_verifier.reports.parts import Parts, breached, held_back, is_open_structure, only_unread, which_answer
from unswayed_verifier.reports.quoting import Quoter
from unswayed_verifier.reports.wording import BASES, MISSING, ORDERS, count, names, short
from unswayed_verifier.tables.schema import AnswerRow, DivergenceRow, ExposureRow, SynthesisRow

_TONES: dict[str, Tone] = {"independent": "pass", "contaminated": "fail", "late": "fail", "unknown": "unproven"}
_SOURCES = 8  # that a card names, and gives the evidence for
_UNREAD = "No leak to it was found, but its prompts hold text that nobody has approved. See further up."


class PanelSections:
    def __init__(self, quoter: Quoter, parts: Parts) -> None:
        self._quoter, self._account, self._parts = quoter, quoter.account, parts
        self._breaches, self._doubted = breached(self._account, "fail"), breached(self._account, "unproven")
        self._held_back, self._unread = held_back(self._account), only_unread(self._account)
        self._discussion = {answer.entry for answer in parts.discussion}
        self._exposures: dict[int, list[ExposureRow]] = defaultdict(list)
        for exposure in self._account.tables.exposures:
            self._exposures[exposure.entry].append(exposure)
        self._firsts = {(row.participant, row.round): row.entry for row in reversed(self._account.tables.answers)}

    def sections(self) -> Iterator[Section]:
        parts, tables, room = self._parts, self._account.tables, self._quoter.room
        yield Section("INDEPENDENT ANSWERS", [*self._independent_note(), *self._answers(parts.independent)])
        divergences, cut = room.first(tables.divergences, "divergences")
        listed = Cards([self._divergence(row) for row in divergences]) if divergences else self._quoter.none()
        yield Section("DIVERGENCES", [listed, *cut])
        syntheses, cut = room.first(tables.syntheses, "syntheses")
        listed = Cards([self._synthesis(row) for row in syntheses]) if syntheses else self._quoter.none()
        yield Section("SYNTHESIS", [listed, *cut])
        yield Section("CONTAMINATED", self._answers(parts.contaminated) or [self._none_contaminated()])
        if parts.late:
            note = Note("These saw no one, but came after the lock.")
            yield Section("LATE ANSWERS", [note, *self._answers(parts.late)])
        if parts.unknown:
            note = Note("The evidence cannot tell whether these saw anyone. That is no finding against them.")
            yield Section("UNKNOWN ANSWERS", [note, *self._answers(parts.unknown)])
        if parts.sealed:
            note = Note("These are committed, and saw no one. Their text is not shown before their reveal.")
            yield Section("SEALED ANSWERS", [note, *self._answers(parts.sealed)])
        if parts.discussion:
            title = "DISCUSSION" if is_open_structure(self._account) else "LATER ROUNDS"
            title = "EARLIER ANSWERS" if which_answer(self._account) == "last" else title
            checked = " Gate S1 checks how much each was shown." * ("S1" in self._account.judgement.gates)
            note = Note(f"These were not meant to be blind: here, seeing others is by design.{checked}")
            yield Section(title, [note, *self._answers(parts.discussion)])

    def _independent_note(self) -> Iterator[Note]:
        parts, order = self._parts, self._account.tables.deliberations[0].reveal_order
        if not parts.independent:
            yield self._quoter.none("None is revealed." if parts.sealed else "None.")
        elif order:
            yield Note(f"In the order of their reveals. The order set at the start: {ORDERS[order]}.")
        if parts.independent and self._account.judgement.capture == "import":
            yield Note("As far as the imported file shows. An import cannot show that they were locked at the time.")
        if parts.sealed:
            yield Note(f"Still sealed, and listed further down: {count(len(parts.sealed), 'answer')}.")

    def _none_contaminated(self) -> Note:
        doubted = self._doubted | {answer.entry for answer in self._parts.unknown}
        if doubted - self._unread:
            return Note("None was found, but the evidence leaves some answers in doubt.")
        if doubted:
            return Note("None was found, but some text is unread.")
        return self._quoter.none("None.")

    def _answers(self, answers: Sequence[AnswerRow]) -> list[Block]:
        shown, cut = self._quoter.room.first(answers, "answers")
        return [Cards([self._answer(answer) for answer in shown]), *cut] if answers else []

    def _answer(self, answer: AnswerRow) -> Card:
        details = [f"round {answer.round}"] if answer.round > 1 else []
        if self._account.terms.blind and self._firsts[answer.participant, answer.round] != answer.entry:
            details.append("not their first answer in this round")
        if answer.stance is not None:
            details.append(f"stance: {short(answer.stance)}")
        if answer.confidence is not None:
            details.append(f"confidence {answer.confidence:g}")
        if answer.model is not None:
            details.append(f"model {short(answer.model)}")
        details += self._quoter.stamp(answer, "answered" if self._quoter.imported else "committed")
        if answer.reveal_entry is not None:
            details.append(f"{self._quoter.happened('revealed', answer.reveal_entry)} (entry {answer.reveal_entry})")
        elif answer.sealed and self._account.unknown_entry is None:
            details.append("not revealed")
        body = self._quoter.quote(answer.entry, "text", answer.text)
        return Card(short(answer.participant), self.badge(answer), details, [*body, *map(Note, self._why(answer))])

    def badge(self, answer: AnswerRow) -> Badge:
        if answer.entry in self._breaches:
            return Badge("saw too much", "fail")
        if answer.entry in self._held_back:
            return Badge("saw others, perhaps by design", "unproven")
        if answer.entry in self._unread:
            return Badge("unread", "unproven")
        if answer.entry not in self._discussion:
            sealed = answer.sealed and answer.status == "independent"
            return Badge("sealed", "pending") if sealed else Badge(answer.status, _TONES[answer.status])
        if answer.entry in self._doubted or (answer.status == "unknown" and not answer.unread):
            return Badge("in doubt", "unproven")
        return Badge("saw others" if answer.saw else "not blind")

    def _why(self, answer: AnswerRow) -> Iterator[str]:
        if answer.saw:
            yield f"Saw {names(answer.saw, _SOURCES)} before answering."
        if answer.entry in self._breaches:
            yield "That is more than the structure allows: see the findings."
        elif answer.entry in self._unread:
            yield _UNREAD
        elif answer.entry in self._doubted:
            yield "The evidence cannot tell whether it was shown only what the structure allows: see the findings."
        elif answer.entry not in self._discussion:
            yield from self._evidence(answer)
            if answer.basis:
                yield self._basis(answer.basis, is_accounted=answer.accounted)
        if answer.doubt and not answer.unread:
            yield f"In doubt: {short(answer.doubt, 600)}"

    def _basis(self, basis: str, *, is_accounted: bool) -> str:
        if basis != "approved":
            return f"{BASES[basis]} It is accounted."
        rests = f"Its prompts are explained by {short(self._account.judgement.approved_by or 'someone')}'s approval"
        if is_accounted:
            return f"{rests}, which fixed them in advance. It is accounted."
        return f"{rests}. It is independent on that word, and so is not accounted."

    def _evidence(self, answer: AnswerRow) -> Iterator[str]:
        exposures = sorted(self._exposures[answer.entry], key=lambda exposure: exposure.how == "inherited")
        yield from (f"Evidence: {short(exposure.evidence, 600)}" for exposure in exposures[:_SOURCES])
        if len(exposures) > _SOURCES:
            yield f"That is the evidence for {_SOURCES} of {len(exposures):,} sources. The JSON report has all."

    def _divergence(self, row: DivergenceRow) -> Card:
        quoter, syntheses = self._quoter, self._account.tables.syntheses
        body = quoter.quote(row.entry, "text", row.text)
        if not syntheses:
            badge = Badge("no conclusion recorded", "pending")
        elif row.resolution and row.resolution.strip():
            badge = Badge("addressed", "pass")
            body += quoter.room.quote(row.resolution, "How it was addressed")
        elif why := quoter.why_missing(row.entry, "key") or quoter.why_missing(syntheses[0].entry, "addresses"):
            badge = Badge(why, "unproven")
        elif row.entry > syntheses[0].entry:
            badge = Badge("raised after the conclusion")
        else:
            badge = Badge("not addressed", "fail" if "G4" in self._account.judgement.gates else "plain")
        details = [f"between {names(row.participants)}", *quoter.stamp(row)]
        return Card(quoter.word(row.entry, "key", row.key), badge, details, body)

    def _synthesis(self, row: SynthesisRow) -> Card:
        quoter = self._quoter
        body: list[Quote | Note] = [
            *quoter.quote(row.entry, "text", row.text),
            *quoter.quote(row.entry, "outcome", row.outcome, "Outcome"),
        ]
        # What the first synthesis says of a listed divergence stands beside that divergence.
        tables = self._account.tables
        listed = tables.divergences if row is tables.syntheses[0] else []
        beside = {divergence.key for divergence in listed}
        others = [(key, how) for key, how in row.addresses.items() if key not in beside]
        addresses, cut = quoter.room.first(others, "points")
        body += [quote for key, how in addresses for quote in quoter.room.quote(how, f"On {short(key)}")]
        if why := quoter.why_missing(row.entry, "addresses"):
            body.append(Note(f"How it addressed each point is {MISSING[why]}."))
        return Card(short(row.participant or "The facilitator"), None, quoter.stamp(row), [*body, *cut])
