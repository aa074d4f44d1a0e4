"""One module for each screen. Each turns a request into a reply."""
