"""The format of the store's tables. Format 2 may keep content as a delta (deltas.py), and is otherwise format 1."""

VERSION = 2
