"""Record a Silent Start around your own model calls. Run `unswayed init` first."""

from unswayed import Ledger


def my_model(prompt):
    """Stands for your own call, and gives scripted replies: text, stance, confidence."""
    return ("One file is enough.", "sqlite", 0.6) if "simple" in prompt else ("We need many writers.", "postgres", 0.8)


question = "Which database should the order service use?"
prompts = {"ana": f"Plan for growth. {question}", "bo": f"Keep it simple. {question}"}

with Ledger() as ledger:
    panel = ledger.open("own-calls", question, list(prompts))
    for name, prompt in prompts.items():
        panel.ask(name, prompt)
    for name, prompt in prompts.items():
        text, stance, confidence = my_model(prompt)
        panel.answer(name, text, stance=stance, confidence=confidence)
    for answer in panel.lock_and_reveal():
        print(f"{answer.by}: {answer.text}")
    panel.divergence("engine", ["ana", "bo"], "A server, or a file?")
    panel.synthesis("Use Postgres.", addresses={"engine": "Several services will write orders."})
    panel.close()
