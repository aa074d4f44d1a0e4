"""A moderated debate. Run `unswayed init`, set OPENAI_BASE_URL or OPENAI_API_KEY, and pass a model's name."""

import sys

from unswayed import Ledger
from unswayed.models import OpenAIModel
from unswayed.protocols import Agent, Moderator, Panel, run

model = OpenAIModel(sys.argv[1] if sys.argv[1:] else "smollm2", max_tokens=400)
sides = [Agent("nurse", persona="A night-shift nurse."), Agent("driver", persona="A bus driver.")]
question = "Should the city's buses be free? Answer in two sentences."
debate = Panel("buses", question, sides, protocol="debate", cycles=2, model=model, moderator=Moderator())
with Ledger() as ledger:
    print(run(debate, ledger).synthesis)
