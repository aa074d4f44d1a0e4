"""Where each passage of a prompt came from, and so who had seen whom. Start at origins.py and table.py."""
