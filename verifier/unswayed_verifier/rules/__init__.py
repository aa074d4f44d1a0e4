"""Rules version 1, as docs/rules.md gives it: pure functions from verified records to verdicts."""
