"""A log of timed calls to models, whatever its format, and the step that makes it events. Start at timeline.py."""
