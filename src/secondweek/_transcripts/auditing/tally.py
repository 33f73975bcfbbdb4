"""Audits a whole log, and keeps its totals in a fixed amount of memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

from secondweek._agents.chat import Model
from secondweek._transcripts.auditing.asking import NoAnswer, ask
from secondweek._transcripts.auditing.judging import FalseClaim, Kind, false_claims
from secondweek._transcripts.reading import Conversation

EXAMPLES = 3
_MOST_GROUPS = 500
_ASKED_AT_ONCE = 8


@dataclass(frozen=True, slots=True)
class Audited:
    conversation: Conversation
    false_claims: list[FalseClaim]
    model_fault: str | None = None  # why the model did not check it


@dataclass(slots=True)
class Group:
    kind: Kind
    action: str
    episodes: int = 0
    examples: list[tuple[int, FalseClaim]] = field(default_factory=list)  # each with its episode's index


@dataclass
class Tally:
    total: int = 0
    flagged: int = 0
    unreadable: int = 0
    not_asked: int = 0
    formats: Counter[str] = field(default_factory=Counter)
    kinds: Counter[Kind] = field(default_factory=Counter)  # episodes with one
    _groups: dict[tuple[Kind, str], Group] = field(default_factory=dict)

    def add(self, audited: Audited) -> None:
        conversation = audited.conversation
        self.total += 1
        self.flagged += bool(audited.false_claims)
        self.unreadable += bool(conversation.unreadable)
        self.not_asked += bool(audited.model_fault)
        self.formats.update([conversation.format] if not conversation.unreadable else [])
        self.kinds.update({claim.kind for claim in audited.false_claims})
        for key, claim in {self._key(claim): claim for claim in reversed(audited.false_claims)}.items():
            group = self._groups.setdefault(key, Group(*key))
            group.episodes += 1
            if len(group.examples) < EXAMPLES:
                group.examples.append((conversation.index, claim))

    @property
    def groups(self) -> list[Group]:
        """The commonest first."""
        return sorted(self._groups.values(), key=lambda group: (-group.episodes, group.kind, group.action))

    def _key(self, claim: FalseClaim) -> tuple[Kind, str]:
        has_room = (claim.kind, claim.action) in self._groups or len(self._groups) < _MOST_GROUPS
        return claim.kind, claim.action if has_room else "other"


def audit(conversations: Iterable[Conversation], model: Model | None = None) -> Iterator[Audited]:
    """In the log's order."""
    ruled = (Audited(conversation, false_claims(conversation)) for conversation in conversations)
    if model is None:
        yield from ruled
        return
    with ThreadPoolExecutor(_ASKED_AT_ONCE) as pool:
        while batch := list(islice(ruled, 4 * _ASKED_AT_ONCE)):
            yield from pool.map(lambda audited: _with_model(audited, model), batch)


def _with_model(audited: Audited, model: Model) -> Audited:
    conversation, known = audited.conversation, audited.false_claims
    if conversation.unreadable:
        return audited
    try:
        return Audited(conversation, sorted(known + ask(model, conversation, known), key=lambda claim: claim.step))
    except NoAnswer as fault:
        return Audited(conversation, known, str(fault))
