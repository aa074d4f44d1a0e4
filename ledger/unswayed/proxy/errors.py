"""The proxy's own errors, in a shape that every provider's SDK reads."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from starlette.responses import JSONResponse

_FINAL = {"x-should-retry": "false"}
_log = logging.getLogger(__name__)


class Refusal(Exception):
    """Trying again would not help, or would pay the provider for another answer."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def unrecorded(error: Exception) -> str:
    return f"the call fails, since it could not be recorded: {error}"


def error_response(status: int, message: str, *, may_pass: bool = False) -> JSONResponse:
    """Unless the fault `may_pass`, the SDK is told not to try again: it would pay for each answer that is lost."""
    return JSONResponse(_body(message, {}), status, {} if may_pass else _FINAL)


def blocked_response(what: str, finding: Mapping[str, Any]) -> JSONResponse:
    """The finding quotes the prompt. That goes back to its sender, and into no log of ours."""
    told = f"unswayed proxy: {what}: {finding['message']}."
    return JSONResponse(_body(what, {"type": "unswayed_blocked", "message": told, "finding": finding}), 403, _FINAL)


def error_event(message: str, *, for_gemini: bool) -> bytes:
    """For a stream, whose status has already been sent. Gemini's SDK needs a code, and fails on an event's name."""
    if for_gemini:
        return f"data: {json.dumps(_body(message, {'code': 502}))}\n\n".encode()
    return f"event: error\ndata: {json.dumps(_body(message, {}))}\n\n".encode()


def _body(message: str, more: dict[str, Any]) -> dict[str, Any]:
    """In a stream, Gemini's SDK sees an error only if that is the first key."""
    _log.warning("%s", message)
    return {"error": {"type": "unswayed_error", "message": f"unswayed proxy: {message}", **more}, "type": "error"}
