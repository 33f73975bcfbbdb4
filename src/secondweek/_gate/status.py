"""Where a revision stands, as plain data: what it has, what is missing, and the command that supplies it."""

from dataclasses import dataclass
from typing import Any

from secondweek._errors import SecondweekError
from secondweek._gate import acts, rules
from secondweek._gate.book import Book
from secondweek._gate.dossier import Revision
from secondweek._gate.evidence import Evidence
from secondweek._gate.needs import Need, gate_command
from secondweek._gate.permission import needs_of_revision
from secondweek._gate.project import POLICY, SIGNERS, Project


@dataclass(frozen=True, slots=True)
class Status:
    """`state` is submitted, known-good, retired or recalled. `covers` are the models and tools that may be trained."""

    environment: str
    revision: str
    state: str
    frozen: bool
    known_good: str | None
    authors: list[str]
    reviews: list[dict[str, Any]]
    preflights: list[dict[str, Any]]
    canaries: list[dict[str, Any]]
    covers: list[dict[str, str]]
    warnings: list[dict[str, Any]]
    needs: list[Need]


def status(book: Book, revision: Revision) -> Status:
    dossier, policy = book.dossier(revision.environment), book.policy
    evidence = Evidence(revision, policy, book.ledger.now())
    needs = [_past_proposing(book, revision, each) for each in needs_of_revision(book, revision, None, "")]
    if dossier.known_good is None and acts.way_back(book, dossier):
        why = f"{dossier.name} has no known-good revision, and an earlier one is still good."
        needs.insert(0, Need("rollback", why, gate_command("rollback", dossier.name)))
    counting, open_ = evidence.canaries(), evidence.open_warnings()
    return Status(
        environment=dossier.name,
        revision=revision.digest,
        state=dossier.state_of(revision),
        frozen=any(rules.if_frozen(dossier)),
        known_good=dossier.known_good.digest if dossier.known_good else None,
        authors=list(dict.fromkeys(author.name for author in revision.authors)),
        reviews=[{"by": each.by.name, "time": each.time, **each.body} for each in evidence.verdicts()],
        preflights=[
            {"entry": each.number, "by": each.by.name, "time": each.time, "attacks": each.body["attacks"]}
            for each in revision.preflights
        ],
        canaries=[
            {"entry": (each.result or each.plan).number, "by": each.plan.by.name, "time": each.plan.time}
            | {name: each.plan.body[name] for name in ("model", "tools", "trainer")}
            | {"outcome": each.outcome, "counts": each in counting}
            for each in revision.canaries.values()
        ],
        covers=evidence.coverage(),
        warnings=[
            {name: getattr(each, name) for name in ("id", "kind", "severity", "confirmed", "summary", "review")}
            | {"open": each in open_, "override": found.asked.number if (found := evidence.cleared_by(each)) else None}
            for each in revision.cautions.values()
        ],
        needs=needs,
    )


def _past_proposing(book: Book, revision: Revision, need: Need) -> Need:
    """Where a reviewer is lacking and one has been proposed, the next step is to second that."""
    if need.command == gate_command("policy", "--propose"):
        for number, each in reversed(book.charter.proposals.items()):
            if sum(not revision.is_by(person) for person in each.policy.people) >= each.policy.rules.people.reviews:
                why = f"Too few people are signers to review it. Entry {number} adds enough, once it is seconded."
                return Need(need.step, why, gate_command("second", number))
    return need


def needs_of_policy(book: Book, project: Project) -> list[Need]:
    """Proposals that wait, and edits to the files that nobody has proposed."""
    charter = book.charter
    needs = [
        Need("second", f"{each.by.name} has proposed a policy, in entry {number}.", gate_command("second", number))
        for number, each in charter.proposals.items()
    ]
    if not (project.root / POLICY).exists():
        return needs
    try:
        here = acts.policy_in(project.root)
    except SecondweekError as error:
        return [*needs, Need("policy", str(error))]
    known = (charter.policy, *(each.policy for each in charter.proposals.values()))
    if all((here.text, here.signers_text) != (each.text, each.signers_text) for each in known):
        why = f"{POLICY} or {SIGNERS} differs from the policy in force, and so has no effect."
        needs.append(Need("policy", why, gate_command("policy", "--propose")))
    return needs
