import functools
import gc
import signal
import ssl

import pytest

from unswayed import Ledger

# A shell makes a job in the background ignore Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Each HTTP client would read the same certificate authorities again, which takes a tenth of a second.
ssl.create_default_context = functools.cache(ssl.create_default_context)


def pytest_collection_finish():
    """What has been collected stays to the end, so the garbage collector need not walk it again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a ledger path, a key folder, a cache and a working folder of its own."""
    for name in ("LEDGER", "KEYS", "CACHE"):
        monkeypatch.setenv(f"UNSWAYED_{name}", str(tmp_path / name.lower()))
    for name in ("UNSWAYED_TOKEN", "OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("UNSWAYED_TRACEBACK", "1")  # so that no unexpected error passes for a clear one
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def ledger(home):
    with Ledger.init(origin="example.com/test") as opened:
        yield opened
