"""Format 1, as docs/format.md gives it: bytes in, values or errors out, and no I/O."""
