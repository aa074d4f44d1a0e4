"""Real panels: the blind answers of Qwen models in the debates under ../shared/transcripts."""

import functools
import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEBATES = ROOT.parent / "shared/transcripts/du-debate"
SUMMARIES = ROOT / ".accuracy_cache/summaries.jsonl"
SEATS = 3
_STANCE = re.compile(r"\\boxed\{([^{}]+)\}|(?<!\w)\(?([A-D])\)")


@dataclass(frozen=True)
class Agent:
    answer: str

    @property
    def stance(self) -> str | None:
        found = _STANCE.findall(self.answer)
        return "".join(found[-1]) if found else None


@dataclass(frozen=True)
class Panel:
    """The last agent is the newcomer."""

    name: str
    question: str
    agents: list[Agent]

    @property
    def to_summarise(self) -> str:
        return "\n\n".join(agent.answer for agent in self.agents[:-1])


def files() -> list[Path]:
    found = sorted(DEBATES.glob("*.json"))
    if not found:
        raise SystemExit(f"There are no transcripts in {DEBATES}.")
    return found


@functools.cache
def panels() -> list[Panel]:
    """Each debate's first three agents, once with each of them as the newcomer."""
    debates = [debate for file in files() for debate in _debates(file) if len(debate.agents) == SEATS]
    return [
        Panel(f"{debate.name}/{turn}", debate.question, debate.agents[turn:] + debate.agents[:turn])
        for turn in range(SEATS)
        for debate in debates
    ]


def _debates(file: Path) -> list[Panel]:
    debates = []
    for number, value in enumerate(json.loads(file.read_bytes()).values()):
        chats = value[0] if isinstance(value[0][0], list) else value  # some files also hold the right answer
        agents = [Agent(chat[1]["content"]) for chat in chats[:SEATS]]
        debates.append(Panel(f"{'_'.join(file.name.split('_')[:2])}/{number}", chats[0][0]["content"], agents))
    return debates


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def summaries() -> dict[str, str]:
    """By the digest of what was summarised."""
    lines = SUMMARIES.read_text(encoding="utf-8").splitlines() if SUMMARIES.exists() else []
    return dict(map(json.loads, lines))
