"""Read what other tools ran as events, to check them or to keep them in a ledger. See docs/importing.md."""

from unswayed.importers.files import Unread, import_transcript, read_transcript, read_transcripts
from unswayed.importers.transcript import Transcript

__all__ = ["Transcript", "Unread", "import_transcript", "read_transcript", "read_transcripts"]
