"""The `unswayed` command. Nothing here is public Python API."""
