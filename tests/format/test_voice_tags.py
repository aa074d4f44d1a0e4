import json

import pytest

from support import shared
from unswayed.voices.completion import parse_completion

ROSTER = ["world-model", "critic", "critic-2"]
BOTH = "[voice: world-model] It rains.\n[voice: critic] Or not.\n"


@pytest.mark.parametrize(
    "raw",
    [
        BOTH + "selected: critic - Doubt is cheap.",
        BOTH + "selected: critic: Doubt is cheap.",
        BOTH + "selected: critic, Doubt is cheap.",
        BOTH + "selected: critic—Doubt is cheap.",
        BOTH + "selected: critic-Doubt is cheap.",
        BOTH + "selected: critic\n\nReason: Doubt is cheap.",
        BOTH + "selected: [voice: critic] - Doubt is cheap.",
        BOTH.replace("\n", "\r\n") + "SELECTED : Critic\r\nDoubt is cheap.\r\n",
        "**[Voice: World-Model]** It rains.\n\n**[ voice : *critic* ]**\nOr not.\n\n"
        "**Selected:** **critic** - Doubt is cheap.",
        "1. [voice: world-model] It rains.\n2. [voice: critic] Or not.\n3. _selected_: `critic` - Doubt is cheap.",
        "[voice:world-model] It rains. [voice:critic] Or not.\nselected:critic - Doubt is cheap.\n\nAn afterthought.",
        "<think>[voice: critic] a draft\nselected: world-model - no</think>"
        + BOTH
        + "selected: critic - Doubt is cheap.",
    ],
)
def test_spelling_does_not_change_the_reading(raw):
    parsed = parse_completion(raw, ROSTER)
    assert parsed.candidates == {"world-model": "It rains.", "critic": "Or not."}
    assert (parsed.selected, parsed.reason, parsed.fault()) == ("critic", "Doubt is cheap.", None)


@pytest.mark.parametrize(
    ("raw", "fault"),
    [
        ("[voice: critic] One.\n[voice: critic] Two.\nselected: critic - why", "1 of the two"),
        ("[voice: critic] One.\n[voice: world-model] **\nselected: critic - why", "1 of the two"),
        ("[voice: critic] One.\n[voice: stranger] Two.\nselected: critic - why", "1 of the two"),
        (BOTH, "0 `selected:` lines"),
        (BOTH + "selected: critic - a\nselected: world-model - b", "2 `selected:` lines"),
        (BOTH + "selected: critic-2 - it did not speak", "names no candidate"),
        (BOTH + "selected: critics - no such voice", "names no candidate"),
        (BOTH + "selected: critic and world-model - both", "names no candidate"),
        (BOTH + "selected: critic-general - no such voice", "names no candidate"),
        (BOTH + "selected: critic, world-model", "names no candidate"),
        (BOTH + "selected: critic\n</output>", "no reason"),
        (BOTH + "selected: critic -", "no reason"),
        (BOTH + "selected: critic.\nReason:", "no reason"),
    ],
)
def test_malformed_completions_say_why(raw, fault):
    assert fault in parse_completion(raw, ROSTER).fault()


def test_what_small_models_really_wrote():
    lines = shared("model-replies/voice-completions.jsonl").read_text(encoding="utf-8").splitlines()
    # Those that were asked for JSON have no tags, and so are no ticks.
    tagged = [one for one in map(json.loads, lines) if one["kind"] == "voice" and "schema" not in one["condition"]]
    assert len(tagged) > 10
    for one in tagged:
        parsed = parse_completion(one["raw"], ["world-model", "critic", "prediction"])
        assert (parsed.fault() is None, parsed.selected) == (one["label"] == "well-formed", one["selected"]), one["id"]
