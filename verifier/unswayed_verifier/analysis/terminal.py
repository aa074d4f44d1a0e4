"""An analysis for the terminal."""

from collections.abc import Iterator

from unswayed_verifier.analysis import grids, sentences
from unswayed_verifier.analysis.results import Analysis, Panel, Stream

_PANELS = 20
_MEMBERS = 30


def render(analysis: Analysis) -> str:
    panels, streams = analysis.panels[:_PANELS], analysis.streams[:_PANELS]
    blocks = [sentences.assumption(analysis) + sentences.preface(analysis)]
    if compared := grids.conditions(analysis, _PANELS):
        blocks += [["Side by side", *_aligned(grid)] for grid in compared]
        blocks[-1].append(f"  {grids.conditions_note(analysis, _PANELS)}")
    blocks += [list(_panel(analysis, panel)) for panel in panels]
    blocks += [list(_stream(analysis, stream)) for stream in streams]
    blocks.append(sentences.left_off(analysis, _PANELS))
    if any(map(sentences.of_panel, panels)) or any(stream.first_wins for stream in streams):
        blocks.append(["Brackets hold 95% intervals. These figures describe a panel, and change no verdict."])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _aligned(grid: grids.Grid) -> list[str]:
    rows = [grid.header, *grid.rows[:_MEMBERS]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _panel(analysis: Analysis, panel: Panel) -> Iterator[str]:
    yield sentences.title(analysis, panel)
    yield from (f"  {line}" for line in sentences.basis(panel))
    found, grid = sentences.of_panel(panel), grids.members(panel)
    if grid and (found or len(grid.header) > 2):
        yield from ("", *_aligned(grid))
        if len(panel.members) > _MEMBERS:
            yield f"  --json has the other {len(panel.members) - _MEMBERS:,} members."
        yield ""
    yield from (f"  - {sentence}" for sentence in (*found, *sentences.gaps(panel)))


def _stream(analysis: Analysis, stream: Stream) -> Iterator[str]:
    yield sentences.stream_title(analysis, stream)
    yield f"  {sentences.stream_basis(stream)}"
    yield from (f"  - {sentence}" for sentence in sentences.of_stream(stream))
