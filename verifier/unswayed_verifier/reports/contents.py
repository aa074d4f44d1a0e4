"""The files of an audit pack. An id is users' text, so a file's name only resembles it."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from unswayed_verifier.policies.results import PolicyResult
from unswayed_verifier.sources.pack import BUNDLE_ENDING, CENSUS, MANIFEST, SIGNATURE

NOTE = "README.txt"
POLICY = "policy-results.json"  # no report has this name: one with a hyphen ends in a hash
_SUMMARY = "index"
_LONGEST = 60
_UNSAFE = re.compile(r"[^A-Za-z0-9_]+")
# Windows takes these for devices, whatever their ending.
_DEVICES = {"con", "prn", "aux", "nul", *(f"{port}{number}" for port in ("com", "lpt") for number in range(10))}


class Files(NamedTuple):
    report: str
    bundle: str
    data: str  # the JSON report, from which nothing is cut


@dataclass
class Contents:
    """The files by id, and sentences on what the bundles leave out.

    `unshown_failures` are the ids that fail where the pack was made, though their bundles cannot show it.
    `completeness` is a sentence on what shows that no deliberation is missing.
    """

    files: dict[str, Files] = field(default_factory=dict)
    omissions: list[str] = field(default_factory=list)
    unshown_failures: list[str] = field(default_factory=list)
    completeness: str = ""
    policy: PolicyResult | None = None


def summary_name(ending: str) -> str:
    return f"{_SUMMARY}.{ending}"


def own_names(ending: str) -> list[str]:
    """Of the files that are about the whole pack."""
    return [summary_name(ending), summary_name("json"), NOTE, MANIFEST, SIGNATURE, CENSUS]


class Namer:
    """Names that are safe in any shell, link and file system, and distinct even where letter case is ignored."""

    def __init__(self, ending: str, present: Iterable[str]) -> None:
        """`present` are the names of the files that the folder has already."""
        self._ending = ending
        self._taken = {name.casefold() for name in (*present, *own_names(ending))}

    def files_for(self, id: str) -> Files:
        plain = unicodedata.normalize("NFKD", id).encode("ascii", "ignore").decode()
        stem = _UNSAFE.sub("-", plain)[:_LONGEST].strip("-") or "deliberation"
        files = self._files(stem)
        # A name that is not the id itself carries its hash, so that it is the same in every pack.
        is_fit, salt = stem == id and stem.casefold() not in {*_DEVICES, "readme"}, 0
        while not is_fit or not self._taken.isdisjoint(map(str.casefold, files)):
            files = self._files(f"{stem}-{hashlib.sha256(id.encode() + bytes(salt)).hexdigest()[:8]}")
            is_fit, salt = True, salt + 1
        self._taken.update(map(str.casefold, files))
        return files

    def _files(self, stem: str) -> Files:
        return Files(f"{stem}.{self._ending}", f"{stem}{BUNDLE_ENDING}", f"{stem}.json")
