import pytest

from postgres_support import cluster, postgres  # noqa: F401
from unswayed import Ledger


@pytest.fixture(params=["sqlite", "postgres"])
def where(request, home):
    """A place without a ledger yet, on each engine in turn."""
    return str(home / "ledger") if request.param == "sqlite" else request.getfixturevalue("postgres")


@pytest.fixture
def ledger(where):
    with Ledger.init(where, origin="example.com/test") as opened:
        yield opened
