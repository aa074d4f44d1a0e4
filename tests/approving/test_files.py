"""An approval file with a mistake in it."""

import pytest

from approving.loans import loan, save
from support import cli


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('by = "dee"\n\n[[message]]\nrole = "user"\ntext = "At {{tme}}"\n', "line 5: there is no blank {{tme}}"),
        ('by = "dee"\n[[message]]\nrole = "user"\ntext = "{{same}}"\n', "line 4: there is no blank {{same}}"),
        ('by = "dee"\n[[message]]\nrole = "user"\ncontent = "x"\n', "line 4: Object contains unknown field `content`"),
        ('by = "dee"\nsource = ["x"]\n', "line 2: Object contains unknown field `source`"),
        ('by = "dee"\nsources = "x"\n', "line 2: Expected `array`"),
        ('by = "dee"\n\n[[opening]]\nmessages = []\n', "line 3: it has no `messages`"),
        ('by = "dee"\nsources = [\n"x" "y"]\n', "line 3"),
        ("sources = []\n", "it names no approver"),
        ('by = "unswayed run"\n', "it names no approver"),
        ('by = "dee"\n[[message]]\nrole = "user"\ntext = "x"\nsources = []\n', "line 5: `sources` is in a table"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(home, text, told):
    (home / "a.toml").write_text(text)
    assert told in cli("check", save(home, loan(1)), "--approved", "a.toml", status=2).stderr


def test_a_template_that_matches_nothing_is_named_by_its_line(home):
    (home / "a.toml").write_text('by = "dee"\n\n[[opening]]\nmessages = [{role = "user", text = "Other."}]\n')
    assert (
        "a.toml, line 3: this [[opening]] matches nothing"
        in cli("check", save(home, loan(1)), "--approved", "a.toml", status=4).stderr
    )


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        ('of = "bo"', 'of = "Bo"', "Nobody in them is named 'Bo'"),
        ('role = "user"', 'role = "User"', "It has the role 'User'"),
        ("fraud. File {{same:file}}", "fraud. File {{same:fiel}}", "Its `same` blanks must have the names"),
    ],
)
def test_a_slip_in_a_template_is_named(home, right, wrong, told):
    runs, file = save(home, loan(1), loan(2)), home / "a.toml"
    cli("approve", runs, "-o", file.name, "--by", "dee", "--yes")
    file.write_text(file.read_text().replace(right, wrong))
    assert told in cli("check", runs, "--approved", file.name, status=4).stderr
