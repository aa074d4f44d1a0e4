"""Text that prompts repeat is stored once, and reading, erasing and restoring are none the worse for it."""

import contextlib
import json
import random
from pathlib import Path

import pytest

from panels import event, opening, record, stream, tick
from postgres_support import sql
from support import cli
from unswayed import IntegrityError, Ledger
from unswayed.drafting.erasure import ErasurePlan, PlannedField
from unswayed.drafting.events import to_event
from unswayed.format.content import SALT_BYTES, unpack
from unswayed.store import database, deltas, engines
from unswayed.store.reading import read
from unswayed.store.repeats import Source, pieces_of
from unswayed_verifier import verify


def words(seed, count=100):
    return random.Random(seed).randbytes(count * 3).hex(" ", 3)


def ask(to, prompt):
    return event("ask", to=to, prompt=prompt)


def history(turns, first=0):
    return "\n".join(f"turn {turn}: {words(turn)}" for turn in range(first, turns))


def messages(seat, turns):
    return [{"role": "assistant" if turn % 3 == seat else "user", "content": words(turn)} for turn in range(turns)]


NAMES = ["ana", "bo", "cy"]
GROWING = {
    "one string": lambda turn: history(turn),
    "a changing head and tail": lambda turn: f"Round {turn}, {NAMES[turn % 3]}.\n{history(turn)}\nNow you ({turn}).",
    "newest first": lambda turn: "\n".join(map(words, reversed(range(turn)))),
    "a window": lambda turn: history(turn, max(0, turn - 30)),
    "each seat's own roles": lambda turn: messages(turn % 3, turn),
    "side calls between": lambda turn: history(turn) if turn % 2 else words(turn, 100) * 4,
}


def record_all(ledger, events):
    assert ledger._log.append(list(map(to_event, events))).refusal is None


def kept(where):
    with read(where, live=True) as reader:
        return [row for (row,) in reader.database.execute("SELECT data FROM contents ORDER BY idx")]


def prompts(entries):
    found = (unpack(stored.packed).get("prompt") for stored in entries)
    return [opening and json.loads(opening[SALT_BYTES:]) for opening in found]


def stored_prompts(where):
    with read(where, live=True) as reader:
        return prompts(reader.chain("d"))[1:]


def erase_prompts(ledger, *numbers):
    fields = tuple(PlannedField(number, number, "ask", "prompt") for number in numbers)
    return ledger.erase(ErasurePlan("d", None, ledger._log.chain("d").head, fields, ()), "asked for")


def on_disk(where, request):
    if not database.is_postgres(where):
        return b"".join(file.read_bytes() for file in Path(where).iterdir())
    sql(where, "CHECKPOINT")
    ((oid,),) = sql(where, "SELECT oid FROM pg_database WHERE datname = current_database()")
    folder = request.getfixturevalue("cluster").data / "base" / str(oid)
    return b"".join(file.read_bytes() for file in folder.iterdir())


def test_pieces_join_to_the_opening_whatever_was_edited():
    chance = random.Random(0)
    for _ in range(300):
        alphabet = chance.choice([b"a", b"ab", bytes(range(256))])
        sources = [Source(number, bytes(chance.choices(alphabet, k=chance.randrange(32, 900)))) for number in range(3)]
        opening = chance.randbytes(SALT_BYTES)
        for _ in range(chance.randrange(6)):
            start = chance.randrange(400)
            opening += chance.choice(sources).opening[start : start + chance.randrange(700)]
            opening += chance.randbytes(chance.choice([0, 1, 200]))
        joined = b"".join(
            piece if isinstance(piece, bytes) else sources[piece.number].opening[piece.start :][: piece.length]
            for piece in pieces_of(opening, sources)
        )
        assert joined == opening


@pytest.mark.parametrize("shape", GROWING)
def test_a_growing_prompt_is_stored_once_and_read_whole(home, shape):
    sent = [GROWING[shape](turn) for turn in range(90)]
    with Ledger.init() as ledger:
        record_all(ledger, [opening("observed"), *(ask(NAMES[turn % 3], one) for turn, one in enumerate(sent))])
    assert sum(map(len, kept(home / "ledger"))) < 4.5 * len(history(90))
    assert stored_prompts(home / "ledger") == sent


def test_any_part_can_be_read_alone_and_the_size_counts_each_repeat(where, ledger):
    sent = [history(turn) for turn in range(30)]
    record_all(ledger, [opening("observed"), *(ask("ana", one) for one in sent)])
    with read(where, live=True) as reader:
        whole = reader.chain("d")
        assert list(reader.scan("d")) == whole
        assert [reader.chain("d", number, number + 2) for number in range(31)] == [whole[n : n + 2] for n in range(31)]
        assert reader.contents(20, 25) == [(stored.entry, stored.packed) for stored in whole[20:25]]
        assert reader.size("d") == sum(len(stored.data) + len(stored.packed) for stored in whole)
        assert [stored.packed for stored in reader.skeleton("d")] == [whole[0].packed, *[None] * 30]


def test_writers_that_take_turns_or_start_anew_store_no_second_copy(where, ledger):
    ledger.record(opening("observed"))
    with Ledger(where) as other:
        for turn in range(10, 30):
            (ledger, other)[turn % 2].record(ask("ana", history(turn)))
    with Ledger(where) as third:
        third.record(ask("ana", history(30)))
    assert sum(map(len, kept(where))) < 2.5 * len(history(30))
    assert stored_prompts(where) == [history(turn) for turn in range(10, 31)]


