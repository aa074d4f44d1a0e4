"""What was decided, about whom, and whether a review signed it off, in words."""

from collections.abc import Iterator

from unswayed_verifier.reports.document import Note
from unswayed_verifier.reports.wording import short
from unswayed_verifier.tables.schema import DeliberationRow, ReviewRow


def decided(row: DeliberationRow) -> Iterator[str]:
    if row.subject is not None:
        yield f"subject: {short(row.subject)}"
    elif row.subject_missing:
        yield "its subject is erased or withheld"
    if row.outcome is not None:
        yield f"outcome: {short(row.outcome)}"


def as_comment(review: ReviewRow) -> list[Note]:
    return [] if review.counts else [Note(f"This is a comment and no sign-off, since {review.why_not}.")]
