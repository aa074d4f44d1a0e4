class Marked(str):
    """As frameworks wrap a reply."""

    def __str__(self):
        return "not its text"


def test_the_api_takes_subclasses_of_str(ledger):
    panel = ledger.open(Marked("db"), Marked("Which?"), [Marked("ana")], labels={Marked("team"): Marked("core")})
    prompt = [{"role": Marked("user"), "content": Marked("Which?")}]
    panel.answer(Marked("ana"), Marked("Postgres"), stance=Marked("pg"), confidence=0.5, prompt=prompt)
    assert [(answer.text, answer.stance) for answer in panel.lock_and_reveal()] == [("Postgres", "pg")]
