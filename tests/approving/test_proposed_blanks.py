"""Where `approve` puts which blank."""

import pytest

from approving.loans import ANSWERS, loan, run, save, texts, verdicts
from support import cli


def test_panellists_may_get_the_same_facts_in_words_and_an_order_of_their_own(home):
    def request(name, sum, told=None):
        prompts = {
            "ana": f"Check credit. {name} wants ${sum} now.",
            "bo": f"Check fraud. Sum: {told or sum} USD, for {name}.",
        }
        return run(name, prompts)

    honest = save(home, request("Ada", "25,000"), request("Ben", "120,000"), request("Cem", "8,000"))
    cli("approve", honest, "-o", "a.toml", "--by", "dee", "--yes")
    assert texts(home)[0] == "Check credit. {{same:credit}} wants ${{same:wants}} now."
    later = save(home, request("Dina", "7,250"), request("Eli", "9,000", told="1,000"), name="later.jsonl")
    assert verdicts("check", later, "--approved", "a.toml") == ["pass", "unproven"]


def test_a_result_that_follows_the_call_in_one_turn_is_still_a_sources(home):
    def looking_up(number, tool="lookup"):
        opened, ana, bo = loan(number)
        call = f"Action: {tool}\nAction Input: the papers of file {number}"
        turn = {"role": "assistant", "content": f"{call}\nObservation: {number} papers were found."}
        step = bo | {"event": "step", "text": call, "tool": tool}
        return [opened, ana, step, bo | {"prompt": [{"role": "user", "content": bo["prompt"]}, turn]}]

    cli(
        "approve", save(home, *map(looking_up, (1, 2, 3))), "-o", "a.toml", "--by", "dee", "--yes", "--source", "lookup"
    )
    assert texts(home)[-1] == "{{own}}\nObservation: {{result}}"
    later = save(home, looking_up(4), looking_up(5, "shared_notes"), name="later.jsonl")
    assert verdicts("check", later, "--approved", "a.toml") == ["pass", "unproven"]


@pytest.mark.parametrize("said", [("3f9a8c21d4", "b71e04aa9c", "09c2d7e1fb"), ("14:30", "09:15", "16:45")])
def test_yes_takes_a_peers_answer_for_no_id_and_no_time(home, said):
    def passed_on(answer):
        return run(f"r{said.index(answer)}", {"ana": "Name one.", "bo": f"Check {answer}"}, ANSWERS | {"ana": answer})

    runs = save(home, *map(passed_on, said))
    cli("approve", runs, "-o", "a.toml", "--by", "dee", "--yes")
    assert texts(home) == ["Name one."] and verdicts("check", runs, "--approved", "a.toml") == ["unproven"] * 3


def test_a_prompt_that_was_made_after_a_person_answered_gets_no_same(home):
    def after_ana(number):
        seats = [{"name": "ana", "kind": "person"}, {"name": "bo"}]
        return run(f"r{number}", {"ana": None, "bo": f"Judge file {number}."}, participants=seats)

    runs = save(home, *map(after_ana, (1, 2, 3)))
    cli("approve", runs, "-o", "a.toml", "--by", "dee", stdin="y\n")
    assert texts(home) == ["Judge file {{outside:file}}."]
    assert verdicts("check", runs, "--approved", "a.toml") == ["pass"] * 3
    (home / "a.toml").write_text((home / "a.toml").read_text().replace("outside", "same"))
    assert "it cannot say what `{{same}}` is" in cli("check", runs, "--approved", "a.toml", status=4).stdout


def test_each_opening_that_a_person_takes_fits_its_runs(home):
    cases = {"A car.": " Be strict.", "The roof.": "", "700, holiday": " Be strict."}
    prompts = [{"ana": f"credit {case}", "bo": f"fraud {case}{more}"} for case, more in cases.items()]
    runs = save(home, *(run(f"r{number}", one) for number, one in enumerate(prompts)))
    cli("approve", runs, "-o", "a.toml", "--by", "dee", stdin="y\n" * 3)
    assert verdicts("check", runs, "--approved", "a.toml") == ["pass"] * 3
