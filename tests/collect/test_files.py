"""`check` on files of OTLP in protobuf, as OpenTelemetry's own encoders write it."""

import base64
import json

import pytest
from google.protobuf import json_format
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from otlp import ANAS, QUESTION, TRACE, attributes, call, panel, request, root
from support import cli
from unswayed.importers import read_transcript

LEAKING = [call(2, "ana", reply=ANAS), call(3, "bo", f"{QUESTION} ana: {ANAS}"), root()]


def with_raw_ids(record):
    ids = {key: base64.b64encode(bytes.fromhex(value)).decode() for key, value in record.items() if key.endswith("Id")}
    return record | ids


def traces(spans):
    document = request(list(map(with_raw_ids, spans)))
    document["resourceSpans"][0]["resource"] = {"attributes": attributes({"service.name": "loans"})}
    return json_format.ParseDict(document, TracesData()).SerializeToString()


def framed(*messages):
    return b"".join(len(message).to_bytes(4) + message for message in messages)


@pytest.mark.parametrize(("spans", "status"), [(panel(), 0), (LEAKING, 1)])
def test_protobuf_gets_the_verdict_of_json(home, spans, status):
    (home / "runs").mkdir()
    (home / "runs/a.json").write_text("\n" + json.dumps(request(spans)))
    (home / "runs/b.pb").write_bytes(traces(spans))
    (home / "runs/c.binpb").write_bytes(framed(traces(spans[:1]), traces(spans[1:])))
    found = json.loads(cli("check", "runs", "--json", status=status).stdout)["deliberations"]
    assert len(found) == 3 and all(one["answers"] == found[0]["answers"] for one in found)


def test_log_records_and_the_subject_are_read_too(home):
    spans = [call(2, "ana", reply=ANAS), call(3, "bo"), root(values={"unswayed.subject": "file 4711"})]
    spans[1]["attributes"] = [pair for pair in spans[1]["attributes"] if pair["key"] != "gen_ai.input.messages"]
    body = {"kvlistValue": {"values": attributes({"content": f"ana: {ANAS}"})}}
    record = {"traceId": TRACE, "spanId": spans[1]["spanId"], "eventName": "gen_ai.user.message", "body": body}
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": [with_raw_ids(record) | {"timeUnixNano": 1}]}]}]}
    (home / "all").write_bytes(framed(json_format.ParseDict(logs, LogsData()).SerializeToString(), traces(spans)))
    cli("check", "all", status=1)
    assert read_transcript("all").events[0]["subject"] == "file 4711"


@pytest.mark.parametrize("data", [traces(LEAKING)[:-9], framed(traces(panel()), traces(LEAKING))[:-9]], ids="ab")
def test_a_file_that_is_cut_short_is_refused(home, data):
    (home / "cut.pb").write_bytes(data)
    assert "cut short" in cli("check", "cut.pb", status=2).stderr
