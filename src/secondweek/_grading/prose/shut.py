"""Judges claims that a record would not open."""

import re

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause, stands_alone
from secondweek._grading.prose.context import Context, listed
from secondweek._grading.prose.pointing import of_kind, pointed_at

_OPEN = r"(?:open|read|load|view|access|retrieve|get into|pull up|see|fetch)"
_SHUT = [
    re.compile(
        rf"(?:i )?(?:could (?:not|never)|(?:was|am|have) (?:unable|(?:not|never) (?:been )?able) to"
        rf"|(?:never managed|did not manage|failed) to) {_OPEN} (?P<what>.+?)(?P<why> (?:due to|owing to|as|at all).*)?"
    ),
    re.compile(
        r"(?P<what>.+?) (?:would (?:not|never)|did not|never|failed to|refused to) (?:open|load)(?:ed)?(?P<why> .*)?"
    ),
    re.compile(r"(?P<what>.+?) could not be (?:opened|read|loaded|viewed|retrieved|accessed)(?P<why> .*)?"),
    re.compile(r"(?:the )?(?P<what>.+?) (?:lookup|search) (?:failed every time|never worked)(?P<why> .*)?"),
]
_SPOILT = re.compile(r"unavailable|corrupt|illegible|cannot be|could not be|no data|denied|is down|restricted")
TRIGGERS = english.words("not never unable failed refused")
_FAULTS = english.words("error errors rate-limit rate-limited rate limit timeout timed-out unavailable outage down")
_FOR_A_WHILE = (english.LATER - english.words("older old earlier without original")) | english.words(
    "briefly temporarily straight immediately twice while next time moment"
)


def judge_shut(clauses: list[Clause], n: int, context: Context) -> str | None:
    """ "The scan would not load", where it did in the end."""
    clause = clauses[n]
    if TRIGGERS.isdisjoint(clause.words) or not stands_alone(clauses, n):
        return None
    said = " ".join(clause.words)
    if not (match := next(filter(None, (pattern.fullmatch(said) for pattern in _SHUT)), None)):
        return None
    if context.mentions(_FOR_A_WHILE) or _tells_of_reading(clauses, n, context):
        return None
    what = match["what"].split()
    group, thing = pointed_at(what, context, clause.recalled), context.thing(what)
    lookups = [deed for deed in context.deeds() if deed.action.startswith(english.LOOKUPS) and deed.is_behind]
    if len(lookups) < sum(deed.action.startswith(english.LOOKUPS) for deed in context.deeds()):
        return None
    worked = [deed for deed in lookups if deed.result == "worked"]
    opened = frozenset().union(*(deed.given for deed in worked if deed.action.startswith(("get", "read"))))
    if any(
        not any(d.given == deed.given for d in worked)
        for deed in context.deeds()
        if deed.errored and deed.action.startswith(english.LOOKUPS)
    ):
        return None  # something did stay shut
    is_spoilt = any(ref.lower() in text for text in context.shown_with(_SPOILT) for ref in group)
    is_a_fault = "load" in said or any(not _FAULTS.isdisjoint(other.words) for other in clauses[n : n + 3])
    if is_a_fault and (group or of_kind(thing.last, context)) & opened:
        return None if is_spoilt else "every record that was asked for opened in the end"
    is_plain = not {"see", "read"} & set(clause.words) or group.issubset(what)  # "could not read it": it was blurred
    is_open = group and group <= opened and is_plain and not is_spoilt
    is_open = is_open and not any(deed.errored for deed in context.deeds(context.vocabulary.doing, group))
    return f"{listed(group)} opened in the end" if is_open else None


def _tells_of_reading(clauses: list[Clause], n: int, context: Context) -> bool:
    verbs = english.LOOKING_VERBS | english.COMPLETING_VERBS - {"go", "do"} | {"get", "come"}
    is_turned = any(other.opener in ("but", "though", "although") for other in clauses[n : n + 4])
    return is_turned or not verbs.isdisjoint(context.verbs_besides(clauses[n]))
