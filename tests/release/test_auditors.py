"""The guide for auditors, followed on each kind of store."""

from pathlib import Path

import pytest

from docs import blocks, follow
from postgres_support import cluster, postgres  # noqa: F401
from support import ROOT

GUIDE = ROOT / "docs/auditors.md"


@pytest.mark.parametrize("store", ["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def test_the_guide_walks_a_quarter_to_the_hand_over(store, request):
    if store == "postgres":
        request.getfixturevalue("postgres")
    printed = follow(GUIDE)
    assert all(shown in printed for shown in blocks(GUIDE, "text"))
    assert "review loan-2: fail" in printed and "I have checked the address of loan-3" in printed
    assert all(Path(file).exists() for file in ("q1/policy-results.json", "q1.xlsx", "failed.xlsx", "policy.xml"))
