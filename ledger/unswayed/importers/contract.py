"""What the reader of a format must provide. Each is a module, which mypy holds to this where `FORMATS` lists it."""

from collections.abc import Iterable
from typing import Protocol

from unswayed.drafting.events import Event
from unswayed.importers.calls.call import CallLog
from unswayed.importers.observed import Observed
from unswayed.importers.source import Source


class Importer(Protocol):
    """Both functions are pure: all that they know of the file, and of what the user said about it, is in `source`."""

    def recognises(self, source: Source) -> bool:
        """Whether the file is in this format, by marks that no other has. A damaged one is for `read` to refuse."""

    def read(self, source: Source) -> Iterable[CallLog | Observed | Event]:
        """The file's runs, each as its calls or as its rows of answers. Only our own format gives events.

        - A run's `part` only tells it from the file's others. The caller makes the ids, and adds the moderators.
        - Each `locator` is a place in the file.
        - Names and order are the file's. Where it has none, the caller asks the user.
        - Nothing is invented: what the file lacks, cuts short or holds in an unknown shape is a `prompt_gap`.
        - Only prompts, outputs, names, models, times and the truth are read, since settings may hold API keys.

        Raises InputError, with the place and a next step. The caller adds the file's name.
        """
