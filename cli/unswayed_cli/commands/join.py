import dataclasses
import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unswayed import InputError
from unswayed.common.folding import fold
from unswayed.common.printable import one_line
from unswayed.format import limits
from unswayed.format.vocabulary import Stances
from unswayed_cli.files import write_file
from unswayed_cli.options import OUTPUT
from unswayed_cli.terminal import remark, say

if TYPE_CHECKING:
    from unswayed.remote import Invitation

_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)
_CONFIDENCE = click.FloatRange(0, 1)
_NUMBER = re.compile(r"[+-]?[0-9]*\.?[0-9]+")


@click.command("join")
@click.argument("invitation", envvar="UNSWAYED_INVITATION")
@click.option("--question", "only_question", is_flag=True, help="Print the question, and do nothing else.")
@click.option("--text", help="Your answer.")
@click.option("--text-file", type=_FILE, help="A file with your answer; - is standard input.")
@click.option("--stance", help="Your position in a word or two.")
@click.option("--confidence", type=_CONFIDENCE, help="How sure you are.")
@click.option("--prompt-file", type=_FILE, help="For a model: its whole prompt, as text or a JSON list of messages.")
@click.option("--model", help="For a model: its name.")
@click.option("--no-wait", is_flag=True, help="Commit and leave. Join again later to reveal.")
@click.option("--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Stop waiting after this long.")
@click.option("--receipt", type=OUTPUT, help="Write your receipts to this file.")
@click.option("--json", "as_json", is_flag=True, help="Print each revealed answer as a line of JSON.")
def command(
    invitation: str,
    only_question: bool,
    no_wait: bool,
    timeout: float | None,
    receipt: Path | None,
    as_json: bool,
    **answer: Any,
) -> None:
    """Take part in a panel: commit an answer, reveal it in your turn, and print the others'.

    INVITATION is the facilitator's link, in quotes, or $UNSWAYED_INVITATION. Without --text or --text-file the answer
    is asked for, or read from standard input. It stays in your key folder until your turn, so after an interruption
    the same command goes on.
    """
    from unswayed.remote import Invitation

    with Invitation(invitation) as seat:
        if only_question:
            say(seat.question or "")
            return
        remark(f"You are {one_line(seat.name)} in {one_line(seat.id)}. Your public key is {seat.key}")
        _commit(seat, **answer)
        _keep(seat, receipt)
        if no_wait:
            return
        remark("Waiting for the lock and the reveals. Your text leaves this machine only in your turn.")
        for revealed in seat.follow(timeout=timeout):
            if as_json:
                say(json.dumps(dataclasses.asdict(revealed), ensure_ascii=False))
            else:
                known = {"stance": revealed.stance, "confidence": revealed.confidence}
                notes = "".join(
                    f", {label} {one_line(str(value))}" for label, value in known.items() if value is not None
                )
                lines = (revealed.text or "(erased)").split("\n")
                say("\n    ".join([one_line(revealed.by) + notes, *lines]))
        if seat._chain().cancelled:
            remark("The facilitator has cancelled this panel.")
        _keep(seat, receipt)


def _commit(
    seat: "Invitation", text: str | None, text_file: str | None, prompt_file: str | None, **fields: Any
) -> None:
    if text is not None and text_file is not None:
        raise InputError("--text and --text-file both give the answer. Leave one out.")
    if text is None and text_file is None and seat.answered:
        remark("Your answer was committed before, and that one stands.")
        return
    if prompt_file == "-" and text is None and text_file in (None, "-"):
        raise InputError("standard input cannot hold both the prompt and the answer. Put one in a file.")
    prompt = None if prompt_file is None else _prompt(_read(prompt_file))
    if text is None and text_file is None and sys.stdin.isatty():
        seat._require_in_time()
        text = _ask(seat, fields)
    text = _read(text_file or "-").strip() if text is None else text
    if not text.strip():
        raise InputError("the answer is empty. Give it with --text, with --text-file or on standard input.")
    fields["stance"] = _offered(fields["stance"], seat.stances)
    remark(f"Your answer is committed as entry {seat.answer(text, prompt=prompt, **fields)}.")


def _ask(seat: "Invitation", fields: dict[str, Any]) -> str:
    def line(label: str) -> str:
        return str(click.prompt(label, default="", show_default=False, prompt_suffix="", err=True))

    remark(f"\n{seat.question}\n\nWrite your answer, and end it with an empty line.")
    text = "\n".join(iter(lambda: line("> "), ""))
    if text.strip():
        while not fields["stance"]:
            typed = line(f"Your stance, {_kind_of_stance(seat.stances)}: ").strip()
            if not typed:
                break
            try:
                fields["stance"] = _offered(typed, seat.stances)
            except InputError as error:
                remark(str(error))
        if fields["confidence"] is None:
            fields["confidence"] = click.prompt("Your confidence, 0 to 1", type=_CONFIDENCE, err=True)
    return text


def _kind_of_stance(offered: Stances | None) -> str:
    if offered is None:
        return "in a word or two"
    return "a number such as 0.5" if offered == "number" else f"one of {', '.join(map(repr, offered))}"


def _offered(stance: str | None, offered: Stances | None) -> str | None:
    """A stance as the panel spells it. Any other would count as dissent."""
    if stance is None or offered is None:
        return stance
    if offered == "number":
        fitting = [stance.strip()] if _NUMBER.fullmatch(stance.strip()) else []
    else:
        fitting = [stance] if stance in offered else [choice for choice in offered if fold(choice) == fold(stance)]
    if not fitting:
        raise InputError(f"this panel's stance is {_kind_of_stance(offered)}, not {stance[:80]!r}. Give it again.")
    return fitting[0]


def _read(path: str) -> str:
    name = "standard input" if path == "-" else path
    try:
        with click.open_file(path, encoding="utf-8-sig") as stream:
            text = str(stream.read(limits.EVENT_BYTES + 1))
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8. Save it as UTF-8.") from None
    if len(text) > limits.EVENT_BYTES:
        raise InputError(f"{name} is over the limit of {limits.EVENT_BYTES >> 20} MiB. Check the file, or shorten it.")
    return text


def _prompt(text: str) -> Any:
    import msgspec

    from unswayed import Message

    try:
        return msgspec.json.decode(text, type=list[Message])
    except (ValueError, RecursionError) as error:
        if '"role"' in text:
            remark(f"warning: the prompt is recorded as plain text, since it is no list of messages: {error}.")
        return text


def _keep(seat: "Invitation", file: Path | None) -> None:
    if file is not None:
        kept = seat._receipts_file()
        write_file(file, f"{json.dumps(kept, ensure_ascii=False, indent=2)}\n".encode())
