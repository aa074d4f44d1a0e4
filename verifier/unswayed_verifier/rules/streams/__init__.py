"""The gates and the warnings of a stream of parallel voices."""
