"""Writing to a ledger: the public classes, the writer, keys, erasing and restoring."""
