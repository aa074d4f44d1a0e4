import json

import pytest

from unswayed.importers import read_transcript
from unswayed_verifier import check


@pytest.fixture
def saved(home):
    """Writes text, bytes or JSON to a file."""

    def save(content, name="run.json"):
        path = home / name
        path.parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return save


@pytest.fixture
def statuses(saved):
    """A file's answers as {"ana": "independent", "bo": "saw ana", "bo:2": ...}."""

    def judge(content, **options):
        (judgement,) = check(read_transcript(saved(content), **options).events).deliberations
        return {
            answer.by + f":{answer.round}" * (answer.round > 1): f"saw {', '.join(answer.saw)}"
            if answer.saw
            else answer.status
            for answer in judgement.answers
        }

    return judge
