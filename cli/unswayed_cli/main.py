"""The command group: finds the commands, and turns errors into messages and exit statuses."""

import atexit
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
from unswayed_cli.numpy_memory import guard_numpy
from unswayed_cli.terminal import BAD_INPUT, DAMAGED, remark, unexpected

_GROUPS = {
    "Try it": ("demo", "check"),
    "Record": ("init", "record", "import", "proxy", "collect", "close", "run", "review", "hindsight", "retirement"),
    "Host a panel": ("serve", "invite", "join"),
    "Verify and prove": ("verify", "approve", "policy", "prove", "checker", "checkpoint", "anchor"),
    "Read": ("view", "list", "show", "report", "query", "analyze"),
    "Look after the ledger": ("export", "restore", "hold", "erase", "keys"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(name) for names in _GROUPS.values() for name in names)
        for heading, names in _GROUPS.items():
            found = {name: command for name in names if (command := self.get_command(ctx, name))}
            room = formatter.width - width - 6
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), one.get_short_help_str(room)) for name, one in found.items()])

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
        except (click.ClickException, click.exceptions.Exit, SystemExit):
            raise
        except MemoryError:
            remark("error: out of memory. What was acknowledged is kept. Free some, or use a larger machine.")
            sys.exit(BAD_INPUT)
        except BaseException as error:  # a panic in a Rust library is no Exception
            remark(unexpected(error))
            sys.exit(BAD_INPUT)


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
    Exit status: 0 nothing failed, 1 a gate failed, 2 wrong use, bad input or any
    other error, 3 the evidence is damaged or altered, 4 something is unproven.
    """
    ctx.obj = locate(ledger)
    if sys.stdout is None or sys.stdin is None:
        raise InputError("standard input or output is closed. Redirect it to /dev/null instead.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.getLogger("unswayed").handlers = [_Remarks(logging.WARNING)]


def run() -> None:
    """The installed command."""
    guard_numpy()
    # Records and rows form no cycles, so looking for some every 700 objects, and again at the exit, is lost time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    main()
