"""Text as the rules read it, by pinned Unicode tables, and places in it. It knows nothing of deliberations."""
