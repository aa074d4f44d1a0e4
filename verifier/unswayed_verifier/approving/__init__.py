"""Proposes templates for a person to approve. No verdict depends on it. Start at proposing.py."""
