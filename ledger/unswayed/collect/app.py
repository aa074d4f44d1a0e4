"""The collector's HTTP side, as the OTLP specification has it under "OTLP/HTTP"."""

import contextlib
import hmac
import json
import logging
import time
from collections.abc import AsyncIterator
from typing import Any

import anyio
from anyio.to_thread import run_sync
from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.wrappers_pb2 import StringValue
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsPartialSuccess, ExportLogsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTracePartialSuccess,
    ExportTraceServiceResponse,
)
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from unswayed.capture.otlp import Signal, from_protobuf, records_in
from unswayed.capture.values import without_half_pairs
from unswayed.collect.collector import TRACE_BYTES, Collector
from unswayed.collect.parcels import is_in_a_trace
from unswayed.format.errors import UnswayedError
from unswayed.proxy.bodies import BODY_BYTES, unpacked, whole
from unswayed.proxy.errors import Refusal
from unswayed.proxy.routing import is_from_a_program_here

RECORDS = 100_000  # spans or log records in one request
_AT_ONCE = 4  # requests that are unpacked in memory
_LOOK_SECONDS = 0.25  # between looks for traces that are due
_JSON, _PROTOBUF = "application/json", "application/x-protobuf"
_SECOND_FIELD = b"\x12"  # the tag of a string in protobuf
_TOO_LARGE = f"a request has at most {BODY_BYTES >> 20} MiB and {RECORDS:,} spans. Cut OTEL_BSP_MAX_EXPORT_BATCH_SIZE."
_SUCCESS = ExportTraceServiceResponse()  # it is empty, as that of every signal is
_log = logging.getLogger(__name__)


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _reply(request: Request, message: Message) -> Response:
    if _media_type(request) == _PROTOBUF:
        return Response(message.SerializeToString(), media_type=_PROTOBUF)
    return JSONResponse(json_format.MessageToDict(message))


def _error(request: Request, status: int, message: str) -> Response:
    """A `google.rpc.Status`, whose second field is its message.

    The package that defines it asks for a newer protobuf than AutoGen allows, so the field is given its number here.
    """
    if _media_type(request) == _PROTOBUF:
        as_first_field = StringValue(value=message).SerializeToString()
        return Response(_SECOND_FIELD + as_first_field[1:], status, media_type=_PROTOBUF)
    return JSONResponse({"message": message}, status)


def _records(body: bytes, media_type: str, encoding: str, signal: Signal) -> list[dict[str, Any]]:
    if media_type not in (_JSON, _PROTOBUF):
        raise Refusal(415, f"it takes {_PROTOBUF} and {_JSON}. Set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf.")
    data = unpacked(body, encoding)
    try:
        document = from_protobuf(data, signal) if media_type == _PROTOBUF else _from_json(data.decode("utf-8-sig"))
        records = list(records_in(document, signal))
    except ValueError:  # its text may quote the body
        raise Refusal(400, f"the body is not OTLP {signal} in {media_type}. Check the exporter.") from None
    if len(records) > RECORDS:
        raise Refusal(413, _TOO_LARGE)
    return records


def _from_json(text: str) -> dict[str, Any]:
    (document,) = without_half_pairs([json.loads(text)], text)
    if not isinstance(document, dict):
        raise ValueError("it is no object")
    return document


def _response(signal: Signal, without_ids: int, too_large: int) -> Message:
    """A log record outside any span is about no call, so dropping it is no refusal."""
    why = f"a trace has at most {TRACE_BYTES >> 20} MiB" if too_large else "a span has ids in hexadecimal"
    rejected = too_large + without_ids if signal == "traces" else too_large
    if not rejected:
        return _SUCCESS
    _log.warning("%s spans or log records were refused: %s.", rejected, why)
    if signal == "traces":
        spans = ExportTracePartialSuccess(rejected_spans=rejected, error_message=why)
        return ExportTraceServiceResponse(partial_success=spans)
    logs = ExportLogsPartialSuccess(rejected_log_records=rejected, error_message=why)
    return ExportLogsServiceResponse(partial_success=logs)


class _Receiver:
    def __init__(self, collector: Collector, token: str | None) -> None:
        self._collector, self._token = collector, token
        self._limiter = anyio.CapacityLimiter(_AT_ONCE)
        self._fault: str | None = None  # why importing failed, the last time that it was tried

    async def export(self, request: Request) -> Response:
        try:
            self._admit(request)
            signal, body = request.path_params["signal"], await whole(request.stream(), 413)
            if signal == "metrics":  # an SDK sends them to the same endpoint, and would log a refusal each minute
                return _reply(request, _SUCCESS)
            if signal not in ("traces", "logs"):
                raise Refusal(404, "it takes /v1/traces and /v1/logs.")
            return _reply(request, await run_sync(self._keep, request, body, signal, limiter=self._limiter))
        except Refusal as refusal:
            status, message = refusal.status, _TOO_LARGE if refusal.status == 413 else str(refusal)
        except RecursionError:
            status, message = 400, "the body is nested hundreds of levels deep. Flatten the attributes."
        except (UnswayedError, OSError) as error:
            status, message = 503, str(error)  # which an exporter tries again
        except ClientDisconnect:
            return Response(status_code=400)
        _log.warning("a request was refused: %s", message)
        return _error(request, status, f"unswayed collect: {message}")

    def _admit(self, request: Request) -> None:
        if self._token is None:
            if not is_from_a_program_here(request):
                raise Refusal(403, "without a token it serves only programs on this machine. Call it at 127.0.0.1.")
            return
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode(), self._token.encode()):
            raise Refusal(401, 'the token is wrong. Set OTEL_EXPORTER_OTLP_HEADERS="authorization=Bearer%20TOKEN".')

    def _keep(self, request: Request, body: bytes, signal: Signal) -> Message:
        records = _records(body, _media_type(request), request.headers.get("content-encoding", ""), signal)
        in_traces = list(filter(is_in_a_trace, records))
        too_large = self._collector.receive(in_traces, signal == "traces", time.time())
        return _response(signal, len(records) - len(in_traces), too_large)

    async def health(self, request: Request) -> Response:
        """It needs no token, so it tells nothing but whether imports work."""
        return JSONResponse({"status": "failing" if self._fault else "ok"}, 503 if self._fault else 200)

    async def keep_importing(self) -> None:
        while True:
            await anyio.sleep(_LOOK_SECONDS)
            try:
                await run_sync(self._collector.import_due, time.time())
                self._fault = None
            except (UnswayedError, OSError) as error:
                if str(error) != self._fault:
                    _log.warning("traces stay in the spool, since they cannot be imported now: %s", error)
                self._fault = str(error)


def create_app(collector: Collector, token: str | None) -> Starlette:
    """It closes the collector when it stops. Without a `token`, serve it on loopback only."""
    receiver = _Receiver(collector, token)

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(receiver.keep_importing)
            yield
            tasks.cancel_scope.cancel()
        try:
            await run_sync(collector.close, time.time())
        except UnswayedError as error:
            _log.warning("traces stay in the spool until the next start: %s", error)

    routes = [Route("/health", receiver.health), Route("/v1/{signal}", receiver.export, methods=["POST"])]
    return Starlette(routes=routes, lifespan=lifespan)
