"""From the events that users record to signed statements, each in its place in a log. Pure."""
