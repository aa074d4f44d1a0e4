"""Naming anchors: the settings' file, and the secrets that a URL may hold."""

import logging

import pytest

from anchoring import Witness
from support import cli
from unswayed import Anchors, UnavailableError


@pytest.fixture
def witness():
    with Witness().serving() as serving:
        yield serving


@pytest.mark.parametrize(
    "address", ["me:Qz1Qz2@{0}/tsr", "{0}?key=Qz1", "{0}#Qz1", "{0}Qz1/Qz2@{0}", "{0}?Qz2@{0}", "[Qz1@{0}"]
)
def test_no_error_shows_a_secret_in_an_anchors_url(ledger, witness, address):
    witness.down, url = True, "http://" + address.format(witness.url.removeprefix("http://"))
    assert "Qz" not in cli("anchor", "--timestamp", url, status=2).stderr


def test_a_password_in_an_anchors_url_reaches_no_log(ledger, witness, caplog):
    ledger.open("d", "?", protocol="observed")
    with caplog.at_level(logging.INFO):
        ledger.anchor(using=Anchors(witnesses={str(witness.key): witness.url.replace("//", "//me:Qz1Qz2@")}))
    assert "add-checkpoint" in caplog.text
    assert "Qz" not in caplog.text


def test_settings_that_were_edited_are_read_right_or_refused(ledger, witness, home):
    ledger.anchors = Anchors([witness.url])
    (file,) = (home / "keys/anchors").iterdir()
    file.write_text("\ufeff" + file.read_text(), encoding="utf-8")
    assert ledger.anchors == Anchors([witness.url])
    file.write_bytes(file.read_bytes().replace(b"timestamp_urls", b"timestamp_url"))
    with pytest.raises(UnavailableError, match="cannot be read as anchors"):
        ledger.anchor()
