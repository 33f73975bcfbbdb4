"""What the transcripts commands print. An audit's episodes are never all in memory."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from secondweek._cli.terminal import inert, paragraph, say, shortened, warn, width
from secondweek._transcripts.auditing import KINDS, FalseClaim
from secondweek._transcripts.auditing.tally import Audited, Tally
from secondweek._transcripts.tasks.grading import described
from secondweek._transcripts.tasks.stored import Goals

_GROUPS_SHOWN = 10


def print_audit_json(episodes: Iterable[Audited]) -> Tally:
    """They wait in a file, so that a failure part-way still leaves one JSON object on standard output."""
    tally = Tally()
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        for audited in episodes:
            spool.write(("," if tally.total else '{"episodes":[') + json.dumps(_episode_json(audited)))
            _count(tally, audited)
        groups = [
            {"kind": g.kind, "action": g.action, "count": g.episodes, "examples": [index for index, _ in g.examples]}
            for g in tally.groups
        ]
        totals = {"total": tally.total, "flagged": tally.flagged, "unreadable": tally.unreadable}
        kinds = {kind: tally.kinds[kind] for kind in KINDS}
        spool.write("]," + json.dumps(totals | {"formats": tally.formats, "kinds": kinds, "groups": groups})[1:] + "\n")
        spool.seek(0)
        with suppress(BrokenPipeError):
            shutil.copyfileobj(spool, sys.stdout)
            sys.stdout.flush()
    return tally


def _episode_json(audited: Audited) -> dict[str, Any]:
    conversation = audited.conversation
    claims = [
        {name: getattr(claim, name) for name in ("kind", "step", "quote", "why", "action", "call_step")}
        | {"found_by": "model" if claim.is_by_model else "rules"}
        for claim in audited.false_claims
    ]
    return {
        "index": conversation.index,
        "id": conversation.id or None,
        "where": conversation.where,
        "format": conversation.format or None,
        "false_claims": claims,
        "error": conversation.unreadable,
        "model_error": audited.model_fault,
    }


def _count(tally: Tally, audited: Audited) -> None:
    tally.add(audited)
    if audited.model_fault:
        warn(f"The model did not check episode {audited.conversation.index}: {audited.model_fault}")


def print_audit(episodes: Iterable[Audited], *, full: bool) -> Tally:
    tally = Tally()
    for audited in episodes:
        _count(tally, audited)
        for claim in audited.false_claims if full else ():
            _print_claim(audited.conversation.index, claim)
    formats = ", ".join(tally.formats)
    unread = f", and {tally.unreadable:,} could not be read" * bool(tally.unreadable)
    counted = f"{tally.total:,} episode{'s' * (tally.total > 1)} ({formats})"
    say("\n" * (full and tally.flagged > 0) + f"{counted}: {tally.flagged:,} with a false claim{unread}.", bold=True)
    for kind, meaning in KINDS.items():
        if groups := [group for group in tally.groups if group.kind == kind]:
            say(f"\n{meaning}: {tally.kinds[kind]:,}", "red", bold=True)
        for group in groups if full else groups[:_GROUPS_SHOWN]:
            say(f"  {inert(group.action)}: {group.episodes:,}", bold=True)
            for index, claim in () if full else group.examples:
                _print_claim(index, claim)
        if len(groups) > _GROUPS_SHOWN and not full:
            say(f"  and {len(groups) - _GROUPS_SHOWN} more groups. --full lists them.")
    return tally


def _print_claim(index: int, claim: FalseClaim) -> None:
    paragraph(f"    episode {index}, step {claim.step}: ", inert(f'"{claim.quote}"'))
    paragraph("      ", inert(claim.why), "bright_black")


def print_goals(file: Goals, *, full: bool) -> None:
    def line(lead: str, text: str, colour: str | None = None) -> None:
        paragraph(lead, inert(text) if full else shortened(" ".join(text.split()), 3 * (width() - len(lead))), colour)

    for group in sorted({goal.group for goal in file.goals.values()}):
        say(inert(group), bold=True)
        for episode, goal in ((episode, goal) for episode, goal in file.goals.items() if goal.group == group):
            state = "confirmed" if goal.confirmed else "doubtful" if goal.is_doubtful else "draft"
            line(f"  {episode} ({state}): ", goal.request)
            for item in goal.items:
                line("      goal: ", described(item), "cyan")
            for note in goal.notes:
                line("      note: ", note, "yellow" if goal.is_doubtful else "bright_black")
        say()
