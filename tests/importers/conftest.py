import json

import pytest

from support import cli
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
def approval(home):
    """What one `approve --yes` makes of a file, or None if it has nothing to add."""

    def approve(file, *sources, moderators=()):
        written = home / "approved.toml"
        written.unlink(missing_ok=True)
        flags = [*(f"--source={tool}" for tool in sources), *(f"--moderator={name}" for name in moderators)]
        cli("approve", file, "--yes", "-o", written, *flags)
        return written if written.exists() else None

    return approve


@pytest.fixture
def statuses(saved):
    """A file's answers as {"ana": "independent", "bo": "saw ana", "bo:2": ...}."""

    def judge(content, approved=None, **options):
        (judgement,) = check(read_transcript(saved(content), **options).events, approved=approved).deliberations
        return {
            answer.by + f":{answer.round}" * (answer.round > 1): f"saw {', '.join(answer.saw)}"
            if answer.saw
            else answer.status
            for answer in judgement.answers
        }

    return judge


@pytest.fixture
def once_approved(saved, approval, statuses):
    """The same, after one `approve --yes` with these tools as sources."""
    return lambda content, *sources: statuses(content, approval(saved(content), *sources))
