"""Finding what is surely an issued secret, by its own form.

Whatever is found here is cut from the evidence. So the word beside a value never counts: `token: 0.0000025` is a price,
and `auth: oauth2-with-pkce` an answer.
"""

import base64
import re
from collections.abc import Iterator
from typing import NamedTuple


class Secret(NamedTuple):
    start: int
    end: int
    value: str  # the same however the text wraps or escapes it


def issued_secrets(text: str) -> Iterator[Secret]:
    """In no order. Two may overlap."""
    yield from _prefixed_keys(text)
    yield from _fixed_forms(text)
    yield from _http_credentials(text)
    yield from _url_passwords(text)
    yield from _private_keys(text)


def _found(match: re.Match[str], group: int = 0) -> Secret:
    return Secret(match.start(group), match.end(group), match[group])


# Telling words from random text

_LONGEST_WORD = 20
_RUN = re.compile(r"[A-Za-z0-9]{12,}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")  # OAuth2Flow is O, Auth, 2 and Flow
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}")


def looks_random(text: str) -> bool:
    return bool(_UUID.search(text)) or any(map(_is_random_run, _RUN.findall(text)))


def _is_random_run(run: str) -> bool:
    if run.isdecimal():
        return False
    pieces = _PIECE.findall(run)
    changes_often = len(run) < 4 * len(pieces)
    digits = sum(map(str.isdecimal, run))
    is_long_in_one_case = len(run) >= 24 and (run.islower() or run.isupper())
    return changes_often or digits >= 6 or is_long_in_one_case or max(map(len, pieces)) > _LONGEST_WORD


def is_a_word(text: str) -> bool:
    """Such as `experimental` or `password`, which people type where no key is needed."""
    if len(text) > 16 or not text.isalpha() or len(_PIECE.findall(text)) > 1:
        return False
    letters = text.lower()
    vowels = sum(letter in "aeiouy" for letter in letters)
    return 4 * vowels >= len(letters) and not _UNSPEAKABLE.search(letters)


# Keys that begin with their issuer's mark

_MARKS = (
    "sk-proj-", "sk-svcacct-", "sk-admin-", "sk-ant-", "sk-or-v1-", "sk_live_", "sk_test_", "rk_live_", "rk_test_",
    "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "xoxa-", "xoxb-", "xoxp-", "xoxr-",
    "xoxs-", "xapp-", "gsk_", "pplx-", "nvapi-", "tvly-", "lsv2_pt_", "lsv2_sk_", "pcsk_", "GOCSPX-", "pypi-AgE",
    "dop_v1_", "dckr_pat_", "shpat_", "lin_api_", "AGE-SECRET-KEY-1",
)  # fmt: skip
# These count only at the start of a word, since "task-" and "risk-" end in one.
_SHORT_MARKS = ("sk-", "csk-", "hf_", "xai-", "r8_", "npm_", "ntn_", "sbp_", "hvs.")
_KEYS = {mark: re.compile(rf"{re.escape(mark)}([\w-]{{15,}}\w)", re.ASCII) for mark in (*_MARKS, *_SHORT_MARKS)}
_LONG_RUN = re.compile(r"[A-Za-z0-9]{32}")
# What ends in a letter or a digit, and is yet no part of the next word.
_ESCAPE = re.compile(
    r"""(
        \\[bfnrtv] | \\x[0-9a-f]{2} | \\u[0-9a-f]{4} | \\[0-7]{3}  # in JSON or in code
      | %[0-9a-f]{2}                                               # in a URL
      | \[[0-9;]*[mk]                                              # a terminal's colour code
    )\Z""",
    re.IGNORECASE | re.VERBOSE,
)


def _prefixed_keys(text: str) -> Iterator[Secret]:
    for mark, key in _KEYS.items():
        if mark not in text:
            continue
        for match in key.finditer(text):
            if mark in _SHORT_MARKS and not _starts_a_word(match):
                continue
            if looks_random(match[1]) or _LONG_RUN.search(match[1]):
                yield _found(match)


def _starts_a_word(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 30, 0) : match.start()]
    last = before[-1:]
    return not (last.isascii() and last.isalnum()) or bool(_ESCAPE.search(before))


# Tokens whose whole form is fixed

