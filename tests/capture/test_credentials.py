import base64
import json
import random
import re
import string

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from unswayed.capture.credentials import credentials_in
from unswayed.capture.masking import masked
from unswayed.drafting.events import Answer
from unswayed.importers import read_transcript

SECRET = "Zx81kQ0pLm42vB7nTy55"
PROSE = "Postgres because orders need transactions and the team already runs it"
PLACEHOLDER = re.compile(r"\[credential [0-9a-f]{12}\]")


def answer(text, *credentials, id="db", key=b"key"):
    return masked(Answer(id=id, by="ana", text=text), key, credentials)


def outline(text):
    return PLACEHOLDER.sub("#", answer(text).text)


@pytest.mark.parametrize(
    "before", ["", "my key is ", "line\\n", "\\t", "\x1b[1;31m", "\\u001b[0m", "\x1b[K", "k%3D", "KEY_", "密钥", '\\"']
)
@pytest.mark.parametrize(
    "secret",
    [
        f"sk-proj-{SECRET}",
        f"sk-{SECRET}",
        f"ghp_{SECRET}",
        f"hf_{'qWeRtYuIoP' * 3}aSdF",
        f"AIzaSy{SECRET}-{SECRET[:12]}",
        f"hvs.{SECRET}",
        f"ATATT3{SECRET * 9}=1A2B3C4D",
        f"ABSK{SECRET * 6}==",
        f"hooks.slack.com/services/T01234567/B01234567/{SECRET}aB3d",
        "AKIAIOSFODNN7EXAMPLE",
        "ASIAIOSFODNN7EXAMPLE",
        f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{SECRET}",
    ],
)
def test_an_issued_secret_is_masked_whatever_is_before_it(before, secret):
    assert outline(f"{before}{secret}. {PROSE}") == f"{before}#. {PROSE}"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("curl -H 'Authorization: Bearer #'", SECRET),
        ("authorization: bearer #.", "q7hzk2m9xw4vb8n1c5ty"),
        ("BEARER #", "123e4567-e89b-12d3-a456-426614174000"),
        ("authorization: Basic #", base64.b64encode(b"ana:hunter2!").decode()),
        ("postgres://app:#@db/orders", SECRET),
        ("redis://:#@db,ana@example.com", "hunter2"),
        ("postgres://app:#@db.example.com", "p@ss#1"),
    ],
)
def test_a_credential_in_the_syntax_of_http_is_masked(text, secret):
    assert outline(text.replace("#", secret)) == text


@pytest.mark.parametrize(
    ("mark", "alphabet", "length"),
    [
        ("sk-", "0123456789abcdef", 32),
        ("sk-ant-api03-", string.ascii_letters + string.digits + "-_", 95),
        ("glpat-", string.ascii_letters + string.digits + "-_", 20),
        ("hf_", string.ascii_letters, 34),
        ("bearer ", string.ascii_letters + string.digits, 32),
        ("bearer ", string.ascii_lowercase + string.digits, 32),
        ("bearer ", "0123456789abcdef", 32),
    ],
)
def test_random_keys_are_not_taken_for_words(mark, alphabet, length):
    chance = random.Random(1)
    keys = ["".join(chance.choices(alphabet, k=length)) for _ in range(500)]
    assert [key for key in keys if key in answer(mark + key).text] == []


def test_a_key_of_the_ledgers_own_is_masked(ledger, home):
    (file,) = (home / "keys/private").iterdir()
    assert outline(file.read_text() + PROSE) == f"#\n{PROSE}"


