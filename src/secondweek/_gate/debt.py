"""Counts the review debt: `with Project.around().open() as book: debt(book)`."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from secondweek._gate.book import Book
from secondweek._gate.charter import Charter
from secondweek._gate.dossier import Dossier, Revision
from secondweek._gate.evidence import Evidence
from secondweek._gate.needs import DAY, Need, gate_command
from secondweek._gate.owed import Certified, Debt, Exposed, Overridden, Repeated, Unreviewed
from secondweek._gate.policy import Policy
from secondweek._ledger import steps
from secondweek._ledger.entries import Damaged

__all__ = ["Debt", "debt"]

# Preflights and canaries are most of a ledger's bulk, and no part of its debt.
_KINDS = ("submit", "review", "override", "second", "promote", "recertify", "rollback", "recall", "freeze", "thaw")


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Looking for cycles among so many new objects would double the time, and there are none."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def debt(book: Book) -> Debt:
    charter, now = book.charter, book.ledger.now()
    policy, dossiers = charter.policy, _dossiers(book, charter)
    limits = policy.rules.debt
    since = now - limits.window_days * DAY
    revisions = {digest: each for dossier in dossiers for digest, each in dossier.revisions.items()}
    unreviewed = [each for dossier in dossiers for each in _unreviewed(dossier, policy, now)]
    overrides = [each for dossier in dossiers for each in _overrides(dossier, policy, now)]
    hours, ungated_hours, exposed = steps.exposure(book.ledger, since)
    ungated = [Exposed(getattr(revisions.get(r), "environment", None), r, spent, runs) for r, spent, runs in exposed]
    refusals = _refusals(policy, len(unreviewed), sum(each.state == "standing" for each in overrides), ungated_hours)
    return Debt(
        time=now,
        limits=limits.model_dump(),
        unreviewed=sorted(unreviewed, key=lambda each: -each.days),
        overrides=sorted(overrides, key=lambda each: each.expires),
        repeated=_repeated(list(revisions.values()), policy, since),
        environments=sorted((_certified(each, policy, now) for each in dossiers), key=lambda each: -(each.days or 0)),
        hours=hours,
        ungated_hours=ungated_hours,
        ungated=sorted(ungated, key=lambda each: (-each.hours, each.revision)),
        refusals=refusals,
    )


def _refusals(policy: Policy, unreviewed: int, overrides: int, hours: float) -> list[Need]:
    limits, command = policy.rules.debt, gate_command("debt", signed=False)
    exposure = f"hours of training on ungated revisions in {limits.window_days} days"
    totals = (
        ("unreviewed", unreviewed, "unreviewed changes", "Review each environment's newest revision"),
        ("overrides", overrides, "standing overrides", "Promote revisions that need none"),
        ("ungated_hours", hours, exposure, "Wait for them to age out"),
    )
    return [
        Need(
            "debt",
            f"There are {total:,g} {what}, and the limit is {limit:,g}. {mend}, or raise debt.{name} in the policy.",
            command,
        )
        for name, total, what, mend in totals
        if total > (limit := getattr(limits, name))
    ]


def _dossiers(book: Book, charter: Charter) -> list[Dossier]:
    dossiers: dict[str, Dossier] = {}
    for entry in book.ledger.unchecked(_KINDS):
        if entry.environment not in dossiers:
            dossiers[entry.environment] = Dossier(entry.environment)
        person = charter.before(entry.number).signers.holder(entry.key, entry.time)
        person = person or book.charter.before(entry.number).signers.holder(entry.key, entry.time)  # newly added
        try:
            if person is None:
                raise KeyError(entry.key)
            dossiers[entry.environment].apply(entry, person)
        except (KeyError, TypeError):
            raise Damaged(f"entry {entry.number} is malformed, or is by no signer.") from None
    return [dossiers[name] for name in sorted(dossiers)]


def _unreviewed(dossier: Dossier, policy: Policy, now: int) -> list[Unreviewed]:
    """Those since the last revision that was reviewed, since a review is of the whole of its content."""
    found = []
    for revision in reversed(dossier.revisions.values()):
        if revision.certified or Evidence(revision, policy, now).verdicts():
            break
        if not revision.recall:
            submitted = revision.submitted
            found.append(Unreviewed(dossier.name, revision.digest, submitted.by.name, (now - submitted.time) // DAY))
    return found


def _overrides(dossier: Dossier, policy: Policy, now: int) -> list[Overridden]:
    """On the known-good revision and the newest. An expired one is listed until another takes its place."""
    found, newest = [], next(reversed(dossier.revisions.values()), None)
    for revision in {
        each.digest: each for each in (dossier.known_good, newest) if each and not each.is_recalled
    }.values():
        evidence = Evidence(revision, policy, now)
        live = {number: each for number, each in revision.overrides.items() if evidence.stands(each)}
        covered = {name for each in live.values() for name in each.asked.body["warnings"]}
        for number, each in revision.overrides.items():
            body, second = each.asked.body, each.seconded.by.name if each.seconded else None
            if number in live or (second and not covered.issuperset(body["warnings"])):
                state = "expired" if number not in live else "standing" if second else "waiting"
                parts = (list(body["warnings"]), body["owner"], second, body["reason"], body["expires"], state)
                found.append(Overridden(number, dossier.name, revision.digest, *parts))
    return found


def _repeated(revisions: list[Revision], policy: Policy, since: int) -> list[Repeated]:
    """An override counts for the teams of its owner and of whoever asked, so naming another owner hides nothing."""
    counts = Counter[tuple[str, str]]()
    for asked in (each.asked for revision in revisions for each in revision.overrides.values()):
        if asked.time >= since:
            people = (asked.by, policy.signers.named(asked.body["owner"]) or asked.by)
            teams = {team for person in people for team in policy.teams_of(person)}
            counts.update(
                (team, kind) for team in sorted(teams) for kind in sorted(set(asked.body["warnings"].values()))
            )
    return [Repeated(*pair, count) for pair, count in counts.most_common() if count >= policy.rules.overrides.flag_at]


def _certified(dossier: Dossier, policy: Policy, now: int) -> Certified:
    good = dossier.known_good
    if good is None or good.certified is None:
        return Certified(dossier.name, None, None, False, bool(dossier.freezes))
    age = now - good.certified.time
    return Certified(
        dossier.name, good.digest, age // DAY, age > policy.rules.debt.recertify_days * DAY, bool(dossier.freezes)
    )
