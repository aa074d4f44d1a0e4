"""The format of the store's tables."""

VERSION = 1