def test_an_append_reads_no_earlier_content(where, ledger, monkeypatch):
    record(ledger, [opening("observed"), ask("ana", history(10))])
    store, asked = ledger._log.writer.reader.database, []
    execute = store.execute
    monkeypatch.setattr(store, "execute", lambda sql, *values: asked.append(sql) or execute(sql, *values))
    record(ledger, [ask("ana", history(turn)) for turn in range(11, 15)])
    assert asked
    assert not [sql for sql in asked if "contents" in sql]


def test_following_a_deliberation_reads_no_entry_twice(where, ledger, monkeypatch):
    record(ledger, [opening("observed"), *(ask("ana", history(turn)) for turn in range(10, 20))])
    ledger._log.records("d")
    store, rows = ledger._log.writer.reader.database, []
    execute = store.execute

    def counted(sql, *values):
        found = execute(sql, *values)
        rows.extend(found if "contents" in sql else ())
        return found

    monkeypatch.setattr(store, "execute", counted)
    for turn in range(20, 25):
        entry = ledger.record(ask("ana", history(turn)))
        assert [one.content.prompt for one in ledger._log.records("d", entry)] == [history(turn)]
    assert len(rows) == 5


def test_erasing_a_source_leaves_no_byte_of_its_own_and_damages_no_copy(where, ledger, request):
    shared, secret = history(8), words("secret", 400)
    sent = [f"{shared}\n{secret}", f"{shared}\n{secret}\nmore", f"{shared}\nthird", f"{shared}\nthird\nfourth"]
    record(ledger, [opening("observed"), *(ask("ana", one) for one in sent)])
    assert sum(map(deltas.is_delta, kept(where))) == 3
    erase_prompts(ledger, 1)
    assert stored_prompts(where) == [None, *sent[1:], None]
    assert secret[:40].encode() in b"".join(kept(where))
    erase_prompts(ledger, 2)
    assert stored_prompts(where) == [None, None, *sent[2:], None, None]
    files = on_disk(where, request)
    assert not any(secret[start : start + 20].encode() in files for start in range(0, 2700, 100))
    assert sum(map(deltas.is_delta, kept(where))) == 1
    assert verify(where).size == 7


def test_no_writer_copies_from_what_was_erased_meanwhile(where, ledger):
    record(ledger, [opening("observed"), ask("ana", history(8))])
    with Ledger(where) as other:
        other.record(ask("bo", history(9)))
        erase_prompts(ledger, 1, 2)
        other.record(ask("bo", history(10)))
    ledger.record(ask("ana", history(11)))
    assert stored_prompts(where) == [None, None, None, history(10), history(11)]
    assert verify(where).size == 6


def test_no_writer_copies_from_what_was_rolled_back(where, ledger):
    ledger.record(opening("observed"))
    with pytest.raises(ZeroDivisionError), ledger._log.writer.transaction():
        ledger._log._add(to_event(ask("ana", history(8))))
        ledger._log.writer.stored("d")
        raise ZeroDivisionError
    record(ledger, [event("notice", text="Go on."), ask("ana", history(9))])
    assert stored_prompts(where) == [None, history(9)]


def test_a_restored_ledger_stores_repeats_once_too(where, home):
    sent = [history(turn) for turn in range(20)]
    with Ledger.init(home / "first") as first:
        record_all(first, [opening("observed"), *(ask("ana", one) for one in sent)])
    cli("--ledger", home / "first", "export", "backup", "--with-sealed")
    cli("--ledger", where, "restore", "backup")
    assert kept(where) == kept(home / "first")


def test_the_end_of_a_stream_is_read_without_its_start(home):
    with Ledger.init() as ledger:
        record_all(ledger, [stream(), *(tick({"scout": "x"}, "scout", f"{history(4)} {n}") for n in range(300))])
    with contextlib.closing(engines.connect(home / "ledger", "write")) as store:
        store.execute("DELETE FROM contents WHERE idx < 256")
    with read(home / "ledger") as reader:
        assert prompts(reader.chain("d", 300)) == [f"{history(4)} 299"]
    assert sum(map(deltas.is_delta, kept(home / "ledger"))) == 44


def forged(*pieces, size=10**6):
    return deltas.encode({"prompt": [bytes(SALT_BYTES), *pieces]}, size)


@pytest.mark.parametrize(
    ("index", "row"),
    [
        (1, None),
        (2, b"\xc1"),
        (2, b"\xc1\0\0\1\0garbage"),
        (2, forged(deltas.Copy(2, 0, 99))),
        (2, forged(deltas.Copy(3, 0, 99))),
        (2, forged(deltas.Copy(1, 10**9, 99))),
        (2, forged(*[deltas.Copy(1, 0, 2**40)] * 9)),
        (2, forged(deltas.Copy(1, 32, 5000), size=40)),
    ],
    ids=["source gone", "empty", "garbage", "itself", "a later one", "out of range", "vast", "understated"],
)
def test_a_doctored_delta_is_damage_at_its_entry(home, index, row):
    with Ledger.init() as ledger:
        record_all(ledger, [opening("observed"), *(ask("ana", history(turn)) for turn in (8, 9, 10))])
    with contextlib.closing(engines.connect(home / "ledger", "write")) as store:
        store.execute("DELETE FROM contents WHERE idx = ?", (index,))
        store.execute_many("INSERT INTO contents VALUES (?, ?)", [(index, row)] if row else [])
    with pytest.raises(IntegrityError) as raised:
        verify()
    assert raised.value.entry == index
