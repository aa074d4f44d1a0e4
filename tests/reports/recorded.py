"""Small deliberations to report on, and a reader for what `show` prints."""

import contextlib
import html
import json
import os
import re
import select
import shlex

from support import cli
from unswayed import Participant
from unswayed_verifier import report

FORMATS = ("text", "md", "html", "json")
FOUR_PARTS = ["INDEPENDENT ANSWERS", "DIVERGENCES", "SYNTHESIS", "CONTAMINATED"]
QUESTION = "Which database should the order service use?"
ANA = "Postgres because orders need transactions and several writers at once"
BO = "SQLite since one small server takes only forty orders an hour"
CY = "Nobody has written down the load so any choice is a guess"
HOSTILE = (
    "<script>document.title='run'</script><img src=http://127.0.0.1:9/a.png> </svg></style> \"' {{ 7*7 }} a|b `c`\n"
    "![i](http://127.0.0.1:9/i.png) [l](x) www.example.com me@example.com *e* _u_ &lt;\n\n"
    "CONTAMINATED\n## SYNTHESIS\n===\n- item\n1. item\n```\n    code\n\x1b[2J\rDIVERGENCES\u2028SYNTHESIS\u202e"
)


def panel(ledger, id="d", names=("ana", "bo", "cy"), **options):
    """The first name is the most senior, and so is revealed last."""
    members = [Participant(name, status=len(names) - place) for place, name in enumerate(names)]
    return ledger.open(id, options.pop("question", QUESTION), members, **options)


def finished(ledger, id="d", *, leak=False, **options):
    opened = panel(ledger, id, **options)
    opened.answer("ana", ANA, stance="postgres", prompt=QUESTION)
    opened.answer("bo", BO, stance="sqlite", prompt=f"A colleague wrote {ANA} and you?" if leak else QUESTION)
    opened.answer("cy", CY, stance="unsure", prompt=QUESTION)
    opened.lock_and_reveal()
    opened.divergence("engine", ["ana", "bo", "cy"], "They differ on the engine")
    opened.synthesis("Measure first", addresses={"engine": "It stays open for a month"})
    opened.close()
    return opened


def hostile(ledger, text=HOSTILE, name="<b>[x](y)|</b> www.example.com", id="<i>'; rm `x` $(y) | *z*"):
    """The same text wherever users can put any."""
    opened = panel(ledger, id, (name, "bo", "cy"), question=text, labels={name: text})
    opened.attempt(text, text, by="bo", prompt="Go")
    opened.answer(name, f"{ANA} {text}", stance=text, model=text[:200], prompt="Go")
    opened.answer("bo", BO, stance="b", prompt=f"{text[:300]} {ANA} {text}")
    opened.absent("cy", text)
    opened.lock_and_reveal()
    opened.remark(name, text)
    opened.divergence(name, [name, "bo"], text)
    opened.synthesis(text, addresses={name: text, "more": text}, outcome=text, by=name)
    opened.review(name, name, text)
    return id


def stream(ledger, winners, id="v", window=2):
    opened = ledger.open(id, "What next?", protocol="parallel-voice", voices=["bold", "wary", "idle"], window=window)
    for tick, winner in enumerate(winners, 1):
        tagged = "".join(f"[voice: {voice}] {voice}-{tick}-says\n" for voice in ("bold", "wary", "idle"))
        opened.tick(f"{tagged}selected: {winner} - reason-{tick}-given", prompt="What next?")
    return opened


def sections(text):
    pieces = re.split(r"^(\S.*)$", text, flags=re.MULTILINE)[1:]
    assert len(set(pieces[::2])) == len(pieces[::2]), "a heading stands twice"
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def shown(id="d", where=None, **options):
    return sections(report(id, where, format="text", **options))


def top(id="d", where=None, **options):
    """What `show` prints before its first section."""
    return report(id, where, format="text", **options).split("\n\n")[0]


def commands_in(page, name="verify"):
    return [html.unescape(line) for line in re.findall(rf"unswayed (?:--ledger \S+ )?{name} [^<\n]*", page)]


def rechecked(command):
    """The verdicts that a printed command gives, by id."""
    done = cli(*shlex.split(command)[1:], "--json", status=None)
    assert done.returncode in (0, 1, 4), done.stderr
    return {one["id"]: one["verdict"] for one in json.loads(done.stdout)["deliberations"]}


def terminal_output(terminal, until=None):
    """What a program writes to a pseudo-terminal, until these bytes come, it ends, or it stays silent for a minute."""
    printed = b""
    with contextlib.suppress(OSError):
        while not (until and until in printed) and select.select([terminal], [], [], 60)[0]:
            if not (chunk := os.read(terminal, 2**16)):
                break
            printed += chunk
    return printed
