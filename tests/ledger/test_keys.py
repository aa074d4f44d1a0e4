import json
import shutil

from panels import TEXTS, honest, record
from support import cli, lines
from unswayed import Ledger
from unswayed_verifier import Trust, export, prove, verify


def test_old_entries_verify_after_the_ledgers_key_is_rotated(ledger, home):
    old, kept = ledger.verifier_key, ledger.checkpoint()
    events = honest()
    record(ledger, events[:6])
    new = cli("keys", "rotate").stdout.strip()
    record(ledger, events[6:])  # a writer that was open all along goes on under the new key
    assert cli("keys", "public").stdout.strip() == new != old
    (home / "bundle").write_bytes(prove("d"))
    export("export")
    for where in (None, "bundle", "export"):
        for key in (old, new):
            (judgement,) = verify(where, trust=Trust([key])).deliberations
            assert (judgement.verdict, judgement.trust) == ("pass", ["ledger-key"])
    assert verify(extends=kept).verifier_key == new


def test_key_of_another_ledger_is_exit_3_and_a_private_key_is_never_repeated(ledger, home):
    record(ledger, honest())
    with Ledger.init(home / "other", origin="example.com/test") as other:
        assert "not by a key that you gave" in cli("verify", "--key", other.verifier_key, status=3).stderr
    secret = next((home / "keys/private").iterdir()).read_text().strip()
    (home / "trust.toml").write_text(f'ledger_keys = ["{secret}"]')
    for arguments in (["--key", secret], ["--trust", "trust.toml"]):
        assert secret[-30:] not in cli("verify", *arguments, status=2).stderr
    assert secret[-30:] not in cli("keys", "list").stdout


def test_participant_keys_are_trusted_only_from_the_reader(ledger, home):
    keys = {name: cli("keys", "generate", name).stdout.strip() for name in TEXTS}
    cli("keys", "generate", "ana", status=2)
    record(ledger, honest("before"))
    rotated = cli("keys", "rotate", "bo").stdout.strip()
    cli("record", stdin=lines(honest("after")))

    def granted(participants):
        return [one.trust for one in verify(trust=Trust(participants=participants)).deliberations]

    assert granted({}) == granted({"ana": keys["ana"]}) == granted(keys | {"cy": keys["ana"]}) == [[], []]
    assert granted(keys) == [["participant-keys"]] * 2
    assert granted(keys | {"bo": rotated}) == [[], ["participant-keys"]]
    assert "you gave no key" in cli("verify", "--require", "participant-keys", status=4).stdout
    listed = json.loads(cli("keys", "list", "--format", "json").stdout)
    assert {"use": "participant", "name": "bo", "key": rotated} in listed


def test_lost_key_stops_writing_but_not_reading(ledger, home):
    record(ledger, honest())
    shutil.rmtree(home / "keys")
    done = cli("record", stdin=lines(honest("next")), status=2)
    assert (done.stdout, "private key of the ledger" in done.stderr) == ("", True)
    for command in (["verify"], ["checkpoint"], ["list"], ["prove", "d", "-o", "b"], ["export", "e"]):
        cli(*command)
    assert not (home / "keys").exists()
