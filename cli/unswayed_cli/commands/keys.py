import shlex
import sys

import click

from unswayed import InputError, Ledger
from unswayed.format import limits
from unswayed.recording.keyring import Keyring
from unswayed_cli.options import format_option
from unswayed_cli.terminal import remark, say


@click.group("keys")
def command() -> None:
    """Generate, list, print and rotate keys.

    Private keys are in $UNSWAYED_KEYS, else in your config folder. No command prints one.
    """


@command.command("generate")
@click.argument("name")
def generate(name: str) -> None:
    """Make a key for a participant, and print its public half.

    Recording makes one on first use too. Do it beforehand to list the key in `open`, or to hand it to a reviewer.
    """
    keyring = Keyring()
    if not name.strip().encode() or len(name) > limits.NAME_CHARS:  # bytes that are no text fail before a key is made
        raise InputError(
            f"a name is not blank, and has at most {limits.NAME_CHARS} characters. Give the one in `open`."
        )
    if keyring.key_of(name) is not None:
        quoted = shlex.quote(name)
        raise InputError(
            f"{name!r} has a key. See `unswayed keys public {quoted}` and `unswayed keys rotate {quoted}`."
        )
    say(keyring.named(name).key)


@command.command("list")
@format_option
def listing(form: str) -> None:
    """List the keys in the key folder, by their public halves."""
    from unswayed_verifier.tables.formats import FORMATS, as_table

    columns, batches = ["use", "name", "key"], [Keyring().listing()]
    sys.stdout.writelines(
        as_table(columns, batches, widest=400) if form == "table" else FORMATS[form](columns, batches)
    )


@command.command("public")
@click.argument("name", required=False)
@click.pass_obj
def public(where: str, name: str | None) -> None:
    """Print a participant's public key, or without NAME the ledger's verifier key."""
    if name is None:
        with Ledger(where) as ledger:
            say(ledger.verifier_key)
    elif key := Keyring().key_of(name):
        say(key)
    else:
        raise InputError(f"there is no key for {name!r}. Make one with `unswayed keys generate NAME`.")


@command.command("rotate")
@click.argument("name", required=False)
@click.pass_obj
def rotate(where: str, name: str | None) -> None:
    """Replace a participant's key, or without NAME the ledger's, under a signed record.

    It prints the new public half. Old entries still verify.
    """
    with Ledger(where) as ledger:
        say(ledger.rotate_key(name))
    if name is None:
        remark("Give the new key to your readers, and to your witnesses' operators.")
