"""An analysis for the terminal."""

from collections.abc import Iterator

from unswayed_verifier.analysis import sentences
from unswayed_verifier.analysis.results import Analysis, Panel

_PANELS = 20
_MEMBERS = 30


def render(analysis: Analysis) -> str:
    blocks = [sentences.preface(analysis), *(list(_panel(panel)) for panel in analysis.panels[:_PANELS])]
    if (more := len(analysis.panels) - _PANELS) > 0:
        blocks.append([f"--json has {more:,} smaller panels too."])
    if any(map(sentences.findings, analysis.panels[:_PANELS])):
        blocks.append(["Brackets hold 95% intervals. These figures describe a panel, and change no verdict."])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _panel(panel: Panel) -> Iterator[str]:
    yield f"Panel of {len(panel.participants):,}: {sentences.title(panel)}"
    yield f"  {sentences.basis(panel)}"
    findings = sentences.findings(panel)
    rows = sentences.table(panel)[: _MEMBERS + 1]
    if findings or len(rows[0]) > 2:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield ""
        yield from ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        if len(panel.members) > _MEMBERS:
            yield f"  --json has the other {len(panel.members) - _MEMBERS:,} members."
        yield ""
    yield from (f"  - {sentence}" for sentence in (*findings, *sentences.gaps(panel)))
