"""Exports in a bucket of SeaweedFS, on loopback."""

import io
import json
import secrets
import subprocess
import sys
import time
import traceback

import pyarrow.parquet as pq
import pytest
from pyarrow import fs

from docs import blocks, follow
from panels import honest, leaky, record
from postgres_support import free_port
from support import ROOT, cli, program
from unswayed import InputError, IntegrityError, UnavailableError, UnswayedError
from unswayed_verifier import export, query, verify
from unswayed_verifier.sources import lease
from unswayed_verifier.sources.bucket import Bucket
from unswayed_verifier.tables import parts

KEY, SECRET = "tester", "Qz1/hush+Qz2"


@pytest.fixture(scope="module")
def seaweed(tmp_path_factory):
    """A file system on it. The environment leads every other S3 client there too."""
    weed, folder = program("weed"), tmp_path_factory.mktemp("seaweed")
    identities = [
        {"name": name, "credentials": [{"accessKey": name, "secretKey": SECRET}], "actions": actions}
        for name, actions in ((KEY, ["Admin"]), ("auditor", ["Read", "List"]))
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    command = [weed, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=16", "-volume.max=100"]
    command += ["-volume.minFreeSpace=50MiB", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with (
        pytest.MonkeyPatch.context() as patch,
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
            patch.setenv("AWS_ENDPOINT_URL", endpoint)
            patch.delenv("AWS_ENDPOINT_URL_S3", raising=False)
            patch.setenv("AWS_REGION", "us-east-1")
            patch.setenv("AWS_ACCESS_KEY_ID", KEY)
            patch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
            files = fs.S3FileSystem(endpoint_override=endpoint, region="us-east-1", allow_bucket_creation=True)
            deadline = time.monotonic() + 120
            while not _ready(files):
                assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(0.2)
            yield files
        finally:
            process.kill()


def _ready(files):
    try:
        files.create_dir("audit")
        put(files, "audit/ready", b"yes")
    except OSError:
        return False
    return True


def put(files, path, data):
    with files.open_output_stream(path) as stream:
        stream.write(data)


@pytest.fixture
def folder(seaweed):
    return f"audit/{secrets.token_hex(4)}"


@pytest.fixture
def uri(folder, ledger):
    """An export of two panels."""
    record(ledger, [*honest("good"), *leaky("bad")])
    export(f"s3://{folder}?region=us-east-1")
    return f"s3://{folder}?region=us-east-1"


def test_a_bucket_is_verified_queried_and_restored_like_a_folder(uri, ledger):
    assert cli("verify", uri, "--json", status=1).stdout == cli("verify", "--json", status=1).stdout
    assert "bad" in cli("--ledger", uri, "query", "contaminated").stdout
    cli("--ledger", "copy", "restore", uri)
    assert cli("--ledger", "copy", "checkpoint").stdout == ledger.checkpoint()


def test_the_manuals_commands_run(seaweed, ledger, home):
    record(ledger, honest())
    (example,) = (block for block in blocks(ROOT / "docs/storage.md", "sh") if "s3://" in block)
    (home / "page.md").write_text(f"```sh\n{example}```\n")
    assert "Integrity: pass" in follow(home / "page.md")


def test_exporting_again_rewrites_no_part_that_is_unchanged(folder, ledger, monkeypatch):
    monkeypatch.setattr(parts, "PART_ENTRIES", len(honest()))
    uri, written, original = f"s3://{folder}/?region=us-east-1", [], Bucket._put
    record(ledger, [*honest("done"), *honest("open")[:-1]])
    export(uri)
    assert len(query("SELECT id FROM deliberations", uri)) == 2
    record(ledger, [honest("open")[-1], *honest("new")])
    monkeypatch.setattr(Bucket, "_put", lambda self, path, data: (written.append(path), original(self, path, data)))
    export(uri)
    assert {path for path in written if path.startswith("log/0")} == {"log/000001.parquet", "log/000002.parquet"}
    assert not [path for path in written if "000000" in path]
    assert verify(uri) == verify()
    assert len(query("SELECT id FROM deliberations", uri)) == 3


def test_an_export_that_was_cut_off_is_not_called_damage_and_is_mended(uri, ledger, monkeypatch):
    original = Bucket._put

    def fail(self, path, data):
        if path.startswith("log/"):
            raise OSError("the connection was reset")
        original(self, path, data)

    record(ledger, honest("later"))
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(Bucket, "_put", fail)
        export(uri)
    with pytest.raises(InputError, match="cut off"):
        verify(uri)
    export(uri)
    assert verify(uri) == verify()


def test_a_doctored_object_is_damage(seaweed, folder, uri):
    path, doctored = f"{folder}/deliberations/000000.parquet", io.BytesIO()
    table = pq.read_table(path, filesystem=seaweed)
    assert table["verdict"].to_pylist() == ["pass", "fail"]
    pq.write_table(table.set_column(table.column_names.index("verdict"), "verdict", [["pass"] * 2]), doctored)
    put(seaweed, path, doctored.getvalue())
    assert "`verdict` differs" in cli("verify", uri, status=3).stderr
    with pytest.raises(IntegrityError):
        query("SELECT verdict FROM deliberations", uri)


def test_a_missing_object_is_damage(seaweed, folder, uri):
    seaweed.delete_file(f"{folder}/log/000000.parquet")
    with pytest.raises(IntegrityError, match="missing"):
        verify(uri)


def test_a_place_with_other_objects_is_left_alone(seaweed, folder, ledger):
    put(seaweed, f"{folder}/log/notes.txt", b"mine")
    with pytest.raises(InputError, match="other files"):
        export(f"s3://{folder}?region=us-east-1")


def test_an_empty_place_is_no_export(folder):
    with pytest.raises(InputError, match="no ledger or export"):
        verify(f"s3://{folder}?region=us-east-1")


def test_a_missing_bucket_is_named(seaweed):
    with pytest.raises((InputError, UnavailableError), match="s3://nowhere/x"):
        verify("s3://nowhere/x?region=us-east-1")


def test_read_only_credentials_verify_and_cannot_export(uri):
    auditor = {"AWS_ACCESS_KEY_ID": "auditor"}
    assert "the credentials" in cli("export", uri, env=auditor, status=2).stderr
    cli("verify", uri, "--id", "good", env=auditor)


def test_an_unreachable_endpoint_is_no_damage(folder, ledger):
    uri = f"s3://{folder}?region=us-east-1&scheme=http&endpoint_override=127.0.0.1:{free_port()}"
    for command in ("export", "verify"):
        assert "Check the bucket, the endpoint" in cli(command, uri, status=2).stderr


def test_credentials_in_the_uri_work_and_are_written_nowhere(folder, ledger, home, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    uri = f"s3://{KEY}:Qz1%2Fhush%2BQz2@{folder}?region=us-east-1"
    record(ledger, honest())
    done = [cli("export", uri), cli("--ledger", uri, "report"), cli("--ledger", uri, "show", "nowhere", status=2)]
    assert not any("hush" in one.stdout + one.stderr for one in done)
    assert not any(b"hush" in file.read_bytes() for file in (home / "cache").rglob("*") if file.is_file())


@pytest.mark.parametrize(
    "uri",
    [
        "s3://tester:Qz1Qz2@audit/x?region=us-east-1",
        "s3://tester:Qz1/Qz2@audit/x?region=us-east-1",
        "s3://tester:12/Qz2@audit/x?region=us-east-1",
        "s3://tester:Qz1?Qz2@audit/x?region=us-east-1",
        "s3://tester:Qz1@Qz2@audit/x?region=us-east-1",
        "s3://tester:Qz1 Qz2@audit/x?region=us-east-1",
        "s3://audit/x?region=us-east-1&secret=Qz1",
        "S3://tester:Qz1Qz2@audit/x",
        "s3a://tester:Qz1Qz2@audit/x",
    ],
)
def test_no_error_shows_a_part_of_the_secret(seaweed, ledger, home, uri):
    for call in (export, verify):
        with pytest.raises(UnswayedError) as raised:
            call(uri)
        assert "Qz" not in "".join(traceback.format_exception(raised.value))
    assert not list(home.rglob("*Qz*"))


def test_a_second_export_is_refused_while_the_first_runs_but_not_after_it_was_killed(seaweed, folder, uri, ledger):
    record(ledger, honest("more"))
    refusals = []

    def overlap(done, total):
        with pytest.raises(UnavailableError, match="under way") as refusal:
            export(uri)
        refusals.append(refusal)

    export(uri, progress=overlap)
    assert refusals
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    put(seaweed, f"{folder}/{lease.PREFIX}{lease._machine()}-{ended.pid}-00", b"")
    export(uri)
    assert verify(uri) == verify()
    put(seaweed, f"{folder}/{lease.PREFIX}elsewhere-1-00", b"")
    with pytest.raises(UnavailableError, match="under way"):
        export(uri)
