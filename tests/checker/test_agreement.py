"""The two implementations, compared. The checker may be undecided about intact evidence, and may never differ."""

import collections

import pytest

from checker.driving import verified
from checker.nearly import nearly_passing, plain_panel
from checker.tampering import signed_nonsense, tampered
from forge import Log
from simulator import simulate
from stories import QUESTION, by_seat
from support import ROOT, cli, lines
from unswayed_verifier import prove

pytestmark = pytest.mark.browser
SIZES = pytest.mark.parametrize("times", [1, pytest.param(25, marks=pytest.mark.slow)])


def compared(checker, files):
    """How often the checker gave each result."""
    differing, results = {}, collections.Counter()
    for (name, file), shown in zip(files.items(), checker.each(list(files.values())), strict=True):
        expected = verified(file)
        results[shown.result] += 1
        # A file whose first bytes are spoilt may be taken for damaged evidence, or for none.
        unreadable = {shown.result, expected} <= {"damaged", "refused"}
        if not (unreadable or shown.result == expected or (shown.result == "undecided" and expected != "damaged")):
            differing[name] = (expected, shown.verdict, shown.text.partition("Not checked")[0])
    assert differing == {}
    return results


@SIZES
def test_on_panels_that_nearly_pass(in_chromium, times):
    results = compared(in_chromium, {seed: nearly_passing(seed) for seed in range(100 * times)})
    assert min(results[result] for result in ("pass", "fail", "unproven", "undecided")) >= 5 * times


@SIZES
def test_on_simulated_runs_that_the_ledger_recorded(in_chromium, ledger, times):
    cli("record", stdin="".join(lines(simulate(seed).events) for seed in range(20 * times)))
    files = {f"seed-{seed}": prove(f"seed-{seed}") for seed in range(20 * times)}
    files |= {f"{name} withheld": prove(name, withhold_prompts=True) for name in list(files)[::4]}
    assert compared(in_chromium, files)["fail"] >= times


@SIZES
def test_on_tampered_bundles(in_chromium, times):
    bundles = [file.read_bytes() for file in sorted((ROOT / "tests/release/format1").glob("*.bundle.json"))]
    files = {seed: tampered(bundles[seed % len(bundles)], seed) for seed in range(30 * times)}
    assert compared(in_chromium, files)["damaged"] >= 25 * times


@SIZES
def test_on_nonsense_that_is_properly_signed(in_chromium, times):
    results = compared(in_chromium, {seed: signed_nonsense(seed) for seed in range(80 * times)})
    assert results["damaged"] >= 20 * times and results["unproven"] >= 4 * times


@pytest.mark.parametrize("line", ["10:00:0{} INFO | {}", "worker-1  | {1}", "notes.txt:{}:{}", "Line {} | {}"])
def test_leak_in_the_first_prompt_that_is_broken_up_by_prefixes(in_chromium, line):
    panel = plain_panel()
    words = panel.answers[1]["text"].split()
    lines = [line.format(number + 1, " ".join(words[3 * number : 3 * number + 3])) for number in range(7)]
    panel.prompts[0].append({"role": "user", "content": "\n".join(lines)})
    bundle = Log(panel.events()).bundle()
    assert (verified(bundle), in_chromium.one(bundle).result) == ("fail", "undecided")


@pytest.mark.parametrize("kind", ["tool call", "draft"])
def test_answer_without_a_prompt_after_a_step(in_chromium, kind):
    panel = plain_panel()
    panel.earlier[1].append(by_seat("step", 1, v=2, content={"text": "search()", "kind": kind, "prompt": QUESTION}))
    panel.answers[1]["prompt"] = None
    bundle = Log(panel.events()).bundle()
    assert (verified(bundle), in_chromium.one(bundle).result) == ("unproven", "undecided")


def test_plain_panel_passes(in_chromium):
    assert compared(in_chromium, {"plain": Log(plain_panel().events()).bundle()}) == {"pass": 1}
