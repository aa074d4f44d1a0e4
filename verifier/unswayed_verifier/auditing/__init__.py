"""What readers call: it opens a source, has the core verify it, and has the rules judge it."""
