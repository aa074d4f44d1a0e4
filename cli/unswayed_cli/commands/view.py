import contextlib
import os
import sys
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unswayed import InputError, IntegrityError, Ledger, UnswayedError
from unswayed.drafting.approval_file import Approved
from unswayed.drafting.templates import RUNNER
from unswayed.format.note import VerifierKey
from unswayed.store.reading import LEDGER_FILE, is_address, is_postgres
from unswayed_cli.files import is_evidence
from unswayed_cli.options import approved_option, judge_option, pairs, trust_options
from unswayed_cli.progress import progress
from unswayed_cli.terminal import remark, say, unexpected
from unswayed_cli.transcripts import Reading, reading_options

if TYPE_CHECKING:
    from unswayed_verifier import Trust
    from unswayed_verifier.auditing.accounts import Source
    from unswayed_verifier.rules.results import Judged
    from unswayed_verifier.viewer.reading import Reader
    from unswayed_verifier.viewer.reading_files import Events
    from unswayed_verifier.viewer.site import Signer

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("view")
@click.argument("files", metavar="[WHERE]...", nargs=-1, type=click.Path(readable=False))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--as", "name", metavar="NAME", help="On a ledger, approve and review under this name.")
@click.option("--policy", type=_FOLDER, help="The rules whose results it shows, as for `unswayed policy`.")
@click.option("--param", "params", multiple=True, metavar="K=V", callback=pairs, help="A value for $K in those rules.")
@trust_options
@judge_option
@approved_option("judge transcript files under")
@reading_options
@click.pass_obj
def command(
    ledger: str,
    /,
    files: tuple[str, ...],
    port: int,
    no_browser: bool,
    name: str | None,
    policy: Path | None,
    params: dict[str, str],
    trust: "Trust",
    judge: "Judged | None",
    approved: Approved | None,
    **options: Any,
) -> None:
    """Audit a ledger in the browser: verdicts, whole prompts, the queue and SQL.

    WHERE is a ledger, an export, a pack, a bundle, or transcript files and folders. It listens on this machine alone,
    and shows nothing without the token in the address that it prints. Without --as it only reads.
    """
    from unswayed_verifier.viewer.routes import answer
    from unswayed_verifier.viewer.serving import Server
    from unswayed_verifier.viewer.site import Site

    if name is not None and (not name.strip() or name == RUNNER):
        raise InputError("--as takes the name of the person who approves and reviews.")
    places = files or (ledger,)
    reader = _reader(places, trust, judge, approved, options, is_named=bool(files))
    with contextlib.closing(reader), Server(lambda request: answer(site, request, unexpected), port) as server:
        site = Site(reader, _title(places), policy=policy, policy_params=params)
        try:
            with progress("Verifying") as report:
                site.signer, site.read_only = _signer(places[0], name, reader.state(report).source)
        except IntegrityError as error:  # the pages say so too, until it is mended
            site.read_only = "The evidence was damaged when it started."
            remark(f"error: {error}")
        if name and not site.signer:
            remark(f"warning: this viewer only reads. {site.read_only}")
        say(server.address)
        sys.stdout.flush()
        remark("Keep that address to yourself. Press Ctrl-C to stop.")
        if not no_browser:  # on a thread, since a browser in the terminal does not return
            threading.Thread(target=webbrowser.open, args=[server.launch_address], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()


def _title(places: Sequence[str]) -> str:
    """An address may hold a password."""
    if is_address(places[0]):
        return "PostgreSQL" if is_postgres(places[0]) else places[0].rpartition("/")[2]
    return Path(places[0]).resolve().name + (f" and {len(places) - 1:,} more" if len(places) > 1 else "")


def _reader(
    places: tuple[str, ...],
    trust: "Trust",
    judge: "Judged | None",
    approved: Approved | None,
    options: dict[str, Any],
    *,
    is_named: bool,
) -> "Reader":
    from unswayed_verifier import Trust
    from unswayed_verifier.sources.pack import pack_at
    from unswayed_verifier.viewer.reading_evidence import EvidenceReader
    from unswayed_verifier.viewer.reading_files import PackReader, TranscriptReader

    for place in (place for place in places if is_named and not (is_address(place) or os.path.lexists(place))):
        raise InputError(f"there is nothing at {place}. Name a ledger, an export, a pack, a bundle or transcripts.")
    signed = [place for place in places if not is_named or is_evidence(place) or pack_at(place)]
    if not signed:
        if trust != Trust():
            raise InputError("transcripts are not signed, so no key can vouch for them. Leave out --key and --trust.")
        return TranscriptReader(list(map(Path, places)), lambda: _transcripts(places, options), judge, approved)
    if len(places) > 1:
        raise InputError(f"{signed[0]} is a ledger, an export, a pack or a bundle. View it on its own.")
    if approved or any(options.values()):
        raise click.UsageError("--approved, --moderator, --format, --column and the like are for transcript files.")
    pack = None if is_evidence(signed[0]) else pack_at(signed[0])
    return PackReader(pack, trust, judge) if pack else EvidenceReader(signed[0], trust, judge)


def _transcripts(files: tuple[str, ...], options: dict[str, Any]) -> "tuple[list[Events], list[str]]":
    reading = Reading(files, **options)
    events: list[Events] = [transcript.events for transcript in reading.transcripts("Reading")]
    return events, [f"Left out: {reason}" for reason in reading.refusals]


def _signer(where: str, name: str | None, source: "Source") -> "tuple[Signer | None, str]":
    """Or else why there is none. The ledger is open only while something is signed."""
    from unswayed.drafting.events import Review
    from unswayed.recording.approving import sign_into
    from unswayed.recording.holds import record_all
    from unswayed_verifier.viewer.site import Signer

    if source.kind != "ledger":
        return None, "Approvals and reviews are signed into a ledger, and this is none."
    if name is None:
        return None, "To approve and review here, start it with --as NAME."
    folder = where.removesuffix(LEDGER_FILE) or "."

    def approve(ids: Sequence[str], approved: Approved) -> None:
        with Ledger(folder) as ledger:
            sign_into(ledger._log, ids, approved)

    def review(ids: Sequence[str], decision: str, reason: str) -> None:
        with Ledger(folder) as ledger:
            record_all(ledger._log, [Review(id=id, by=name, decision=decision, reason=reason) for id in ids])

    try:
        with Ledger(folder) as ledger:
            ledger._local("view").keyring.holding(VerifierKey.parse(source.verifier_key).key, "the ledger")
    except UnswayedError as error:
        return None, f"The ledger cannot be written: {error}"
    return Signer(name, approve, review), ""
