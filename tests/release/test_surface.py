from surface import COMMANDS, SURFACE, commands, help_page, surface


def test_nothing_public_is_removed_or_added_unnoticed():
    pinned, present = set(SURFACE.read_text().splitlines()), surface()
    assert not pinned - present, "programs rely on these, so they must stay"
    assert not present - pinned, "if these are to be kept for good, run `make docs`"


def test_help_in_the_docs_is_current_and_complete():
    assert all(command.help for _, command, _ in commands())
    assert COMMANDS.read_text(encoding="utf-8") == help_page(), "run `make docs`"
