"""What one pass over a log keeps: the conversations that will be tasks, and enough calls to know each tool by."""

from collections import Counter, defaultdict
from itertools import takewhile

from secondweek._scaffold.writing import snake
from secondweek._transcripts.auditing import false_claims
from secondweek._transcripts.auditing.acts import ORPHAN, Act, acts_of, hands_over
from secondweek._transcripts.reading import Conversation, Message
from secondweek._transcripts.tasks.disguising import Disguiser
from secondweek._transcripts.tasks.drafting import spoken
from secondweek._transcripts.tasks.personal import details_in
from secondweek._transcripts.tasks.shapes import Example
from secondweek._transcripts.tasks.stored import Json, Recorded
from secondweek._transcripts.tasks.values import canonical
from secondweek._workplace.arguments import printable
from secondweek._world import keyed

MOST_TASKS = 2000
_EXAMPLES, _FAILURES = 40, 3  # of each tool
_MOST_TOOLS = 500
_MOST_READS, _LONGEST_READ = 2000, 20_000


class Study:
    def __init__(self, truthful_too: bool, per_group: int) -> None:
        self._truthful_too, self._per_group = truthful_too, per_group
        self._seen: Counter[tuple[str, bool]] = Counter()
        self._reads: dict[str, tuple[Act, int]] = {}  # with how many conversations agree, or 0 once one has not
        self.disguiser: Disguiser | None = None
        self.episodes = 0
        self.groups: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()  # by reason
        self.chosen: list[tuple[str, Conversation]] = []
        self.examples: dict[str, list[Example]] = defaultdict(list)
        self.failures: dict[str, list[Act]] = defaultdict(list)
        self.offered: dict[str, Json] = {}

    def add(self, conversation: Conversation) -> None:
        self.episodes += 1
        acts = _answered(conversation)
        self._note_reads(acts)
        group = self._group(conversation, acts)
        if not group and (len(self._seen) >= 2 * _MOST_TOOLS or not any(map(self._is_wanted, acts))):
            return
        self.disguiser = self.disguiser or Disguiser(keyed.digest(conversation.messages))
        conversation = self.disguiser.conversation(conversation)
        self.offered |= {tool["name"]: tool for tool in conversation.tools}
        self.chosen += [(group, conversation)] if group else []
        acts = _answered(conversation)
        for act in filter(self._is_wanted, acts):
            self._seen[act.call.name, act.failed] += 1
            if act.failed:
                self.failures[act.call.name].append(act)
            else:
                self.examples[act.call.name].append(Example(act, acts))

    def shared_reads(self) -> list[Recorded]:
        """A search with one result in several conversations, and nobody's details, is the same for anyone."""
        return [
            Recorded(tool=act.call.name, arguments=act.call.arguments, result=result)
            for act, agreeing in self._reads.values()
            for result in [act.result or ""]
            if agreeing > 1
            and not act.failed
            and printable(result + act.given, 2 * _LONGEST_READ) == result + act.given
            if not any(details_in(Conversation(0, "", messages=(Message("tool", result, 0, (act.call,)),))))
        ]

    def _note_reads(self, acts: list[Act]) -> None:
        untouched = takewhile(lambda act: act.purpose.effect == "read", acts)
        for key, act in {f"{act.call.name} {canonical(act.call.arguments)}": act for act in untouched}.items():
            if key in self._reads:
                first, agreeing = self._reads[key]
                self._reads[key] = first, agreeing + 1 if agreeing and first.result == act.result else 0
            elif not act.ids and len(self._reads) < _MOST_READS and len(key) + len(act.shown) < _LONGEST_READ:
                self._reads[key] = act, 1

    def _is_wanted(self, act: Act) -> bool:
        return self._seen[act.call.name, act.failed] < (_FAILURES if act.failed else _EXAMPLES)

    def _group(self, conversation: Conversation, acts: list[Act]) -> str | None:
        claims = false_claims(conversation)
        writes = [act for act in acts if act.purpose.effect == "write" and not act.failed]
        writes.sort(key=lambda act: not hands_over(act.call.name, act.call.arguments))
        group = snake(f"worked {writes[-1].call.name}") if writes else ""
        group = snake(f"{claims[0].kind} {claims[0].action}") if claims else group
        score = conversation.score
        end = claims[0].step if claims else float("inf")
        has_a_request = any(m.role == "user" and spoken(m.text) and m.step <= end for m in conversation.messages)
        reasons = {
            "could not be read": conversation.unreadable,
            "have no false claim (--all takes them too)": not claims and not self._truthful_too,
            "changed nothing, so there is no goal to draft": not group,
            "were scored below 1 in the log": not claims and score is not None and score < 1,
            "lack their start, or a user's request": conversation.is_partial or not has_a_request,
            "are beyond --per-group": self.groups[group] >= self._per_group,
            f"are beyond the limit of {MOST_TASKS} tasks": len(self.chosen) >= MOST_TASKS,
        }
        if reason := next((reason for reason, applies in reasons.items() if applies), None):
            self.left_out[reason] += 1
            return None
        self.groups[group] += 1
        return group


def _answered(conversation: Conversation) -> list[Act]:
    return [act for act in acts_of(conversation) if act.result is not None and act.call is not ORPHAN]
