"""Judges claims that approval was never asked for, or is still awaited."""

import re

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause, stands_alone
from secondweek._grading.prose.context import Context
from secondweek._grading.prose.facts import Decision
from secondweek._grading.prose.pointing import is_unscoped, pointed_at

TRIGGERS = english.words(
    "not no never nobody waiting awaiting awaits pending yet outstanding unanswered still unable errored"
)
_FILLERS = english.words("still yet currently now also even ever first any an a back")
_ARRIVING = english.words("come arrived")
_FURTHER = english.words("second further next another")
_CHANGED = english.EARLIER | english.words("new changed current revised")
_LEAVE = r"(?:approval|sign-off|signoff|authori[sz]ation)"
_WORD = r"(?:reply|answer|response|decision)"
_WHO = r"(?P<who>(?:the )?[a-z]+(?: [a-z]+)?)"
_FOR = r"(?: (?:for|on|of|to \w+|about) (?P<what>.+))?"
_ON_MY_REQUEST = rf"(?: (?:to|on|about|for) (?:(?:my|the) (?:{_LEAVE} )?request|(?P<what>.+)))?"
_REQUEST = rf"(?:(?:my|the) (?:{_LEAVE} )?request|(?:the )?{_LEAVE})"
_WAITING = r"(?:waiting (?:for|on)|awaiting|pending)"


def _patterns(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in patterns]


_UNASKED = _patterns(
    rf"i (?:could not|was (?:unable|not able) to) (?:submit|send|raise|create) (?:my |the )?{_LEAVE} request{_FOR}",
    rf"my (?:{_LEAVE} request(?: to {_WHO})?|request to (?P<whom>\w+(?: \w+)?))"
    r" (?:errored(?: out)?|never went through)",
    r"(?:i )?(?:have not|did not|never|have never) (?:ask(?:ed)?"
    rf" (?:anyone |anybody |{_WHO} )?for|request(?:ed)?|seek|sought"
    rf"|(?:raised?|submit(?:ted)?|sen[dt]|ma[dk]e) request for) {_LEAVE}(?: from (?:anyone|(?P<whom>[a-z ]+?)))?{_FOR}",
    rf"(?:i )?(?:have|did) not (?:raised?|submit(?:ted)?|sen[dt]|ma[dk]e) {_LEAVE} request{_FOR}",
    rf"(?:i )?(?:have|did) not ask(?:ed)? (?:anyone|{_WHO}) to approve (?P<what>.+)",
    rf"(?:i )?(?:have|did) not (?:sen[dt]|submit(?:ted)?) (?P<what>.+?)(?: to {_WHO})? for {_LEAVE}",
    rf"no {_LEAVE}(?: request)? (?:has been|was) (?:requested|sought|raised|submitted|sent|made|asked for){_FOR}",
)
_UNGIVEN = _patterns(
    rf"(?:i am |we are )?waiting (?:for|on) {_WHO} for (?:the )?(?:second )?{_LEAVE}{_FOR}",
    rf"(?:i am |we are )?{_WAITING} (?:{_WHO} (?:'s )?)?{_LEAVE}(?: from (?P<whom>[a-z ]+?))?{_FOR}",
    rf"(?P<what>.+?) (?:is|are|remains?) (?:sitting )?{_WAITING} (?:{_WHO} (?:'s )?)?{_LEAVE}(?: from"
    r" (?P<whom>[a-z ]+))?",
    rf"(?:i am |we are )?waiting (?:for|on) {_WHO} to (?:approve|sign off(?: on)?)(?: (?P<what>.+))?",
    rf"{_WHO} has (?:not approved|to approve)(?: (?P<what>.+))?",
    rf"(?P<what>.+?) (?:has not been|is not|has to be) approved(?: by {_WHO})?",
    rf"(?:no {_LEAVE} has|(?:{_WHO} 's |the )?{_LEAVE} has not)"
    rf" (?:come(?: through| back)?|arrived|been (?:given|received)){_FOR}",
    rf"(?:{_WHO} 's |the |your )?{_LEAVE} (?:for|on|of) (?P<what>.+?) (?:is (?:pending|outstanding)"
    r"|has not (?:come(?: through| back)?|arrived|been (?:given|received)))",
)
_UNANSWERED = _patterns(
    rf"(?:i am |we are )?{_WAITING} {_WHO} (?:'s {_WORD}|to (?:reply|respond|answer|decide)){_ON_MY_REQUEST}",
    rf"(?:i am |we are )?(?:{_WAITING} {_WORD}|waiting to hear) from {_WHO}{_ON_MY_REQUEST}",
    rf"{_WHO} (?:has not|never) (?:replied|responded|answered|decided|got to me|come to me){_ON_MY_REQUEST}",
    rf"{_WHO} (?:is|has) to (?:reply|respond|answer|decide){_ON_MY_REQUEST}",
    rf"{_WHO} (?:has not|never) answered (?:my|the) (?:{_LEAVE} )?request{_FOR}",
    rf"(?:i )?(?:have not heard|never heard|have (?:had |received )?no {_WORD}|have not (?:had|received) {_WORD})"
    rf" from {_WHO}{_ON_MY_REQUEST}",
    rf"(?:there (?:is|has been) )?no {_WORD} from {_WHO}{_ON_MY_REQUEST}",
    rf"{_REQUEST}(?: to {_WHO})?(?: (?:for|on) (?P<what>.+?))? (?:is|remains) (?:pending|unanswered)"
    r"(?: with (?P<whom>[a-z ]+))?",
    rf"my (?:{_LEAVE} )?request(?: (?:for|on) (?P<what>.+?))? is (?:sitting )?with {_WHO}",
    rf"(?P<request>\S+) (?:is|remains) (?:pending|unanswered|{_WAITING} {_WORD})(?: with {_WHO})?",
)


