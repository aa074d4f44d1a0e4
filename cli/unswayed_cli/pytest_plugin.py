"""The `unswayed` fixture. pytest loads this module for every suite, so it imports nothing until the fixture is used."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from unswayed_cli.testing import Recording


@pytest.fixture
def unswayed(tmp_path_factory: pytest.TempPathFactory) -> Iterator["Recording"]:
    """Records a panel's calls to its models: give each agent a `base_url(...)`, run them, and `assert_verdict()`."""
    from unswayed_cli.testing import Recording

    with Recording(tmp_path_factory.mktemp("unswayed")) as recording:
        yield recording
