"""The gates of panels, structures and streams. Each yields findings, which judge.py turns into verdicts."""
