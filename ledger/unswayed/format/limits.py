"""The stated limits of the format. docs/events.md lists them."""

ENTRY_BYTES = 65_535  # what a C2SP entry bundle can hold
EVENT_BYTES = 16 * 2**20  # one line of events, and the content of one entry
DELIBERATION_BYTES = 2**30  # its entries and their whole content, with each repeat counted
ENDED_BYTES = DELIBERATION_BYTES + 2**27  # with the entries that end, review or erase a full one
NAME_CHARS = 200  # an id, a participant or a voice
PARTICIPANTS = 1_000
CHOICES = 100  # the stances that a panel is offered
BLANKS = 200  # in one message of a template
NESTING = 32  # of `details`
COUNT = 1_000_000  # a round, a window or `last_n`
INTEGER = 2**53 - 1  # the largest that RFC 8785 writes exactly
