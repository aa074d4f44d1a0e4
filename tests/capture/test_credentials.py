import pytest

from unswayed.capture.credentials import masked

SECRET = "Zx81kQ0pLm42vB7nTy55"


@pytest.mark.parametrize(
    "text",
    [
        f"my key is sk-proj-{SECRET}.",
        f"ghp_{SECRET}",
        f"curl -H 'Authorization: Bearer {SECRET}'",
        f"authorization: Basic {SECRET}==",
        f'{{"apiKey": "{SECRET}"}}',
        f'"{{\\"access_token\\":\\"{SECRET}\\"}}"',
        f"AWS_SECRET_ACCESS_KEY = '{SECRET}'",
        f"postgres://app:{SECRET}@db/orders",
        f"https://example.com/mcp?key={SECRET}&x=1",
        f"https://example.com/mcp?user=abcdefghijkl1&token={SECRET}",
        f"-----BEGIN PRIVATE KEY-----\n{SECRET * 3}\n-----END PRIVATE KEY-----",
    ],
)
def test_what_has_the_shape_of_a_credential_is_masked(text):
    assert SECRET not in masked(text)
    assert masked(masked(text)) == masked(text)


@pytest.mark.parametrize(
    "text",
    [
        "A task-based, risk-adjusted-return-2026 plan. Bearer instruments are risky.",
        "password = read_password_v2(path)",
        "max_tokens: 100000000000000",
        "The secret: internationalisation.",
        "See https://example.com:8080/a/b@c and commit: 48e6dea48e6dea48e6dea",
    ],
)
def test_prose_and_code_stay_as_they_are(text):
    assert masked(text) == text
