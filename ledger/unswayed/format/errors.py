"""One base error, and a subclass for each thing that a caller would handle differently."""


class UnswayedError(Exception):
    """The base of every error that Unswayed raises on purpose. Its text names the place and a next step."""


class InputError(UnswayedError):
    """Wrong use or bad input. Nothing of what was refused is stored."""


class UnavailableError(UnswayedError):
    """A ledger, key, disk or service could not be used. The same call may work later."""


class IntegrityError(UnswayedError):
    """The evidence is damaged or altered. `entry` is the index of the entry at fault, where there is one."""

    entry: int | None

    def __init__(self, message: str, entry: int | None = None) -> None:
        super().__init__(message)
        self.entry = entry


class UnknownError(ValueError):
    """Well-formed bytes that hold a kind, a field or a version which this release does not know."""


def damaged(entry: int, cause: str) -> IntegrityError:
    return IntegrityError(f"entry {entry}: {cause}. Compare this evidence with a backup or another copy.", entry)


def too_new(what: str, version: object) -> InputError:
    return InputError(f"{what} is in format {version}, which is newer than this release. Upgrade Unswayed to read it.")


def missing_extra(extra: str) -> InputError:
    return InputError(f'this needs the {extra} extra. Add it with: pip install "unswayed[{extra}]"')
