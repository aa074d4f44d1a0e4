import os
import subprocess
import sys
from pathlib import Path

from docs import blocks
from support import ROOT, program

PAGE = ROOT / "docs/proxy.md"


def test_the_example_runs_with_only_its_addresses_changed(model, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789abcdef")
    serve, judge = blocks(PAGE, "sh")
    (panel,) = blocks(PAGE, "python")
    provider, address = "https://api.openai.com/v1", "http://127.0.0.1:8471"
    assert provider in serve and address in panel
    serve = serve.replace(provider, f"{model.url}/v1 --port 0").replace("unswayed proxy", "exec unswayed proxy")
    shell = [program("bash"), "-e", "-c"]
    model.says("Postgres")
    model.says("SQLite")
    with subprocess.Popen([*shell, serve], stdout=subprocess.PIPE, text=True) as proxy:
        try:
            url = next(line.strip() for line in proxy.stdout if line.startswith("http://127.0.0.1:"))
            subprocess.run([sys.executable, "-c", panel.replace(address, url)], check=True)
        finally:
            proxy.kill()
    assert "PASS      db-choice  observed, live  G1 pass" in subprocess.check_output([*shell, judge], text=True)
