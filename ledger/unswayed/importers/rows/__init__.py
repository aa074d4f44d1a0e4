"""Tables with one answer a row: CSV, workbooks and any JSON. Start at answers.py."""
