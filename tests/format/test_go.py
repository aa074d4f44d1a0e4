import os
import subprocess
from pathlib import Path

from panels import honest, record
from support import cli, missing, program
from unswayed.format.encoding import b64

GOPATH = Path("/usr/share/gocode")


def test_go_accepts_our_checkpoint_and_proofs_and_refuses_altered_ones(ledger, home):
    go = program("go")
    if not (GOPATH / "src/golang.org/x/mod").is_dir():
        missing("Debian's golang-golang-x-mod-dev is not installed")
    env = os.environ | {"GO111MODULE": "off", "GOPATH": str(GOPATH), "GOPROXY": "off"}
    subprocess.run([go, "build", "-o", home / "gocheck"], cwd=Path(__file__).with_name("gocheck"), env=env, check=True)
    record(ledger, honest("one"))
    (home / "old").write_text(cli("checkpoint").stdout, encoding="utf-8")
    record(ledger, honest("two") + honest("three"))
    log = ledger._log
    consistency = [b64(node) for node in log.consistency(14, 42)]

    def accepted(index, entry, consistency):
        (home / "proof").write_bytes(log.prove(index))
        (home / "entry").write_bytes(entry)
        arguments = [home / "gocheck", ledger.verifier_key, "proof", "entry", "old", *consistency]
        return subprocess.run(arguments, capture_output=True).returncode == 0

    records = [one for id in ("one", "two", "three") for one in log.records(id)]
    assert all(accepted(one.index, one.data, consistency) for one in records)
    assert not accepted(5, records[6].data, consistency)
    assert not accepted(5, records[5].data, consistency[::-1])
