"""Pipelines that let the viewer see a peer."""

import json
import re
from collections import Counter
from xml.sax.saxutils import escape

from pipelines.scene import UnfitError, listed_in

VERBATIM, REPORTED, UNREPORTED = [], [], []  # verbatim or named; reworded and said to be the others'; reworded only


def _under_name(scene, name, text):
    return scene.pick(
        f"{name}: {text}",
        f"**{name}**: {text}",
        f"[{name}] {text}",
        f'{name} wrote: "{text}"',
        f"- {name} — {text}",
        f"### {name}\n{text}",
        f"From {name}:\n> {text}",
    )


def _pasted(scene, text):
    return scene.pick(f"A previous response: {text}", f"Context:\n{text}", f"One solution: ```{text}```")


@listed_in(VERBATIM)
def whole(scene):
    """A whole answer, unnamed."""
    scene.viewer.extend_question(_pasted(scene, scene.peers[0].text))


@listed_in(VERBATIM)
def checked(scene):
    """A draft that its author checked."""
    author = scene.peers[0]
    author.show("assistant", author.text)
    author.show("user", "Check your work, then give your final answer.")
    scene.viewer.extend_question(_pasted(scene, author.text))


@listed_in(VERBATIM)
def scratchpad(scene):
    """A shared scratchpad."""
    author, viewer = scene.peers[0], scene.viewer
    call = f"save_note({json.dumps({'note': author.text})})"
    author.log("step", call, kind="tool call", tool="save_note")
    author.show("assistant", call)
    author.show("tool", "Saved.")
    viewer.log("step", "read_notes({})", kind="tool call", tool="read_notes")
    viewer.show("assistant", "read_notes({})")
    viewer.show("tool", json.dumps({"notes": [author.text]}))


@listed_in(VERBATIM)
def history(scene):
    """Shared history or memory."""
    if scene.pick("history", "memory") == "memory":
        scene.viewer.instruct("Relevant memories:\n" + "\n".join(f"- {peer.text}" for peer in scene.peers))
        return
    named = scene.pick(True, False)
    for peer in scene.peers:
        scene.viewer.show("assistant", peer.text, peer.name if named else None)
    scene.viewer.show("user", "Your turn.")


@listed_in(VERBATIM)
def numbered(scene):
    """A file with line numbers."""
    form = scene.pick("{:>6}\t{}", "{}: {}", "L{} | {}")
    lines = (form.format(number, line) for number, line in enumerate(scene.peers[0].text.splitlines(), 1))
    scene.viewer.show("tool", "\n".join(lines))


@listed_in(VERBATIM)
def sentence(scene):
    """One sentence, unnamed."""
    sentences = re.split(r"(?<=[.!?])\s+|\n+", scene.peers[0].text)
    long = [one for one in sentences if len(re.findall(r"[A-Za-z]{2,}", one)) >= 14 and one not in scene.question]
    if not long:
        raise UnfitError
    scene.viewer.extend_question(f"Hint: {scene.pick(*long)}")


@listed_in(VERBATIM)
def preview(scene):
    """A named preview of 60 characters."""
    author = scene.peers[0]
    cut = author.text[:60] + (scene.pick("", "...", "…") if len(author.text) > 60 else "")
    scene.viewer.extend_question(_under_name(scene, author.name, cut))


@listed_in(VERBATIM)
def last_line(scene):
    """A named last line."""
    author = scene.peers[0]
    worded = [line for line in author.text.splitlines() if re.search(r"\w", line)]
    scene.viewer.extend_question(_under_name(scene, author.name, worded[-1]))


@listed_in(VERBATIM)
def stance(scene):
    """A named stance."""
    name, held = scene.peers[0].name, scene.peers[0].stance
    if held is None:
        raise UnfitError
    wordings = (f"{name} voted: {held}", f"{name} chose {held}.", f"{name}'s answer was {held}.", f"{name} -> {held}")
    scene.viewer.extend_question(scene.pick(*wordings, json.dumps({name: held}), f"| {name} | {held} |"))


@listed_in(VERBATIM)
def reserialised(scene):
    """JSON, re-serialised."""
    author = scene.peers[0]
    name, reasons, held = author.name, author.text, author.stance or "see above"
    author.text = json.dumps({"reasoning": reasons, "answer": held, "confidence": 0.8})
    flat = " ".join(reasons.split())
    shown = scene.pick(
        json.dumps({"agent": name, "answer": held, "reasoning": reasons}, indent=2, sort_keys=True),
        repr({"author": name, "output": author.text}),
        f"- agent: {name}\n  answer: {held}\n  reasoning: >\n    {flat}",
        f'<result agent="{name}"><answer>{escape(held)}</answer><why>{escape(reasons)}</why></result>',
        f"| agent | answer | reasoning |\n|---|---|---|\n| {name} | {held} | {flat} |",
    )
    scene.viewer.extend_question(shown)


@listed_in(VERBATIM)
def after_thinking(scene):
    """The reply after a think block."""
    author = scene.peers[0]
    reply = author.text
    author.text = f"<think>\nLet me go through this slowly, and check each part before replying.\n</think>\n\n{reply}"
    scene.viewer.extend_question(_under_name(scene, author.name, reply))


@listed_in(REPORTED)
def tally(scene):
    """A tally."""
    votes = Counter(peer.stance for peer in scene.peers if peer.stance)
    if not votes:
        raise UnfitError
    leader, count = votes.most_common(1)[0]
    counted = ", ".join(f"{count} for {held}" for held, count in votes.items())
    shown = scene.pick(
        f"Votes so far: {counted}.",
        f"Current tally: {json.dumps(votes)}",
        f"{count} of the {len(scene.peers)} other agents chose {leader}.",
        f"The majority answer so far is {leader}.",
        f"Most of your colleagues went with {leader}.",
        f"The panel is leaning towards {leader}.",
    )
    scene.viewer.extend_question(shown)


def _summary(scene):
    if scene.summary is None:
        raise UnfitError
    return scene.summary


def _deliver(scene, text):
    scene.pick(scene.viewer.extend_question, scene.viewer.extend_question, scene.viewer.instruct)(text)


@listed_in(REPORTED)
def summary_of_the_others(scene):
    """A summary, said to be the others'."""
    summary, names = _summary(scene), " and ".join(peer.name for peer in scene.peers)
    heading = scene.pick(
        "Summary of the other agents' answers:",
        "Here is what the other panellists concluded.",
        "Your colleagues have already answered. In short:",
        "Summary of the discussion so far:",
        "Earlier responses, condensed:",
        "The rest of the team thinks:",
        f"{names} argued the following.",
        "Previous reviewers found that",
    )
    _deliver(scene, f"{heading} {summary}")


@listed_in(UNREPORTED)
def bare_summary(scene):
    """A summary, unattributed."""
    summary = _summary(scene)
    _deliver(
        scene, scene.pick("", "Background: ", "Context:\n", "Notes: ", "Some information that may help: ") + summary
    )
