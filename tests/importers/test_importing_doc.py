import subprocess
import sys

from docs import blocks, follow
from support import ROOT

PAGE = ROOT / "docs/importing.md"


def test_the_examples_run_and_print_what_the_page_shows():
    (shown,) = blocks(PAGE, "text")
    assert shown in follow(PAGE)
    done = subprocess.run([sys.executable, "-c", *blocks(PAGE, "python")], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("fail [('ana', []), ('bo', ['ana'])]\n", "")
