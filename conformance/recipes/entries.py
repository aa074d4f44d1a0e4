"""Links, spelling, signatures and content (steps 3, 4 and 6), and statements of a later format."""

import json
from collections.abc import Callable, Iterator

from forge import Event, Json, Log, b64, key, sha256
from recipes import Recipe
from stories import CLOSE, LOCK, answer, erasure, honest, only, opening, panel, short, stream, tick

OTHER_HASH = b64(sha256(b"other"))


def _respelled(old: str, new: str) -> Json:
    return short(LOCK | {"spell": lambda text: text.replace(old, new)})


def _changed(change: Callable[[list[Json]], object]) -> Json:
    bundle = honest()
    change(bundle["entries"])
    return bundle


def _continuing(earlier: list[Event], head: Callable[[Log], str] = lambda log: log.hashes["earlier"][-1]) -> Json:
    events = [event | {"id": "earlier"} for event in earlier]
    return Log([*events, stream(continues="earlier", continues_head=head), tick(), CLOSE]).bundle()


def _links() -> Iterator[Recipe]:
    first = Log([opening()]).hashes["panel"][0]
    notice = {"kind": "notice", "after": 0, "seen": first, "content": {"text": "Begin."}}
    for name, reason, evidence in (
        ("entry-dropped", "An answer is left out.", _changed(lambda items: items.pop(2))),
        ("open-dropped", "The chain does not start at 0.", _changed(lambda items: items.pop(0))),
        ("entries-swapped", "Two entries change places.", _changed(lambda items: items.insert(2, items.pop(3)))),
        ("wrong-prev", "An entry names another as the one before.", short(LOCK | {"entry": {"prev": OTHER_HASH}})),
        ("prev-at-zero", "Number 0 has no `prev`.", only(opening(entry={"prev": OTHER_HASH}))),
        ("other-ledger", "It was opened for another ledger.", only(opening(ledger=OTHER_HASH))),
        ("no-open", "Number 0 is no `open`.", only(LOCK | {"ledger": None, "open": first, "seen": first, "after": 0})),
        ("previous-left-out", "The stream before is missing.", _continuing([stream(), tick()]) | {"previous": []}),
        ("previous-other-head", "The stream before lacks the head.", _continuing([stream()], lambda _: OTHER_HASH)),
        ("previous-no-stream", "It continues a panel.", _continuing([opening()])),
        ("previous-uncalled-for", "It continues nothing.", Log([stream(id="earlier"), stream()]).bundle()),
    ):
        yield Recipe(f"link-{name}", "damaged", f"Step 3. {reason}", evidence)
    continued = _continuing([stream(), tick(), CLOSE])
    yield Recipe("link-previous", "pass", "A stream continues another.", continued)

    for name, reason, evidence in (
        ("other-open", "It was signed for another `open`.", short(LOCK | {"open": OTHER_HASH})),
        ("wrong-seen", "Its author had seen another history.", short(LOCK | {"seen": OTHER_HASH})),
        ("seen-the-future", "`after` is not an earlier entry.", short(LOCK | {"after": 1})),
        ("replayed", "The log repeats a signed statement.", short(notice, notice)),
        ("forged", "Its author did not sign it.", short(answer(0, by="bo", author=key("ana")))),
        ("spaced", "Canonical JSON has no spaces.", _respelled('"number":', '"number": ')),
        ("unsorted", "Names are sorted.", _respelled('"index":1,"number":1', '"number":1,"index":1')),
        ("escaped", "A letter is not escaped.", _respelled('"lock"', '"l\\u006fck"')),
        ("repeated-name", "A name appears once.", _respelled('"kind":"lock"', '"kind":"close","kind":"lock"')),
        ("fraction", "An integer has no point.", _respelled('"number":1', '"number":1.0')),
        ("null", "A field that does not apply is absent.", _respelled('"author"', '"at":null,"author"')),
        ("empty-content", "An empty `content` is absent.", _respelled('"id"', '"content":{},"id"')),
        ("huge-integer", "An integer is below 2^53.", short(LOCK | {"at": 2**53})),
        ("wrong-type", "A seat is an integer.", short(answer(0) | {"seat": "0"})),
        ("round-zero", "Rounds count from 1.", short(answer(0, round=0))),
        ("field-missing", "An answer has a round.", short(answer(0, round=None))),
        ("content-field-missing", "An answer commits to a text.", short(answer(0, {"text": None}))),
        ("version-zero", "There is no version 0.", short(LOCK | {"v": 0})),
    ):
        yield Recipe(f"statement-{name}", "damaged", f"Step 4. {reason}", evidence)


