"""What a command prints for the one event that it records."""

import json

from unswayed_cli.terminal import say


def acknowledge(entry: int, event: str, id: str) -> None:
    """The same line as `record` prints."""
    say(json.dumps({"entry": entry, "event": event, "id": id}))
