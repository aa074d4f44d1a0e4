"""The four parts of a panel's report, and the answers that belong in none of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from unswayed.common.printable import one_line
from unswayed_verifier.reports.document import Badge, Block, Card, Cards, Note, Quote, Section, Tone
from unswayed_verifier.reports.parts import Parts, breached, is_open_structure
from unswayed_verifier.reports.quoting import Quoter, stamp
from unswayed_verifier.reports.wording import BASES, MISSING, ORDERS, count, names, short, when
from unswayed_verifier.tables.schema import AnswerRow, DivergenceRow, ExposureRow, SynthesisRow

_TONES: dict[str, Tone] = {"independent": "pass", "contaminated": "fail", "late": "fail", "unknown": "unproven"}
_EVIDENCE_SHOWN = 3


class PanelSections:
    def __init__(self, quoter: Quoter, parts: Parts) -> None:
        self._quoter, self._account, self._parts = quoter, quoter.account, parts
        self._breaches, self._doubted = breached(self._account, "fail"), breached(self._account, "unproven")
        self._discussion = {answer.entry for answer in parts.discussion}
        self._exposures: dict[int, list[ExposureRow]] = defaultdict(list)
        for exposure in self._account.tables.exposures:
            self._exposures[exposure.entry].append(exposure)

    def sections(self) -> Iterator[Section]:
        parts, tables, room = self._parts, self._account.tables, self._quoter.room
        yield Section("INDEPENDENT ANSWERS", [*self._independent_note(), *self._answers(parts.independent)])
        divergences, cut = room.first(tables.divergences, "divergences")
        listed = Cards([self._divergence(row) for row in divergences]) if divergences else Note("None was recorded.")
        yield Section("DIVERGENCES", [listed, *cut])
        syntheses, cut = room.first(tables.syntheses, "syntheses")
        listed = Cards([self._synthesis(row) for row in syntheses]) if syntheses else Note("None was recorded.")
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
            checked = " Gate S1 checks how much each was shown." * ("S1" in self._account.judgement.gates)
            note = Note(f"These were not meant to be blind: here, seeing others is by design.{checked}")
            yield Section(title, [note, *self._answers(parts.discussion)])

    def _independent_note(self) -> Iterator[Note]:
        parts, order = self._parts, self._account.tables.deliberations[0].reveal_order
        if not parts.independent:
            yield Note("None is revealed." if parts.sealed else "None.")
        elif order:
            yield Note(f"In the order of their reveals. The order set at the start: {ORDERS[order]}.")
        if parts.independent and self._account.judgement.capture == "import":
            yield Note("As far as the imported file shows. An import cannot show that they were locked at the time.")
        if parts.sealed:
            yield Note(f"Still sealed, and listed further down: {count(len(parts.sealed), 'answer')}.")

    def _none_contaminated(self) -> Note:
        if self._parts.unknown or self._doubted:
            return Note("None was found, but the evidence leaves some answers in doubt.")
        return Note("None.")

    def _answers(self, answers: Sequence[AnswerRow]) -> list[Block]:
        shown, cut = self._quoter.room.first(answers, "answers")
        return [Cards([self._answer(answer) for answer in shown]), *cut] if answers else []

    def _answer(self, answer: AnswerRow) -> Card:
        details = [f"round {answer.round}"] if answer.round > 1 else []
        if answer.stance is not None:
            details.append(f"stance: {short(answer.stance)}")
        if answer.confidence is not None:
            details.append(f"confidence {answer.confidence:g}")
        if answer.model is not None:
            details.append(f"model {short(answer.model)}")
        details += stamp(answer, "committed")
        if answer.revealed is not None:
            details.append(f"revealed {when(answer.revealed)} (entry {answer.reveal_entry})")
        elif self._account.terms.blind and answer.round == 1:
            details.append("not revealed")
        body = self._quoter.quote(answer.entry, "text", answer.text)
        return Card(short(answer.participant), self._badge(answer), details, [*body, *map(Note, self._why(answer))])

    def _badge(self, answer: AnswerRow) -> Badge:
        if answer.entry in self._breaches:
            return Badge("saw too much", "fail")
        if answer.entry not in self._discussion:
            sealed = answer.sealed and answer.status == "independent"
            return Badge("sealed", "pending") if sealed else Badge(answer.status, _TONES[answer.status])
        if answer.entry in self._doubted or answer.status == "unknown":
            return Badge("in doubt", "unproven")
        return Badge("saw others" if answer.saw else "not blind")

    def _why(self, answer: AnswerRow) -> Iterator[str]:
        if answer.saw:
            yield f"Saw {names(answer.saw)} before answering."
        if answer.entry in self._breaches:
            yield "That is more than the structure allows: see the findings."
        elif answer.entry in self._doubted:
            yield "The evidence cannot tell whether it was shown only what the structure allows: see the findings."
        elif answer.entry not in self._discussion:
            exposures = sorted(self._exposures[answer.entry], key=lambda exposure: exposure.how == "inherited")
            yield from (f"Evidence: {one_line(exposure.evidence, 600)}" for exposure in exposures[:_EVIDENCE_SHOWN])
            if answer.basis:
                yield BASES[answer.basis]
        if answer.doubt:
            yield f"In doubt: {one_line(answer.doubt, 600)}"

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
        details = [f"between {names(row.participants)}", *stamp(row)]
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
        return Card(short(row.participant or "The facilitator"), None, stamp(row), [*body, *cut])
