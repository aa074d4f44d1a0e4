"""Small runs of a panel that is called in turn, and what the commands make of them."""

import json
import tomllib

from support import cli, lines

ANSWERS = {"ana": "Decline, since the income would not cover a rise in rates.", "bo": "No sign of fraud."}


def run(id, prompts, answers=ANSWERS, **opening):
    """Called in turn. A prompt is a user's message, or a list of messages."""
    opening = {"protocol": "observed", "participants": [{"name": name} for name in prompts]} | opening
    yield {"event": "open", "id": id, "question": "Lend?", **opening}
    for name, prompt in prompts.items():
        yield {"event": "answer", "id": id, "by": name, "text": answers[name], "prompt": prompt}


def loan(number, more=""):
    return run(
        f"r{number}", {"ana": f"You check credit. File LF-{number}.", "bo": f"You check fraud. File LF-{number}.{more}"}
    )


def save(home, *runs, name="runs.jsonl"):
    (home / name).write_text(lines(event for events in runs for event in events), encoding="utf-8")
    return name


def verdicts(*args):
    return [one["verdict"] for one in json.loads(cli(*args, "--json", status=None).stdout)["deliberations"]]


def texts(home, file="a.toml"):
    approval = tomllib.loads((home / file).read_text(encoding="utf-8"))
    openings = [message["text"] for opening in approval.get("opening", []) for message in opening["messages"]]
    return openings + [message["text"] for message in approval.get("message", [])]
