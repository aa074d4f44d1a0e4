"""What a query needs to know of stances: filling them in, and saying when their lack left it without rows."""

from unswayed_verifier.tables import named
from unswayed_verifier.tables.interpreting import WAYS, Extraction, extraction, interpreted
from unswayed_verifier.tables.sql import Connection


def _chosen(answers: str, sql_or_name: str, params: named.Choice) -> str:
    if named.spelled(sql_or_name) not in named.names():
        return answers
    return f"(FROM {answers} WHERE deliberation IN (SELECT id FROM ({named.chosen(params)})))"


def fill_stances(connection: Connection, how: str, sql_or_name: str, params: named.Choice) -> Extraction | None:
    """From here on, the connection's `answers` have the stances that `how` reads. None if the query has no answers."""
    filled = f"({interpreted(how, 'recorded_answers')})"
    if ("answers",) not in connection.execute("SHOW TABLES").fetchall():
        return None
    connection.execute("ALTER VIEW answers RENAME TO recorded_answers")
    connection.execute(f"CREATE TEMP VIEW answers AS SELECT * EXCLUDE (interpreted) FROM {filled}")
    return extraction(connection, how, _chosen(filled, sql_or_name, params))


def why_no_rows(connection: Connection, sql_or_name: str, params: named.Choice) -> str | None:
    """For a query that gave no rows: the reason, if it compares stances and answers lack them."""
    name = named.spelled(sql_or_name)
    if not named.compares_stances(name):
        return None
    [(answers, without, readable)] = connection.execute(f"""
        SELECT count(*), count(*) FILTER (blank), count(text) FILTER (blank)
        FROM (SELECT *, coalesce(trim(stance), '') = '' AS blank FROM {_chosen("answers", name, params)})""").fetchall()
    if not without:
        return None
    advice = f"--stance reads one from the text: {WAYS}." if readable else "They are sealed, erased or withheld."
    return f"no rows: `{name}` compares stances, and {without:,} of the {answers:,} answers have none. {advice}"
