"""The first screen of a report: what happened, the passage that proves it, and what the verdict covers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from unswayed_verifier.auditing.accounts import Account, coverage_of
from unswayed_verifier.reports.citing import Ticks, cited, told
from unswayed_verifier.reports.document import Block, Links, Note, Quote, link_to
from unswayed_verifier.reports.findings import Point, around, flat, place_of
from unswayed_verifier.reports.parts import Parts, which_answer
from unswayed_verifier.reports.sights import Sight
from unswayed_verifier.reports.unread import unread_findings
from unswayed_verifier.reports.wording import ACCOUNTED, GATES, count, names, rule_name, short
from unswayed_verifier.rules import digest
from unswayed_verifier.rules.results import Finding

_PASSED_SO_FAR = "Every gate has passed so far, but it is not closed, and a bundle of it shows UNPROVEN until it is."
# These keep the headline and the start of the passage on a phone's first screen.
_HEADLINE_NAMES = 320  # characters
_HEADLINE_VIEWERS = 5
_PASSAGE, _AROUND = 400, 60  # characters
_ABOUT_LEAKS = ("G1", "S1", "V3")
_ABOUT_THE_END = ("no-close", "incomplete", "cancelled")


class Headline:
    def __init__(self, account: Account, parts: Parts, sights: Sequence[Sight], points: Sequence[Point]) -> None:
        self._account, self._judgement, self._parts, self._points = account, account.judgement, parts, points
        self._faults = [sight for sight in sights if sight.standing == "fault"]
        self._ticks = Ticks(account)
        self._unread = unread_findings(self._judgement)
        verdict, findings = self._judgement.verdict, self._judgement.findings
        self._decisive = [found for found in findings if found.severity == verdict and found.code != "unread"]

    def text(self) -> str:
        judgement = self._judgement
        gates = _gates(gate for gate, verdict in judgement.gates.items() if verdict == judgement.verdict)
        if judgement.verdict == "fail":
            what = self._who_saw_whom() or self._loser_returned()
            return f"{what} It broke {gates}." if what else f"The record shows that it broke {gates}."
        if any(finding.code == "unknown-entry" for finding in judgement.findings):
            return "A later release wrote part of this record, so this one cannot judge it. Upgrade Unswayed."
        if self._only_awaits_a_reader():
            return " ".join([*self._cancelled(), self._no_leak_found(), *self._besides_the_unread(gates)])
        is_closed = self._account.tables.deliberations[0].closed is not None
        outcome = {
            "pass": "Every gate passed." if is_closed else _PASSED_SO_FAR,
            "unproven": f"Nothing failed, but the evidence cannot settle {gates}.",
            "pending": f"Nothing has failed so far. Still to come: {gates}.",
        }[judgement.verdict]
        opening = [*self._cancelled(), *self._on_whose_word(), outcome]
        return " ".join([*opening, *self._seen_by_nobody(), *self._independent()])

    def covers(self) -> Note:
        return Note(" ".join(self._covers()))

    def _only_awaits_a_reader(self) -> bool:
        """Whether text is unread, and nothing else leaves a leak in doubt."""
        doubts = (found for found in self._judgement.findings if found.severity == "unproven")
        codes = {found.code for found in doubts if found.rule in _ABOUT_LEAKS}
        return self._judgement.verdict != "fail" and codes.difference(_ABOUT_THE_END) == {"unread"}

    def _no_leak_found(self) -> str:
        if self._judgement.protocol == "parallel-voice":
            return "No leak was found. Some text came after the first reply, and nobody has approved it yet."
        readers = _some(list(dict.fromkeys(found.participant or "" for found in self._unread)))
        came = "may have reached" if self._judgement.capture == "import" else "reached"
        return f"No leak was found. Some text {came} {readers} after a peer had spoken, and nobody has approved it yet."

    def _besides_the_unread(self, deciding: str) -> Iterator[str]:
        if self._judgement.verdict == "pending":
            yield f"Still to come: {deciding}."
        elif self._decisive:
            yield f"The findings also leave {_gates(sorted({found.rule for found in self._decisive}))} unproven."

    def _on_whose_word(self) -> Iterator[str]:
        judgement = self._judgement
        if judgement.approved_by is not None and judgement.verdict == "pass":
            when = ", given in advance" if judgement.approved_in_advance else ""
            yield f"This pass rests on {short(judgement.approved_by)}'s approval of the prompts{when}."

    def _who_saw_whom(self) -> str:
        """Directly, that is. As many as fit, and a count of the rest."""
        sources: dict[str, dict[str, None]] = defaultdict(dict)
        direct = [sight for sight in self._faults if not sight.inherited] or self._faults
        for sight in sorted(direct, key=lambda sight: sight.entry):
            sources[sight.viewer][sight.source] = None
        clauses: list[str] = []
        for viewer, seen in sources.items():
            clause = f"{short(viewer)} saw {_some(list(seen))}"
            is_too_long = len("; ".join([*clauses, clause])) > _HEADLINE_NAMES
            if len(clauses) == _HEADLINE_VIEWERS or (clauses and is_too_long):
                clauses.append(f"{count(len(sources) - len(clauses), 'other')} saw someone too")
                break
            clauses.append(clause)
        if not clauses:
            return ""
        is_breach = self._judgement.gates.get("G1") != "fail"
        return f"{'Against the rules of the structure' if is_breach else 'Before answering'}, {'; '.join(clauses)}."

    def _loser_returned(self) -> str:
        returns = [finding for finding in self._decisive if finding.code == "loser-returns"]
        if not returns:
            return ""
        first, ticks = returns[0], self._ticks
        lost_at = "".join(ticks.place(entry) for entry in cited(first)[-1:]) or "an earlier tick"
        prompt = ticks.place(first.entry) or f"entry {first.entry}"
        others = f" {count(len(returns) - 1, 'other loser')} came back too." if len(returns) > 1 else ""
        return f"The prompt of {prompt} held {short(first.participant or '')}'s losing candidate of {lost_at}.{others}"

    def _cancelled(self) -> Iterator[str]:
        if self._account.cancelled:
            yield "It was cancelled."

    def _seen_by_nobody(self) -> Iterator[str]:
        gates, doubted = self._judgement.gates, [row.participant for row in self._parts.unknown]
        if doubted:
            yield f"It cannot be told whether {_some(list(dict.fromkeys(doubted)))} saw anyone."
        elif gates.get("G1") == "pass":
            yield "The record shows nobody seeing another before answering."
        elif gates.get("S1") == "pass":
            yield "The record shows nobody seeing more than the structure allows."

    def _independent(self) -> Iterator[str]:
        """One answer of each participant is counted, though someone may have given two."""
        if "G1" not in self._judgement.gates:
            return
        others = {row.entry for row in self._parts.discussion}
        statuses: dict[str, str] = {}
        for row in self._account.tables.answers:
            if row.entry not in others and (row.round == 1 or not self._account.terms.blind):
                statuses.setdefault(row.participant, row.status)
        shown, total = list(statuses.values()).count("independent"), len(statuses)
        answer = f"{which_answer(self._account)} answer"
        caveat = ", as far as the imported file shows" if self._judgement.capture == "import" else ""
        if total == 1:
            yield f"The only {answer} is {'' if shown else 'not '}shown to be independent{caveat}."
        elif total:
            verb = "are" if shown > 1 else "is"
            yield f"{f'{shown:,}' if shown else 'None'} of {total:,} {answer}s {verb} shown to be independent{caveat}."

    def proof(self) -> Iterator[Block]:
        """The finding that best bears out the verdict: one with a passage, if there is any."""
        if not self._decisive or self._only_awaits_a_reader():
            return
        finding = min(self._decisive, key=lambda found: (found.excerpt is None, found.code == "import"))
        if excerpt := finding.excerpt:
            before, after = around(excerpt, _AROUND)
            passage = short(excerpt.passage, _PASSAGE)
            is_cut = len(passage) < len(" ".join(excerpt.passage.split()))
            label = f"{'The evidence' if finding.severity == 'fail' else 'The passage in doubt'} ({place_of(excerpt)})"
            yield Quote(passage, label, (flat(before), "" if is_cut else flat(after)))
        yield Note(f"{self._about(finding)}: {short(told(finding), 600).rstrip('.')}.")
        if len(self._points) > 1 or len(self._points[0].findings) > 1:
            yield Links([link_to("FINDINGS", "All findings")])

    def _about(self, finding: Finding) -> str:
        """Its gate, unless it holds for several, and its place, unless the passage above gives that."""
        tick = self._ticks.place(finding.entry)
        place = f"entry {finding.entry}" + (f" ({tick})" if tick else "")
        if len({found.rule for found in self._decisive if found.message == finding.message}) > 1:
            return f"At {place}"
        return rule_name(finding.rule) + ("" if finding.excerpt else f", at {place}")

    def _covers(self) -> Iterator[str]:
        account, judgement = self._account, self._judgement
        if judgement.verdict == "fail":
            yield from self._cancelled()
        if judgement.verdict == "fail" or self._only_awaits_a_reader():
            yield from self._independent()
        if judgement.approved_by is not None and judgement.verdict != "pass":
            yield f"Some of the prompts are explained by {short(judgement.approved_by)}'s approval."
        if coverage_of(judgement).judged:
            yield f"{digest.coverage(judgement)}. {ACCOUNTED}"
        if warnings := sum(finding.severity == "warning" for finding in judgement.findings):
            yield f"The findings hold {count(warnings, 'warning')}."
        if account.tables.erasures:
            yield "Some content was erased."
        if not account.source.trusted:
            yield "No key was supplied to show whose ledger this is."
        yield f"Judged by rules version {judgement.rules}."


def _some(listed: list[str]) -> str:
    """Up to three names, or one where they are long."""
    few = names(listed, 3)
    return few if len(few) <= _HEADLINE_NAMES // 2 else names(listed, 1)


def _gates(gates: Iterable[str]) -> str:
    return names([f"{gate} ({GATES[gate][0].lower()})" for gate in gates])
