"""One module a command, named after it, with the click command as `command`.

`--help` imports them all, so each imports the libraries inside its function.
"""
