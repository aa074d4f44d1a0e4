"""The query, the example policy and a pack mean by a rerun what the rules do."""

from packed import QUARTER, with_reruns
from support import cli
from unswayed_verifier import check_policy, query, verify


def test_all_name_the_same_reruns(ledger):
    in_the_quarter = with_reruns(ledger)
    rows = query("SELECT id, repeats FROM deliberations WHERE repeats IS NOT NULL").to_pylist()
    assert {row["id"]: row["repeats"] for row in rows} == in_the_quarter

    listed = query("open-or-repeated").to_pylist()
    assert {row["deliberation"]: row["repeats"] for row in listed if row["repeats"]} == in_the_quarter
    firsts = {row["first_asked_in"]: row["times_asked"] for row in listed if not row["left_open"]}
    assert firsts == {"last-year": 3, "sum": 3, "bare": 2}

    cli("report", "--pack", "pack", *QUARTER)
    assert verify("pack").pack.reruns == in_the_quarter

    cli("policy", "rules", "--examples")
    (rule,) = (rule for rule in check_policy("rules").rules if rule.file.startswith("no-rerun"))
    assert [(row[0], row[3]) for row in rule.rows] == [("appeal", "last-year"), ("bare-again", "bare")]