_FORMS = tuple(
    re.compile(form, re.ASCII)
    for form in (
        r"AIza[\w-]{35,}",  # Google's API key
        r"ya29\.(?:[a-z]\.)?[\w-]{20,}",  # Google's access token
        r"AKIA[A-Z0-9]{16}\b",  # AWS's key id
        r"ASIA(?=[A-Z]{0,15}[2-7])[A-Z2-7]{16}\b",  # AWS's temporary key id, but not ASIAPACIFICEXPANSION
        r"glpat-[\w-]{20,}",  # GitLab's token
        r"SG\.[\w-]{22}\.[\w-]{43}",  # SendGrid's key
        r"dapi[0-9a-f]{32}\b",  # Databricks's token
        r"ATATT3[\w=-]{100,}",  # Atlassian's token
        r"(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{100,}=*",  # Bedrock's API key
        r"hooks\.slack\.com/services/T\w+/B\w+/\w{24}",  # Slack's webhook
        r"PRIVATE\+KEY\+[^\s+]{1,200}\+[0-9a-f]{8}\+[A-Za-z0-9+/]{44}",  # a file of our own key folder
        r"eyJ[\w-]{10,200}+\.[\w-]{3,}+\.[\w-]{16,}",  # a signed JSON web token
        r"eyJ(?:hbGci|0eXAi|raWQi)[\w-]{8,}(?:\.{1,2}[\w-]{3,}){0,4}",  # one that is long, encrypted or cut short
    )
)


def _fixed_forms(text: str) -> Iterator[Secret]:
    for form in _FORMS:
        yield from map(_found, filter(_starts_a_word, form.finditer(text)))


# HTTP's own syntax for credentials (RFC 6750 and RFC 7617)

_BEARER = re.compile(r"(?:earer|EARER)(?<=[Bb].{5})(?:[ \t]+|%20)([\w.~+/-]{15,}[\w+/-]=*)", re.ASCII)
_BASIC = re.compile(r"(?:asic|ASIC)(?<=[Bb].{4}) +([A-Za-z0-9+/]{12,}={0,2})")
_USER_AND_PASSWORD = re.compile(rb"[!-9;-~]*:[ -~]*")


def _http_credentials(text: str) -> Iterator[Secret]:
    for match in _BEARER.finditer(text):
        if looks_random(match[1]):
            yield _found(match, 1)
    for match in _BASIC.finditer(text):
        if _encodes_a_password(match[1]):
            yield _found(match, 1)


def _encodes_a_password(token: str) -> bool:
    try:
        return bool(_USER_AND_PASSWORD.fullmatch(base64.b64decode(token + "==")))
    except ValueError:
        return False


# The password in scheme://user:password@host (RFC 3986, section 3.2.1), which people often leave unescaped

_URL_PASSWORD = re.compile(r"://[\w.~%+-]{0,200}:([\w.~%!$&*+,;=:#?^()-]{1,200}(?:@[\w!$%*^+#-]{1,200})?)@", re.ASCII)
_PORT_AND_MORE = re.compile(r"[0-9]{1,5}[&,;:#?)]")  # as in http://db:5432,ana@example.com
_TEMPLATE = re.compile(r"\$[A-Z_]+|\$\(\w+\)|%s|%\(\w+\)s|%\w+%|\*+|\.+|[xX]+|[A-Z]+(_[A-Z]+)+")


def _url_passwords(text: str) -> Iterator[Secret]:
    for match in _URL_PASSWORD.finditer(text):
        password = match[1]
        if not (_PORT_AND_MORE.match(password) or _TEMPLATE.fullmatch(password) or is_a_word(password)):
            yield _found(match, 1)


# The body of a private key (RFC 7468 and RFC 4880). Only lines of base64 are taken, never the prose after them.

_BREAK = r"""(?:\\{1,8}[nrt"]|[\s>#"',])"""  # between lines that may be escaped, quoted or commented out
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)"
_HEADER = r"(?:Proc-Type|DEK-Info): ?[\w,-]+|(?:Version|Comment|Charset): [^\n\\]{0,200}"
_PRIVATE_KEY = re.compile(
    rf"""
    BEGIN[ ][A-Z0-9 ]{{0,30}}PRIVATE[ ]KEY(?:[ ]BLOCK)?-----
    (?:{_BREAK}*+(?-x:{_HEADER}))*+ {_BREAK}*+
    (
      {_BASE64}{{20,}}+ (?:{_BREAK}++{_BASE64}{{20,}}+)*+
      (?: (?:{_BREAK}++{_BASE64}++){{1,2}} (?={_BREAK}*+-----END)  # a short last line, and a checksum
        | {_BREAK}++{_BASE64}++(?<==)                             # a padded last line, where the end is cut off
      )?
    )
    """,
    re.VERBOSE,
)
_WRAPPING = re.compile(rf"{_BREAK}|\\")


def _private_keys(text: str) -> Iterator[Secret]:
    for match in _PRIVATE_KEY.finditer(text):
        yield Secret(match.start(1), match.end(1), _WRAPPING.sub("", match[1]))
