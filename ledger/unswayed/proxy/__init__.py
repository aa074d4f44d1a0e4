"""A local endpoint for the providers' APIs that records each call on its way. See docs/proxy.md."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from unswayed.drafting.approval_file import Approved
from unswayed.format.errors import missing_extra
from unswayed.ledger import Ledger
from unswayed.proxy.rules import Rules

if TYPE_CHECKING:
    from starlette.routing import Router

__all__: list[str] = []  # `unswayed proxy` and `unswayed.Proxy` are the only public ways in


def create_proxy(
    ledger: Ledger,
    upstream: str,
    rules: Rules,
    *,
    moderators: Collection[str],
    labels: Mapping[str, str],
    approved: Approved | None = None,
    guard: bool = False,
    idle_seconds: float | None = None,
) -> "Router":
    """An ASGI application that forwards to `upstream`, the provider's base URL. Serve it on loopback.

    `moderators` are the participants who may see everything, and `labels` go on each deliberation that it opens.
    `approved` is signed into each that has no approval yet. One without a call for `idle_seconds` is closed. A `guard`
    refuses the prompts that the rules object to.
    """
    try:
        from unswayed.proxy.app import create_app
    except ImportError:
        raise missing_extra("server") from None
    from unswayed.proxy.recorder import Recorder
    from unswayed.proxy.routing import Upstream

    recorder = Recorder(ledger, moderators, labels, approved, rules if guard else None)
    return create_app(recorder, Upstream(upstream), rules, idle_seconds)
