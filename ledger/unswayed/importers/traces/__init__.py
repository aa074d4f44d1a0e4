"""What tracers export. Each format becomes spans, and the spans of a trace become calls. Start at otel.py."""
