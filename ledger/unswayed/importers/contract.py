"""What the reader of a format must provide. Each is a module, which mypy holds to this where `FORMATS` lists it."""

from collections.abc import Iterable
from typing import Protocol

from unswayed.drafting.events import Event
from unswayed.importers.observed import Observed
from unswayed.importers.source import Source


class Importer(Protocol):
    """Both functions are pure: all that they know of the file, and of what the user said about it, is in `source`."""

    def recognises(self, source: Source) -> bool:
        """Whether the file is in this format, by marks that no other has. A damaged one is for `read` to refuse."""

    def read(self, source: Source) -> Iterable[Observed | Event]:
        """The file's runs, each from its `open` to its `close`, in an order that the file supports.

        - An id only tells the file's runs apart. The caller adds the format, the file's hash and the moderators.
        - Each event's `locator` is its place in the file.
        - Nothing is invented: what the file lacks, cuts short or holds in an unknown shape is a `prompt_gap`.
        - Only prompts, outputs, names, models, times and the truth are read, since settings may hold API keys.
        - What the importer notes for itself goes in `run`. `details` is the user's.

        Raises InputError, with the place and a next step. The caller adds the file's name.
        """
