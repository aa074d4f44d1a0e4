"""What docs/format.md specifies: bytes in, values or errors out, and no I/O."""
