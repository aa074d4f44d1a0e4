"""A PostgreSQL URL, read so that no part of its password can reach a message."""

import re
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from unswayed.format.errors import InputError

# With a stray @, / or ?, libpq would take the rest of a password for the host, port or database, and print it as such.
_UNAMBIGUOUS = re.compile(r"\w+://([^@/?]*(\?[^@/=]*)?@)?[^@/?=]*(/[^@?=]*(\?.*)?|\?[^@]*)?")
_DEFAULTS = {
    "fallback_application_name": "unswayed",
    "connect_timeout": 10,
    "keepalives_idle": 20,  # with the next two: notice within a minute that the server's machine is gone
    "keepalives_interval": 5,
    "tcp_user_timeout": 40_000,
}


class Address:
    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url) if _UNAMBIGUOUS.fullmatch(url) else None
        except (psycopg.Error, UnicodeError):  # its text repeats the URL
            given = None
        if given is None or not re.fullmatch("[0-9,]*", str(given.get("port", ""))):
            raise InputError(
                "the PostgreSQL URL is malformed, or has an unknown option. Write it as "
                "postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, and percent-encode marks in the "
                "password, such as @ (%40), / (%2F), & (%26) and % (%25)."
            )
        self.options: dict[str, Any] = {**_DEFAULTS, **given, "client_encoding": "UTF8"}
        port = f":{given['port']}" if given.get("port") else ""
        self.name = f"postgresql://{given.get('host', '')}{port}/{given.get('dbname', '')}"

    def cause(self, error: Exception) -> str:
        """The first line of an error. The later ones may quote the rows."""
        text = str(error).partition("\n")[0]
        for secret in filter(None, map(self.options.get, ("password", "sslpassword"))):
            text = text.replace(secret, "***")
        return " ".join(text.split()).rstrip(".")
