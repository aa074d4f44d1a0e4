"""The command group: finds the commands, and turns errors into messages and exit statuses."""

import gc
import importlib
import io
import logging
import os
import pkgutil
import sys

import click

from unswayed import InputError, IntegrityError, UnswayedError
from unswayed.store.database import locate
from unswayed_cli import commands
from unswayed_cli.terminal import BAD_INPUT, DAMAGED, remark


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def invoke(self, ctx: click.Context) -> object:
        # Left to click, several of these would exit with 1, which means that a gate failed.
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except click.NoSuchOption as error:
            if error.option_name == "--ledger":
                raise click.UsageError("--ledger goes before the command: unswayed --ledger WHERE COMMAND") from None
            raise
        except UnswayedError as error:
            remark(f"error: {error}")
            sys.exit(DAMAGED if isinstance(error, IntegrityError) else BAD_INPUT)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            remark(f"error: {place}{error.strerror or error}. Check the path, the permissions and the free space.")
            sys.exit(BAD_INPUT)
        except UnicodeEncodeError:
            remark("error: an argument is not valid text. Pass it as UTF-8.")
            sys.exit(BAD_INPUT)
        except (KeyboardInterrupt, click.Abort):
            remark("\nStopped. What was acknowledged is kept.")
            sys.exit(130)


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        remark(f"warning: {record.getMessage()}")


@click.group(cls=_Commands, name="unswayed", context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--ledger",
    metavar="WHERE",
    help="A ledger's folder or URL; to read, also a bundle or an export. Default: $UNSWAYED_LEDGER, else ./.unswayed",
)
@click.version_option(package_name="unswayed")
@click.pass_context
def main(ctx: click.Context, ledger: str | None) -> None:
    """Record deliberations among models and people, and verify which answers were independent.

    \b
    Exit status: 0 nothing failed, 1 a gate failed, 2 wrong use or bad input,
    3 the evidence is damaged or altered, 4 something is unproven.
    """
    ctx.obj = locate(ledger)
    gc.set_threshold(50_000)  # records and rows form no cycles, so looking for some every 700 objects is lost time
    if sys.stdout is None or sys.stdin is None:
        raise InputError("standard input or output is closed. Redirect it to /dev/null instead.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.getLogger("unswayed").handlers = [_Remarks(logging.WARNING)]
