import pytest

from unswayed import InputError
from unswayed.models import AnthropicModel, OpenAIModel
from unswayed.protocols import Agent, Panel, Survey, load_spec, run

TOP = 'question = "Why?"\nmodel = { name = "m", base_url = "http://127.0.0.1:1/v1" }\n'
TWO = 'agents = ["ana", "bo"]\n'
STREAM = 'protocol = "parallel-voice"\n'


def with_ana(fields):
    return f'agents = [{{ name = "ana", {fields} }}, "bo"]'


def load(home, text, **overrides):
    (home / "my.toml").write_bytes(text.encode())
    return load_spec(home / "my.toml", **overrides)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TWO + 'protocol = "graph"\nedges = [["ana", "bo"], ["bo", "ana"]]', "cycle: bo -> ana -> bo"),
        (TWO + 'protocol = "graph"\nedges = [["ana", "cy"]]', "'cy', who is no agent. The agents are: ana, bo"),
        (TWO + 'protocol = "graph"', "needs `edges`"),
        ('protocol = "debate"\nagents = ["a", "b", "c"]', "exactly two agents, not 3"),
        (TWO + 'protocol = "senate"', "Choose one of: silent-start, .*parallel-voice"),
        (TWO + 'combination = "shouting"', "unknown preset 'shouting'. Choose one of: default, chain"),
        (TWO + 'combination = "Look at what the others said."', r"Put \$\{answers\} in it"),
        (TWO + 'combination = "${answers} ${tsak}"', r"unknown placeholder \$\{tsak\}"),
        (TWO + 'moderator = { combination = "jury" }', "Choose one of: synthesis, voting"),
        (TWO + 'moderator = { automatic = true, persona = "A judge" }', "one profile"),
        (TWO + "last_n = 1", "`last_n` is foreign to the protocol silent-start"),
        (TWO + 'order = "age"', "Choose one of: status, joined, confidence"),
        (TWO + 'order = "status"', "'ana' has none"),
        (TWO + 'options = ["a", "A"]', "differ only in case"),
        (TWO + "cycles = -1", "`cycles`"),
        (TWO + "rounds = 2", "unknown field `rounds`. It takes: .*cycles"),
        (TWO + "labels = " + "[" * 5000, "not TOML"),
        ('agents = ["ana"]', "a blind round needs two"),
        ('agents = ["ana", "moderator"]', "'moderator' is listed twice"),
        ("agents = 3", "is a list"),
        ("", "lacks `agents`"),
        ("agents = [", "not TOML"),
        (with_ana('persona = "A cook", persona_template = "Be a good cook, please."'), r"Put \$\{persona\} in it"),
        (with_ana('persona = "A cook", instructions = "Cook."'), "both `instructions` and `persona`"),
        (with_ana('select = "best"'), "Choose one of: majority"),
        (with_ana('model = { api_key = "sk-secret" }'), "agent 1: a spec holds no key"),
        (with_ana('model = { provider = "acme" }'), "Choose anthropic, or openai"),
        (with_ana('survey = { file = "absent.csv" }'), "absent.csv: No such file"),
        (with_ana('survey = { file = "a\\u0000.csv" }'), "`file` is not a path"),
        (STREAM + 'voices = ["critic", "poet"]', "'poet' is unknown. Choose among world-model"),
        (STREAM + 'voices = ["critic"]', "at least two"),
        (STREAM + 'continues = "nothing"', "no stream of voices 'nothing'"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_bad_spec_is_refused_before_anything_is_recorded(home, ledger, text, words):
    with pytest.raises(InputError, match=words) as caught:
        run(load(home, TOP + text), ledger)
    assert "sk-secret" not in str(caught.value)
    assert "my" not in ledger


def test_toml_and_python_give_the_same_spec_whatever_the_editor(home):
    model = OpenAIModel("m", base_url="http://127.0.0.1:1/v1")
    expected = Panel("my", "Why?", [Agent("ana"), Agent("bo")], model=model)
    assert load(home, TOP + TWO) == load(home, "\ufeff" + (TOP + TWO).replace("\n", "\r\n")) == expected


def test_a_model_on_another_server_inherits_no_key(home):
    spec = load(
        home,
        """question = "Why?"
        model = { name = "m", api_key_env = "MY_KEY", max_tokens = 9 }
        agents = [{ name = "a", model = "n" }, { name = "b", model = { provider = "anthropic", name = "c" } }, "c"]
        """,
        id="other",
        model="given",
    )
    assert spec.id == "other"
    assert list(map(spec._model_of, spec.agents)) == [
        OpenAIModel("n", api_key_env="MY_KEY", max_tokens=9),
        AnthropicModel("c"),
        OpenAIModel("given", api_key_env="MY_KEY", max_tokens=9),
    ]


def test_there_is_no_default_model(home):
    with pytest.raises(InputError, match="'ana' has no model"):
        load(home, 'question = "Why?"\n' + TWO)


def test_a_set_is_refused_since_its_order_would_change_the_run():
    with pytest.raises(InputError, match="`options` is a set"):
        Panel("d", "Why?", [Agent("ana"), Agent("bo")], model=print, options={"yes", "no"})


def test_a_moderator_may_be_a_name_and_a_survey_may_be_spelled_loosely(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home / "me"))
    spec = load(home, TOP + 'moderator = "chair"\n' + with_ana('survey = { file = "~/s.csv", mapping = "ANES" }'))
    assert (spec.moderator.name, spec.agents[0].survey) == ("chair", Survey(home / "me" / "s.csv"))
