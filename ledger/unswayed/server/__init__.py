"""The server behind `unswayed serve`: an HTTP API over a ledger, and the pages for facilitators and participants."""
