import contextlib
import functools

import pytest

from browsers import IN_EACH, browser
from checker.driving import Checker
from unswayed_verifier.checker import checker_page


@pytest.fixture(scope="session")
def checker_in(tmp_path_factory):
    """The checker, opened from disk once in each browser. It must end without an error, and having sent nothing."""
    file = tmp_path_factory.mktemp("checker") / "checker.html"
    file.write_bytes(checker_page())
    with contextlib.ExitStack() as stack:

        @functools.cache
        def opened(name):
            return Checker(stack.enter_context(browser(name).profile()), file.as_uri())

        yield opened


@pytest.fixture(params=IN_EACH)
def checker(request, checker_in):
    yield (opened := checker_in(request.param))
    opened.require_quiet()


@pytest.fixture
def in_chromium(checker_in):
    """For what does not depend on the browser."""
    yield (opened := checker_in("chromium"))
    opened.require_quiet()
