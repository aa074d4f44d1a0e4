"""The templates of an approval file that nothing fits, each with its likely cause."""

from collections.abc import Iterable, Iterator

from unswayed.common.printable import one_line
from unswayed.drafting.approval_file import Approved
from unswayed.format.vocabulary import MessageTemplate
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.proof.approval import compiled

_ROLES = ("system", "developer", "user", "assistant", "tool", "tools")
_COMPARE = "If it should, compare it with the prompt that `unswayed approve` shows."


class Usage:
    """Give it the runs that were judged under the approval."""

    def __init__(self, approved: Approved, cases: Iterable[Case] = ()) -> None:
        self._approved = approved
        self._used: set[tuple[str, int]] = set()
        self._names: set[str | None] = {None}
        for case in cases:
            self.take(case)

    def take(self, case: Case) -> None:
        self._used |= case.proof.used
        self._names.update(case.view.chain.names)

    def warnings(self) -> Iterator[str]:
        approved = self._approved
        for table, templates in (("opening", approved.templates.opening), ("message", approved.templates.message)):
            for number in range(len(templates)):
                if (table, number) not in self._used:
                    place = f"{approved.file}, line {approved.line_of(table, number)}"
                    cause = self._cause(table, number) or _COMPARE
                    yield f"warning: {place}: this [[{table}]] matches nothing in these runs. {cause}"

    def _cause(self, table: str, number: int) -> str | None:
        templates = self._approved.templates
        if table == "message":
            return _odd_role([templates.message[number]])
        written, openings = templates.opening[number], compiled(templates).openings
        if written.of not in self._names:
            return f"Nobody in them is named {one_line(written.of or '', 60)!r}. Letter case counts."
        fitted = [one.same for one in openings if (table, one.number) in self._used]
        if fitted and openings[number].same not in fitted:
            return "Its `same` blanks must have the names that those of the other panellists have."
        return _odd_role(written.messages)


def _odd_role(messages: Iterable[MessageTemplate]) -> str | None:
    odd = next((message.role for message in messages if message.role not in _ROLES), None)
    return odd and f"It has the role {one_line(odd, 60)!r}. The usual ones are {', '.join(_ROLES)}."