@pytest.mark.parametrize("form", ["PKCS8", "TraditionalOpenSSL", "OpenSSH"])
@pytest.mark.parametrize("is_encrypted", [False, True])
def test_a_private_key_is_masked_and_the_prose_after_it_is_not(form, is_encrypted):
    lock = serialization.BestAvailableEncryption(b"word") if is_encrypted and form != "OpenSSH" else None
    key = ec.generate_private_key(ec.SECP256R1())
    encoding, layout = serialization.Encoding.PEM, getattr(serialization.PrivateFormat, form)
    pem = key.private_bytes(encoding, layout, lock or serialization.NoEncryption()).decode()
    head = pem.rpartition("\n-----END")[0]
    body = head.rpartition("\n\n")[2] if "DEK-Info" in head else head.partition("\n")[2]
    placeholders = set()
    for written in (str, json.dumps, lambda text: text.replace("\n", "\r\n  "), lambda text: text.replace("\n", " ")):
        assert outline(written(pem + PROSE)) == written(pem.replace(body, "#") + PROSE)
        placeholders.update(PLACEHOLDER.findall(answer(written(pem)).text))
    assert len(placeholders) == 1
    assert outline(f"{head}\n{PROSE}").endswith(f"\n{PROSE}")


@pytest.mark.parametrize(
    "text",
    [
        "Auth: oauth2-with-pkce",
        "Cost per token: 0.0000025000",
        "Fund ASIA-Pacific-Expansion, or ASIAPACIFICEXPANSION",
        '{"url":"http://db:5432","owner":"ana@example.com"}',
        "http://db:5432,ana@example.com",
        "postgres://user:password@db and postgres://app:${DB_PASSWORD}@db and postgres://app:$PASS@db",
        "A task-based, risk-adjusted-return-2026 plan. Bearer instruments are risky.",
        "Bearer XS1234567890, bearer token-based-authentication-v2, bearer OAuth2AuthorizationCode",
        "task-8f14e45fceea167a5a36dedd4bea2543 uses sk-learn-Pipeline-2026 and hf_hub_download_snapshot_v2",
        "Basic internationalisation and basic 48e6dea48e6dea48e6dea",
        "password = read_password_v2(path)",
        "secret: 8f14e45fceea167a5a36dedd4bea2543",
        "max_tokens: 100000000000000",
        "See https://example.com:8080/a/b@c and commit: 48e6dea48e6dea48e6dea",
        f"It begins with -----BEGIN PRIVATE KEY----- {PROSE} -----END PRIVATE KEY----- {PROSE}",
    ],
)
def test_prose_and_code_stay_as_they_are(text):
    assert (answer(text).text, answer(text).caveat) == (text, None)


def test_a_placeholder_tells_secrets_apart_and_nothing_else():
    first, second = f"ghp_{SECRET}", f"ghp_{SECRET}2"
    once = answer(f"{first} {second} bearer {first}", first)
    one, other, again = PLACEHOLDER.findall(once.text)
    assert one == again != other
    assert one not in answer(first, id="other").text + answer(first, key=b"other").text
    assert one in once.caveat and other in once.caveat
    assert answer(once.text).text == once.text


def test_only_the_calls_own_settings_give_credentials():
    schema = {"properties": {"login": {"default": {"auth": "oauth2-with-pkce"}}}}
    body = {
        "authorization": "Bearer experimental",
        "messages": [{"content": [{"type": "tool_use", "input": {"token": "0.0000025000"}}]}],
        "tools": [{"parameters": schema, "input_examples": [{"auth": "oauth2-with-pkce"}]}],
        "data_sources": [{"parameters": {"authentication": {"api_key": SECRET}}}],
    }
    assert list(credentials_in(body)) == [SECRET]


def test_an_import_masks_alike_each_time(tmp_path):
    file = tmp_path / "answers.csv"
    file.write_text(f"participant,text\nana,Use ghp_{SECRET}\nbo,Not ghp_{SECRET}\ncy,Use ghp_{SECRET}2\n")
    events = read_transcript(file).events
    ana, bo, cy = (PLACEHOLDER.findall(event["text"]) for event in events if event["event"] == "answer")
    assert ana == bo != cy and SECRET not in str(events)
    assert events == read_transcript(file).events
