import random

import pytest
from unswayed_verifier.rules.text.search import Search


@pytest.mark.parametrize("others", [0, 1000])
@pytest.mark.parametrize("letters", ["ab", "abcdefgh", "漢字かなa\U00020061"])
def test_no_copy_is_missed_or_invented_at_any_length_or_offset(letters, others):
    chance, copies = random.Random(letters), 0
    absent = {f"absent from every text {n}" for n in range(others)}
    for _ in range(150):
        text = "".join(chance.choices(letters, k=chance.randrange(1, 90)))
        cuts = [(chance.randrange(len(text)), chance.randrange(1, 45)) for _ in range(8)]
        strings = {text[start : start + length] for start, length in cuts}
        strings |= {text[-chance.randrange(15, 25) :] + "a", text[:21], text[-21:], text[-20:]}
        expected = sorted((at, at + len(s)) for s in strings for at in range(len(text)) if text.startswith(s, at))
        assert Search(strings | absent).find(text) == expected
        copies += sum(stop - start > 20 for start, stop in expected)
    assert copies > 400
