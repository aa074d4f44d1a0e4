"""Reading only the new turns of a request gives what reading all of it gives."""

import pytest

from unswayed.capture.credentials import credentials_in
from unswayed.capture.requests import read_request
from unswayed.capture.shown import Shown
from unswayed.proxy.histories import Histories


def turn(number):
    call = {"type": "tool_use", "id": f"c{number}", "name": "lookup", "input": {"page": number}}
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": f"s{number}"}
    result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": "Blank.", "token": f"Zx81kQ0pL7vB{number}"}
    return [{"role": "assistant", "content": [thinking, call]}, {"role": "user", "content": [result]}]


def request(turns, system="Be brief."):
    return {"system": system, "messages": [one for number in turns for one in turn(number)], "tools": [{"name": "a"}]}


@pytest.mark.parametrize(
    "following",
    [
        request(range(14)),
        request(range(10)),
        request(range(2, 14)),
        request([0, True, *range(2, 14)]),
        request(range(14), "Ana said yes."),
    ],
)
def test_whatever_follows_a_long_request_is_read_as_it_is(following):
    histories = Histories()
    for one in request(range(12)), following, following, request(range(13)):
        assert histories.read("d", "bo", one) == (read_request(one), set(credentials_in(one)))


def test_the_turns_that_are_read_do_not_grow_with_the_history(monkeypatch):
    histories, read, add = Histories(), [], Shown.add_messages
    monkeypatch.setattr(Shown, "add_messages", lambda shown, turns: read.extend(turns) or add(shown, turns))
    histories.read("d", "bo", request(range(100)))
    histories.read("d", "bo", request(range(101)))
    assert len(read) == 200 + 6
