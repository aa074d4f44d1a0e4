"""Both implementations on the same bundles: the verdict, each gate, each answer's status, and each finding's code."""

import json
import subprocess
from pathlib import Path

from checker.driving import as_bytes
from support import program
from unswayed import InputError, IntegrityError
from unswayed_verifier import verify

_JUDGING = Path(__file__).with_name("judging.mjs")


def by_verify(path):
    try:
        (judgement,) = verify(path).deliberations
    except IntegrityError:
        return {"verdict": "damaged"}
    except InputError:
        return {"verdict": "refused"}
    summary = {"verdict": judgement.verdict, "gates": judgement.gates}
    findings = [one for one in judgement.findings if one.severity != "warning"]
    if any(one.code == "unknown-entry" for one in findings):
        return summary
    return summary | {
        "approved_by": judgement.approved_by,
        "answers": [[one.entry, one.status, one.basis, one.saw] for one in judgement.answers],
        "findings": sorted({f"{one.rule} {one.severity} {one.code} {one.entry}" for one in findings}),
    }


def by_the_checker(paths):
    command = [program("node"), _JUDGING]
    done = subprocess.run(command, input=json.dumps(paths), encoding="utf-8", stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def agreed(files):
    """The judgement of each file, by its name, once both implementations are seen to give it."""
    paths = [f"evidence-{number}.json" for number in range(len(files))]
    for path, file in zip(paths, files.values(), strict=True):
        Path(path).write_bytes(as_bytes(file))
    judgements, differing = {}, {}
    for name, path, checked in zip(files, paths, by_the_checker(paths), strict=True):
        judgements[name] = verified = by_verify(path)
        # A file whose first bytes are spoilt may be taken for damaged evidence, or for none.
        is_unreadable = {checked["verdict"], verified["verdict"]} <= {"damaged", "refused"}
        if checked != verified and not is_unreadable:
            differing[name] = {
                part: (value, checked.get(part)) for part, value in verified.items() if value != checked.get(part)
            }
    assert not differing, f"{len(differing)} of {len(files)} differ, as (verify, checker): {differing}"
    print(f"{len(files)} bundles agree")
    return judgements
