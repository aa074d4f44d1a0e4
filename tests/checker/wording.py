"""Random text for generated runs, in the forms where two implementations could part."""

import html
import json
import uuid

_WORDS = [start + end for start in ("bal", "dor", "fen", "gil", "kus", "mar", "pet", "tov") for end in "aeiouy"]
_RARE = [
    "Straße",
    "café",
    "ΟΔΟΣ",
    "𠀀𠀁",
    "👍",
    "a<b",
    '"so"',
    "ﬁn",
    "x\\y",
    "İs",
    "42",
    "-7",
    "\n",
    "R&D",
    "“ah”",
    "\x85",
]
# The ledger of forge.py dates its entries to 1 March 2026.
TIMES = [
    "2026-03-01T09:30:00Z",
    "Sunday, March 1, 2026",
    "2 Mar 2026 10:00 CET",
    "03/01/2026",
    "9:30 am",
    "2026年3月1日",
]
_OTHER_TIMES = ["2026-03-05", "2026-02-30", "1772357400", "10:00 cet", "noon", "Sun Mar 1 09:30:00 2026"]
_OTHER_IDS = ["12345678", "approve", "call_approveapproveapprove", "ab12 cd34 ef56", "DEADBEEF", "a1b2c3d4e5f6g7h8i9"]
_PAGE = "A line of a long document 𠀀.\n" * 80


def sentence(chance, *lengths):
    words = chance.choices(_WORDS, k=chance.choice(lengths))
    if chance.random() < 0.3:
        words.insert(chance.randrange(len(words)), chance.choice(_RARE))
    return " ".join(words).capitalize() + "."


def output(chance):
    text = sentence(chance, 2, 6, 9, 13, 20, 20, 45)
    unspaced = "".join(chance.choices("先从简单的开始数据库队列消息够用", k=chance.choice([4, 13, 30])))
    forms = [
        f"<think>{sentence(chance, 9)}</think>{text}",
        json.dumps({"why": text, "sure": True}),
        unspaced,
        "yes",
        "?!",
    ]
    return chance.choice([text] * 12 + forms)


def serialised(chance, text):
    """As a framework may show a text back."""
    forms = [text] * 5 + [json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text), html.escape(text)]
    if text.startswith('{"') and text.endswith("}"):
        forms += [repr(dict(reversed(json.loads(text).items())))] * 5
    return chance.choice([*forms, text.rpartition("</think>")[2]])


def leaked(chance, name, text):
    words = text.split()
    forms = [text, text, text.upper(), " ".join(words[-13:]), f"{name}: {text}", f"## {name}\n{' '.join(words[:5])}"]
    return chance.choice([*forms, serialised(chance, text), f"{_PAGE}{text}\n{_PAGE}", sentence(chance, 5)])


def a_time(chance):
    return chance.choice(TIMES * 8 + _OTHER_TIMES)


def an_id(chance):
    random = uuid.UUID(int=chance.getrandbits(128))
    return chance.choice([str(random), random.hex, f"call_{random.hex[:20]}"] * 15 + _OTHER_IDS)
