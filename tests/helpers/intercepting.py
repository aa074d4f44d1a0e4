"""Standing between a client and its server."""

import httpx


def intercept(monkeypatch, route, change):
    """Pass each reply of a route through `change`, as a faulty network or server would."""
    send = httpx.Client.send

    def changed(self, request, **options):
        response = send(self, request, **options)
        return change(response) if request.url.path.endswith(route) else response

    monkeypatch.setattr(httpx.Client, "send", changed)