def _content() -> Iterator[Recipe]:
    def opened(field: str, **change: str) -> Json:
        return _changed(lambda items: items[1]["content"][field].update(change))

    def added(**change: object) -> Json:
        return _changed(lambda items: items[1].update(change))

    salt = {"salt": OTHER_HASH, "value": "x"}
    of_text = erasure((1, "text"))
    for name, reason, evidence in (
        ("altered", "A text differs.", opened("text", value="A broker.")),
        ("other-salt", "A salt differs.", opened("text", salt=OTHER_HASH)),
        ("short-salt", "A salt has 32 bytes.", opened("text", salt="AAAA")),
        ("copied", "It is another entry's.", _changed(lambda items: items[1].update(content=items[2]["content"]))),
        ("uncommitted", "No commitment covers it.", _changed(lambda items: items[1]["content"].update(model=salt))),
        ("withheld-uncommitted", "It withholds a field that it does not have.", added(withheld=["constructor"])),
        ("missing", "A prompt is gone without a word.", honest(first=answer(0, omit=["prompt"]))),
        ("missing-after-reveal", "A revealed text is gone without a word.", honest(first=answer(0, omit=["text"]))),
        ("roster-withheld", "A roster is always present.", only(opening(withhold=["roster"]))),
        ("erased-list-withheld", "What was erased is always present.", short(erasure(withhold=["erased"]))),
        ("erased-other-field", "The erasure lists another field.", short(answer(0, omit=["prompt"]), of_text)),
        ("prompt-malformed", "A message has a role.", short(answer(0, {"prompt": [{"content": "Go."}]}))),
        (
            "prompt-hidden-field",
            "A message has no more.",
            short(answer(0, {"prompt": [{"role": "", "content": "", "x": ""}]})),
        ),
        ("prompt-half-surrogate", "JSON's text is Unicode.", short(answer(0, {"prompt": b'"\\ud800"'}))),
        ("confidence-above-one", "A confidence is from 0 to 1.", short(answer(0, {"confidence": 1.5}))),
        ("erased-fraction", "An entry's number is an integer.", short(erasure((0.0, "question")))),
    ):
        yield Recipe(f"content-{name}", "damaged", f"Step 6. {reason}", evidence)

    spelled = json.dumps([{"name": None, "content": "Décidez.", "role": "user"}], indent=2).encode()
    both = {"first": answer(0, {"prompt": spelled}), "second": answer(1, {"prompt": spelled})}
    yield Recipe("content-any-spelling", "pass", "Content's JSON need not be canonical.", honest(**both))
    gone = [CLOSE, erasure((1, "prompt"))]
    for name, reason, evidence in (
        ("withheld", "A prompt is declared withheld.", honest(first=answer(0, withhold=["prompt"]))),
        ("erased", "A prompt is erased.", honest(first=answer(0, omit=["prompt"]), close=gone)),
        ("erased-and-put-back", "Erased text is ignored where it is present.", honest(close=gone)),
        ("sealed", "An unrevealed answer may be missing.", short(answer(0, omit=["text", "stance"]))),
    ):
        yield Recipe(f"content-{name}", "unproven", reason, evidence)


def _later() -> Iterator[Recipe]:
    poll = {"kind": "poll", "v": 3}
    for name, reason, evidence in (
        ("version-4", "A statement is of version 4.", honest(lock=LOCK | {"v": 4})),
        ("kind", "A kind is unknown.", honest(lock=[{"kind": "poll", "v": 2}, LOCK])),
        ("field", "A field is unknown.", honest(first=answer(0, weight=2))),
        ("content", "A field of content is unknown.", honest(first=answer(0, {"mood": "calm"}))),
        ("word", "A protocol is unknown.", honest(open=opening(protocol="delphi"))),
        ("admission", "What may follow an unknown entry is unknown.", honest(lock=[poll, LOCK, LOCK])),
    ):
        yield Recipe(f"later-{name}", "unproven", reason, evidence)
    yield Recipe("later-version", "pass", "A statement is of version 3, which is known.", honest(lock=LOCK | {"v": 3}))
    altered = honest(lock=[poll | {"content": {"options": "A or B"}}, LOCK])
    altered["entries"][3]["content"]["options"]["value"] = "A"
    for name, reason, evidence in (
        ("forged", "An unknown entry is still signed.", short(poll | {"author": key("ana")})),
        ("altered", "Its content still matches.", altered),
        ("unlinked", "The entries after it still link up.", short(poll, LOCK | {"entry": {"prev": OTHER_HASH}})),
    ):
        yield Recipe(f"later-{name}", "damaged", reason, evidence)
    skipped = Log([poll | {"id": None}, *panel()]).bundle()
    yield Recipe("later-about-the-ledger", "pass", "An unknown statement without `id` is skipped.", skipped)


def recipes() -> Iterator[Recipe]:
    for some in (_links, _content, _later):
        yield from some()
