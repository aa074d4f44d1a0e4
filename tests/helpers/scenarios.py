"""What the scenarios at the server's pages share. Each leaves its screenshots in its test's folder."""

import json

import pytest

from browsers import IN_EACH
from support import cli

CONCLUDE = "Record the synthesis and close"

in_both_browsers = pytest.mark.parametrize("people", IN_EACH, indirect=True)


def judged(id):
    verified = json.loads(cli("verify", "--json", status=None).stdout)
    return next(one for one in verified["deliberations"] if one["id"] == id)


def kinds(panel):
    return [record.kind for record in panel._log.records(panel.id)]


def receipts(person):
    return json.loads(person.download("#receipt").read_text())["receipts"]


def answering(server, panel, *names, stance="yes"):
    """Seats that answer from a program, and reveal only when the test has them do so."""
    links = panel.invitations()
    guests = [server.guest(links[name], name) for name in names]
    for guest in guests:
        guest.answer(f"What {guest.name} thinks.", stance=stance, confidence=0.5)
    return guests
