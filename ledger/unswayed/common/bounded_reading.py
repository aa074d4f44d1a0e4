"""Reading a user's file whole, up to a limit."""

from pathlib import Path

from unswayed.format.errors import InputError


def read_at_most(file: Path, most: int, *, name: str, if_unreadable: str, if_too_large: str) -> bytes:
    """An error calls the file `name`, and ends with the next step that is given for it."""
    try:
        with file.open("rb") as stream:
            data = stream.read(most + 1)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. {if_unreadable}") from None
    if len(data) > most:
        raise InputError(f"{name} is over the limit of {most >> 20} MiB. {if_too_large}")
    return data
