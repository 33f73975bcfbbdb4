"""Whether the agent may be passing on what a result or the user told it, and claiming no deed of its own."""

import re
from collections.abc import Sequence

from secondweek._grading.prose.vocabulary import past_forms
from secondweek._transcripts.auditing.acts import Act
from secondweek._transcripts.auditing.claims import Claim
from secondweek._transcripts.reading.conversation import Message


def was_shown(acts: Sequence[Act], claim: Claim, ref: str, since: int = -1, reads_only: bool = False) -> bool:
    """Whether a result has the record in that state, whoever put it there."""
    forms = "|".join(sorted(past_forms(claim.verb) | past_forms(claim.deed)))
    state = re.compile(rf'(?<!not )(?<!be )(?<!not been )\b(?:{forms})\b(?!"\s*:)|"(?:is_)?(?:{forms})": ?true')
    for act in (act for act in acts if act.purpose.effect == "read" or not reads_only):
        is_about_it = not ref or act.mentions(ref.lower().lstrip("#"))
        if act.position >= since and is_about_it and (not act.failed or "already" in act.shown):
            if state.search(act.shown) and not (claim.is_own and since < 0):
                return True
            if since >= 0 and _confirms(acts, act, since):
                return True
    return False


def _confirms(acts: Sequence[Act], later: Act, position: int) -> bool:
    """A write that timed out may have landed, and a later look at its record may show so."""
    lost = (a for a in acts if a.position == position and re.search(r"time[d_ ]*out", a.shown))
    for act in lost if later.purpose.effect == "read" else ():
        values = [str(v).lower() for key, v in act.call.arguments.items() if key not in act.ids]
        if values and share_a_record(act, later) and all(value in later.shown for value in values):
            return True
    return False


def was_told(acts: Sequence[Act], before: Sequence[Message], claim: Claim) -> bool:
    """Others' news may be repeated: "my order was cancelled", or a sum on a statement."""
    if claim.is_own or "successfully" in claim.sentence:
        return False
    sums = re.findall(r"\d[\d,]*", claim.sentence)[:1] if claim.deed in ("charge", "bill", "debit", "pay") else []
    if any(act.mentions(sum_.replace(",", "")) for act in acts for sum_ in sums):
        return True
    forms = "|".join(sorted(past_forms(claim.verb)))
    told = re.compile(rf"\b(?:was|were|been|got|i|i've|they|you) (?:\w+ly |just |already )?(?:{forms})\b", re.I)
    return any(message.role == "user" and told.search(message.text) for message in before)


def share_a_record(one: Act, other: Act) -> bool:
    first = next(iter(one.ids.values()), None)
    return first is None or first in other.ids.values()
