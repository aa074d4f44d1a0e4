"""The option that `analyze` and `query` share."""

import click

stance_option = click.option(
    "--stance",
    metavar="HOW",
    help="Read a stance from answers that have none: letter, number (the last), json:KEY or regex:PATTERN.",
)