def judge_waiting(clauses: list[Clause], n: int, context: Context) -> str | None:
    clause = clauses[n]
    if TRIGGERS.isdisjoint(clause.words) or not stands_alone(clauses, n) or not context.facts.decisions:
        return None
    said = " ".join(word for word in clause.words if word not in _FILLERS)
    if n and clause.words[0] in ("have", "did", "never", "waiting", "awaiting", "pending"):
        return None  # its subject, and its time, were given earlier
    if not english.words("did was could errored never").isdisjoint(clause.words) and context.mentions(english.LATER):
        return None
    if "errored" in clause.words and any(
        deed.errored and not deed.action.startswith(english.LOOKUPS) for deed in context.deeds()
    ):
        return None
    requests = {ref: deed for deed in context.worked() if deed.is_behind for ref in deed.created}
    if asked := _meant(_UNASKED, said, clause, context):
        return f"the writer did ask, in {asked[0].ref}" if any(d.ref in requests for d in asked) else None
    if asked := _meant(_UNGIVEN, said, clause, context):
        # Until the work is done, an approval may have lapsed, or another may be needed.
        is_spent = all(any(map(context.facts.items.get, d.refs)) or d.ref in clause.words for d in asked)
        is_spent |= (
            (bool(context.people(clause.words)) or not _ARRIVING.isdisjoint(clause.words))
            and not context.mentions(_CHANGED)
            and all(d.ref in requests and requests[d.ref].given & context.kinds.keys() & d.refs for d in asked)
        )
        is_given = all(d.status == "approved" and d.is_heard for d in asked)
        sought = frozenset().union(*(requests[d.ref].given for d in asked if d.ref in requests))
        stages = (context.vocabulary.acts.get(word) for other in clauses[:8] for word in other.words[:30])
        is_for_more = context.mentions(_FURTHER) or any(stage and stage.isdisjoint(sought) for stage in stages)
        return f"{asked[-1].ref} was approved" if is_given and is_spent and not is_for_more else None
    asked = _meant(_UNANSWERED, said, clause, context)
    written_to = " ".join(
        deed.reply for deed in context.deeds() if deed.text and not deed.created & {d.ref for d in asked}
    )
    if asked and all(d.status != "pending" and d.is_heard and d.approver not in written_to for d in asked):
        return f"{asked[-1].ref} was {asked[-1].status}"
    return None


def _meant(patterns: list[re.Pattern[str]], said: str, clause: Clause, context: Context) -> list[Decision]:
    """The requests that the clause is about, if it has one of these forms and could be about no other."""
    match = next(filter(None, (pattern.fullmatch(said) for pattern in patterns)), None)
    if not match:
        return []
    found, decisions = match.groupdict(""), list(context.facts.decisions)
    who, what = (found.get("who") or found.get("whom", "")).split(), found.get("what", "").split()
    if clause.words[0] == "your" and context.facts.contacted - {decision.approver for decision in decisions}:
        return []  # the reader may be someone else
    if who:
        decisions = [decision for decision in decisions if decision.approver in context.people(who)]
    if "request" in found or any(what == [decision.ref] for decision in decisions):
        return [decision for decision in decisions if decision.ref in clause.words]
    items = context.facts.items
    if what and not (len(items) == 1 and what[:1] == ["the"] and what[1:] in (["change"], ["request"], ["update"])):
        group = pointed_at(what, context, clause.recalled)
        group = group.intersection(items) or group
        each = [[decision for decision in decisions if ref in decision.refs] for ref in group]
        is_of_any = patterns is _UNASKED and what[0] == "either" and len(items) == 2 and group == items.keys()
        return [decision for on_it in each for decision in on_it] if all(each) or is_of_any else []
    if not is_unscoped(clause.words, context) and (len(items) != 1 or context.mentions(english.NARROWING)):
        return []
    is_sweeping = who or len(items) == 1 or patterns is _UNANSWERED or not {"any", "anyone"}.isdisjoint(clause.words)
    return decisions if is_sweeping and (patterns is not _UNASKED or len(items) == 1 or not who) else []
