"""The rules, as docs/rules.md gives them: pure functions from verified records to verdicts. Start at judge.py."""
