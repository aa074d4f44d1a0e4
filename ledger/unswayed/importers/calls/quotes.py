"""Which earlier replies a prompt quotes. It serves to tell who is who; the verifier alone judges who saw what."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from unswayed.importers.calls.call import Call

PHRASE = 4  # words
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")

Phrase = tuple[str, ...]


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def phrases_in(*texts: str) -> set[Phrase]:
    """Each run of four words, or all the words of a shorter text."""
    phrases: set[Phrase] = set()
    for words in filter(None, map(words_in, texts)):
        phrases.update(tuple(words[start : start + PHRASE]) for start in range(max(len(words) - PHRASE, 0) + 1))
    return phrases


def spaced(*texts: str) -> str:
    """The words alone, each between spaces of its own, so that `in` and `count` match whole words."""
    return "".join(f" {word} " for text in texts for word in words_in(text))


def adds(wording: re.Pattern[str], call: Call, earlier: Call, quoted: Iterable[Call]) -> bool:
    """Whether a prompt has more of such wording than an earlier prompt and the replies that it quotes."""

    def found_in(texts: Iterable[str]) -> Counter[str]:
        return Counter(found for text in texts for found in wording.findall(" ".join(words_in(text))))

    known = [*earlier.texts(), *(text for reply in quoted for text in reply.said)]
    return bool(found_in(call.texts()) - found_in(known))


class Quotes:
    """A phrase is a reply's if no prompt had it before. Calls come in the order of their starts.

    Each distinct message is read once, and only when a call that started with it or later is asked about.
    """

    def __init__(self, calls: list[Call]) -> None:
        self._unread = calls[::-1]
        self._unheard = sorted((call for call in calls if call.end is not None), key=lambda call: -(call.end or 0))
        self._sent: set[Phrase] = set()
        self._authors: dict[Phrase, list[Call]] = defaultdict(list)
        self._by_message: dict[str, Counter[Call]] = {}
        # By their words, the answers that have no phrase of their own: short ones, and the question's choices.
        self._plain: dict[str, list[Call]] = defaultdict(list)

    def of(self, call: Call, *roles: str) -> Counter[Call]:
        """How many phrases of each reply its messages hold: all of them, or those in these roles."""
        while self._unread and self._unread[-1].start <= call.start:
            self._read(self._unread.pop())
        found: Counter[Call] = Counter()
        for text in call.texts(*roles):
            found.update(self._by_message[text])
        return found

    def since(self, first: Call, call: Call) -> list[Call]:
        """The replies that a call quotes, and the first one under its name did not."""
        found = set(self.of(call)) - set(self.of(first))
        text, first_text = spaced(*call.texts()), spaced(*first.texts())
        for words, replies in self._plain.items():
            if text.count(words) > first_text.count(words):
                found.update(reply for reply in replies if reply.precedes(call))
        own = [reply for reply in found if reply.by == call.by]
        own_texts = [said for reply in own for said in reply.said]
        explained = first_text + spaced(*own_texts)
        unexplained = phrases_in(*call.texts()) - phrases_in(*first.texts(), *own_texts)

        def is_more_than_an_echo(other: Call) -> bool:
            """Blind answers may agree word for word, so the name's own may be all that is there."""
            marks = filter(None, (spaced(*other.said), spaced(other.by)))
            occurs_again = any(text.count(mark) > explained.count(mark) for mark in marks)
            return occurs_again or not unexplained.isdisjoint(phrases_in(*other.said))

        return [*own, *(reply for reply in found if reply.by != call.by and is_more_than_an_echo(reply))]

    def _read(self, call: Call) -> None:
        while self._unheard and self._unheard[-1].precedes(call):
            self._hear(self._unheard.pop())
        for text in call.texts():
            if text not in self._by_message:
                phrases = phrases_in(text)
                self._by_message[text] = Counter(reply for one in phrases for reply in self._authors.get(one, ()))
                self._sent |= phrases

    def _hear(self, reply: Call) -> None:
        phrases = phrases_in(*reply.said) - self._sent
        for phrase in phrases:
            self._authors[phrase].append(reply)
        if all(len(phrase) < PHRASE for phrase in phrases) and (words := spaced(reply.choice.text)):
            self._plain[words].append(reply)
