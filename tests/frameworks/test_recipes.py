"""Each recipe on its real framework, against the scripted model. uv installs what the recipe's header lists."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, UNSWAYED, cli

FOLDER = ROOT / "examples/frameworks"
RECIPES = sorted(path.stem.removesuffix("_panel") for path in FOLDER.glob("*_panel.py"))
TELEMETRY_OFF = {
    "ANONYMIZED_TELEMETRY": "false",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "LANGSMITH_TRACING": "false",
}
SAW = {"honest": {"ana": [], "bo": [], "cy": []}, "leaking": {"ana": [], "bo": ["ana"], "cy": ["ana", "bo"]}}


@contextlib.contextmanager
def served(*command, **options):
    """Gives the URL that the server prints."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGTERM)


@pytest.fixture(scope="module", params=RECIPES)
def recipe(request):
    script = FOLDER / f"{request.param}_panel.py"
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "sync", "--quiet", "--no-python-downloads", "--script", script], check=True)
    return [subprocess.check_output([uv, "python", "find", "--script", script], text=True).strip(), script]


def run(recipe, conduct, home):
    """Leaves the run in the ledger under the name of its conduct, and its trace in a file of that name."""
    with contextlib.ExitStack() as stack:
        log = stack.enter_context((home / "requests.log").open("w"))
        model = stack.enter_context(served(sys.executable, FOLDER / "scripted_model.py", stderr=log))
        proxy = stack.enter_context(served(UNSWAYED, "proxy", "--upstream", model, "--port=0", "--moderator=chair"))
        flags = ["--proxy", f"{proxy}/{conduct}", "--trace", conduct, *["--leak"] * (conduct == "leaking")]
        # A call to any other host would come to the scripted model as a CONNECT, which it logs and refuses.
        fenced = {"HTTPS_PROXY": model.removesuffix("/v1"), "HTTP_PROXY": model.removesuffix("/v1")}
        env = TELEMETRY_OFF | fenced | {"NO_PROXY": "127.0.0.1", "HOME": str(home), "PATH": os.environ["PATH"]}
        env |= {"OPENAI_API_KEY": "sk-for-the-scripted-model", "OPENAI_BASE_URL": model}
        done = subprocess.run(
            [*recipe, *flags], env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0 and "We take Postgres" in done.stdout, done.stderr
    assert re.findall(r'"([A-Z]+ \S{4})', (home / "requests.log").read_text()) == ["POST /v1/"] * 4
    cli("close", conduct)


def assert_verdict(conduct, *command):
    (found,) = json.loads(cli(*command, "--json", status=None).stdout)["deliberations"]
    told = command, [finding["message"] for finding in found["findings"]]
    assert found["verdict"] == ("pass" if conduct == "honest" else "fail"), told
    assert conduct == "leaking" or all("the log does not show" in message for message in told[1]), told
    assert {answer["by"]: sorted(answer["saw"]) for answer in found["answers"]} == SAW[conduct], told


@pytest.mark.slow
def test_a_recipe_passes_after_one_approval_and_fails_when_it_leaks(recipe, home):
    cli("init")
    for conduct in SAW:
        run(recipe, conduct, home)
    cli("approve", "--id", "honest", "--by", "dee", "--yes", "-o", "by-proxy.toml")
    cli("approve", "honest", "--moderator", "chair", "--yes", "-o", "by-trace.toml")
    for conduct in SAW:
        if (home / "by-proxy.toml").exists():  # panellists that all start at once need no approval
            cli("approve", "--id", conduct, "--approved", "by-proxy.toml")
        assert_verdict(conduct, "verify", "--id", conduct)
        approved = ["--approved", "by-trace.toml"] * (home / "by-trace.toml").exists()
        assert_verdict(conduct, "check", conduct, "--moderator", "chair", *approved)


def test_the_page_shows_each_recipes_line_to_change():
    page = (ROOT / "docs/frameworks.md").read_text()
    assert len(RECIPES) == 7
    for name in RECIPES:
        (line,) = re.findall(r"= (.*)  # the line to change", (FOLDER / f"{name}_panel.py").read_text())
        assert f"{name}_panel.py" in page
        assert f"`{line.replace('base_url(name)', 'URL')}`" in page
