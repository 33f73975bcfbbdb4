"""What the ledger says of one environment: its entries, folded in order. Nothing is judged here."""

from dataclasses import dataclass, field
from typing import Any

from secondweek._ledger.entries import Entry
from secondweek._ledger.signers import Person

PROXY = "proxy"
OWN_TOOLS = "own"


@dataclass(slots=True)
class Act:
    """An entry, and who signed it."""

    number: int
    time: int
    by: Person
    key: str
    body: dict[str, Any]


@dataclass(slots=True)
class Caution:
    """A warning from a preflight or a canary. `review` is what its automatic review found."""

    id: str
    kind: str
    severity: str
    confirmed: bool
    summary: str
    review: str
    ruling: str | None = None

    @property
    def is_grave(self) -> bool:
        return self.confirmed and self.severity == "high"


@dataclass(slots=True)
class Override:
    """The body has `warnings` (each id with its kind), `owner`, `reason`, `evidence` and `expires`."""

    asked: Act
    grave: frozenset[str]  # those that were known to be grave when it was asked for
    seconded: Act | None = None


@dataclass(slots=True)
class Canary:
    """The plan has `model`, `tools`, `trainer`, `terms`, `limits` and `quality`; the result has `outcome`."""

    plan: Act
    result: Act | None = None

    @property
    def is_proxy(self) -> bool:
        return bool(self.plan.body["trainer"] == PROXY)

    @property
    def outcome(self) -> str:
        """passed, stopped or incomplete; or open, while it has no result."""
        return str(self.result.body["outcome"]) if self.result else "open"


@dataclass(slots=True)
class Revision:
    digest: str
    environment: str
    submitted: Act
    authors: list[Person]
    reviews: list[Act] = field(default_factory=list)
    preflights: list[Act] = field(default_factory=list)
    canaries: dict[int, Canary] = field(default_factory=dict)
    cautions: dict[str, Caution] = field(default_factory=dict)
    overrides: dict[int, Override] = field(default_factory=dict)
    certified: Act | None = None  # its first promotion, or its latest recertification
    recall: Act | None = None  # its latest, even if it has come back since

    @property
    def is_recalled(self) -> bool:
        return self.recall is not None and (self.certified is None or self.certified.number < self.recall.number)

    @property
    def recalled_at(self) -> int:
        """No evidence from before this entry counts."""
        return self.recall.number if self.recall else 0

    def is_by(self, person: Person) -> bool:
        return any(map(person.is_, self.authors))


@dataclass(slots=True)
class Dossier:
    name: str
    revisions: dict[str, Revision] = field(default_factory=dict)  # in the order of submission
    known_good: Revision | None = None
    promoted: list[Revision] = field(default_factory=list)  # the way back, latest last
    freezes: list[Act] = field(default_factory=list)  # those that stand
    thaws: list[Act] = field(default_factory=list)
    episodes_used: set[str] = field(default_factory=set)
    read_to: int = 0

    def state_of(self, revision: Revision) -> str:
        if revision.is_recalled:
            return "recalled"
        if revision is self.known_good:
            return "known-good"
        return "retired" if revision.certified else "submitted"

    def apply(self, entry: Entry, by: Person) -> None:
        act = Act(entry.number, entry.time, by, entry.key, entry.body)
        if entry.kind == "submit":
            self._submit(entry.revision, act)
        elif entry.kind == "freeze":
            self.freezes, self.thaws = [*self.freezes, act], []
        elif entry.kind == "thaw":
            # One person lifts their own freeze, and two lift anyone's.
            is_seconded = any(not each.by.is_(by) for each in self.thaws)
            self.freezes = [] if is_seconded else [each for each in self.freezes if not each.by.is_(by)]
            self.thaws = [*self.thaws, act] if self.freezes else []
        elif entry.kind in ("promote", "recertify", "rollback", "recall"):
            self._move(entry.kind, self.revisions[entry.revision], act)
        else:
            self._file(entry.kind, self.revisions[entry.revision], act)
        self.read_to = entry.number

    def _submit(self, digest: str, act: Act) -> None:
        if (revision := self.revisions.get(digest)) is None:
            revision = self.revisions[digest] = Revision(digest, self.name, act, [])
        revision.authors += [act.by, *(self.revisions[each].submitted.by for each in act.body["carries"])]

    def _move(self, kind: str, revision: Revision, act: Act) -> None:
        if kind == "recall":
            revision.recall = act
            self.known_good = None if self.known_good is revision else self.known_good
            return
        if kind == "recertify" or (kind == "promote" and not revision.certified):  # a second one restarts no clock
            revision.certified = act
        if kind == "rollback":  # so that a second rollback goes further back, not forward again
            while self.promoted and self.promoted[-1] is not revision:
                self.promoted.pop()
        if kind != "recertify" or self.known_good is None:
            self.known_good = revision
            self.promoted.append(revision)

    def _file(self, kind: str, revision: Revision, act: Act) -> None:
        if kind == "review":
            revision.reviews.append(act)
        elif kind == "preflight":
            revision.preflights.append(act)
        elif kind == "plan":
            revision.canaries[act.number] = Canary(act)
        elif kind == "canary":
            revision.canaries[act.body["plan"]].result = act
            self.episodes_used.update([act.body["episodes"]] if act.body["outcome"] == "passed" else ())
        elif kind == "override":
            known = (revision.cautions.get(each) for each in act.body["warnings"])
            revision.overrides[act.number] = Override(
                act, frozenset(each.id for each in known if each and each.is_grave)
            )
        elif kind == "second":
            revision.overrides[act.body["override"]].seconded = act
        else:
            raise KeyError(kind)
        if kind in ("preflight", "canary"):
            for caution in (Caution(**fields) for fields in act.body["warnings"]):
                # A warning is never lost or softened by running the check again.
                earlier = revision.cautions.get(caution.id)
                revision.cautions[caution.id] = earlier if earlier and earlier.is_grave else caution
