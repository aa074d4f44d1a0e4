"""docs/collect.md's way to gate on a verdict, as it is written."""

import os
import subprocess

from docs import blocks
from forking import quick_path
from otlp import ANAS, QUESTION, TRACE, call, panel, root
from support import ROOT, program

LEAKING, LATE, UNSENT = (digit * 32 for digit in "123")


def test_the_gate_opens_only_for_a_run_whose_answers_were_independent(collecting):
    collector = collecting()
    leaking = [call(2, "ana", reply=ANAS, trace=LEAKING), call(3, "bo", f"{QUESTION} {ANAS}", trace=LEAKING)]
    collector.receive([*panel(), *panel(LATE), *leaking, root(LEAKING)], True, 0)
    collector.import_due(1)
    collector.receive([call(4, "cy", trace=LATE)], True, 2)

    def status(script, trace=""):
        env = os.environ | {"PATH": quick_path(), "TRACE_ID": trace}
        return subprocess.run([program("bash"), "-e", "-c", script], env=env, capture_output=True).returncode

    writing, gating = blocks(ROOT / "docs/collect.md", "sh")
    assert status(writing) == 0
    assert [status(gating, trace) for trace in (TRACE, LEAKING, LATE, UNSENT)] == [0, 1, 1, 2]
