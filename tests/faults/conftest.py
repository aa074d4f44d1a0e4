import random

import pytest


class Share:
    """Chooses a quick, seeded share of the faults, or all of them under `make faults`."""

    def __init__(self, full):
        self.full = full

    def __call__(self, items, quick):
        items = list(items)
        return items if self.full else random.Random(1).sample(items, min(quick, len(items)))


@pytest.fixture(params=["quick", pytest.param("full", marks=pytest.mark.slow)])
def share(request):
    return Share(request.param == "full")
