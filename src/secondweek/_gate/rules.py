"""Whether an entry about an environment may be added. The same rules are applied again whenever it is read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from secondweek._gate.charter import key_needs
from secondweek._gate.dossier import Dossier, Revision
from secondweek._gate.evidence import Evidence
from secondweek._gate.needs import DAY, Need, gate_command, short
from secondweek._gate.policy import Policy
from secondweek._ledger.entries import Entry
from secondweek._ledger.signers import Person

_FOR_PEOPLE = ("submit", "review", "override", "second", "thaw")


@dataclass(frozen=True, slots=True)
class _Case:
    entry: Entry
    by: Person
    policy: Policy
    dossier: Dossier

    @property
    def revision(self) -> Revision:
        return self.dossier.revisions[self.entry.revision]

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.revision, self.policy, self.entry.time)


def needs_of(entry: Entry, policy: Policy, dossier: Dossier) -> list[Need]:
    """Nothing, if the entry is in order."""
    if needs := key_needs(policy, entry.key, entry.time, as_person=entry.kind in _FOR_PEOPLE):
        return needs
    by = policy.signers.holder(entry.key, entry.time)
    assert by
    return list(_RULES[entry.kind](_Case(entry, by, policy, dossier)))


def to_promote(dossier: Dossier, revision: Revision, policy: Policy, now: int) -> list[Need]:
    needs = [*if_frozen(dossier), *Evidence(revision, policy, now).needs()]
    if revision.is_recalled:
        assert revision.recall
        why = f"{revision.recall.by.name} recalled it: {revision.recall.body['reason']}"
        needs.append(Need("recertify", why, gate_command("recertify", short(revision.digest))))
    return needs


def for_recertifying(revision: Revision, policy: Policy, now: int) -> Evidence:
    """Only checks that are newer than its last certification count."""
    return Evidence(revision, policy, now, revision.certified.number if revision.certified else 0)


def if_frozen(dossier: Dossier) -> Iterator[Need]:
    for freeze in dossier.freezes:
        why = f"{freeze.by.name} froze {dossier.name}: {freeze.body['reason']} They, or any two people, can thaw it."
        yield Need("thaw", why, gate_command("thaw", dossier.name))


def _anyone(case: _Case) -> Iterator[Need]:
    return iter(())


def _review(case: _Case) -> Iterator[Need]:
    is_lifting = any(each.by.is_(case.by) and not each.body["approves"] for each in case.evidence.verdicts())
    if case.entry.body["approves"] and case.revision.is_by(case.by) and not is_lifting:
        why = f"{case.by.name} is an author of this revision, so someone else must review it."
        yield Need("review", why, gate_command("review", short(case.entry.revision)))


def _check(case: _Case) -> Iterator[Need]:
    if not case.policy.may_run_checks(case.by):
        yield Need("signer", f"The policy lets only {', '.join(case.policy.rules.people.runners)} run checks.")


def _canary(case: _Case) -> Iterator[Need]:
    canary, body = case.revision.canaries[case.entry.body["plan"]], case.entry.body
    if canary.result or canary.plan.key != case.entry.key:
        yield Need("canary", "A canary has one result, signed by the key that signed its plan.")
    is_handed_in = canary.plan.body["trainer"] == "episodes"  # any others were played after the plan
    if is_handed_in and body["outcome"] == "passed" and body["episodes"] in case.dossier.episodes_used:
        why = "These episodes were already the evidence of another canary. Train the slice again, with another seed."
        yield Need("canary", why, case.evidence.canary_command())


def _override(case: _Case) -> Iterator[Need]:
    body, limits = case.entry.body, case.policy.rules.overrides
    for name, kind in body["warnings"].items():
        caution = case.revision.cautions[name]
        if not case.evidence.may_be_overridden(caution):
            yield Need("warning", f"{name} is confirmed and high, which this policy lets nobody override. Mend it.")
        if not caution.review or kind != caution.kind:
            yield Need("warning", f"{name} has had no automatic review.")
    owner = case.policy.signers.named(body["owner"])
    if owner is None or case.policy.is_machine(owner):
        yield Need("owner", f"The owner, {body['owner']}, is not a person on the list of signers.")
    if not body["evidence"] or not body["reason"].strip():
        yield Need("evidence", "An override takes evidence and a reason.")
    if not 0 < body["expires"] - case.entry.time <= limits.most_days * DAY:
        yield Need("expiry", f"An override must expire within the next {limits.most_days} days.")


def _second(case: _Case) -> Iterator[Need]:
    override = case.revision.overrides[case.entry.body["override"]]
    owner = case.policy.signers.named(override.asked.body["owner"])
    if override.seconded:
        yield Need("second", f"{override.seconded.by.name} has already seconded it.")
    elif owner is None or not case.evidence.stands(override):
        yield Need("expiry", "This override has lapsed. Ask for a new one.")
    elif case.by.is_(override.asked.by) or case.by.is_(owner) or case.revision.is_by(case.by):
        why = f"{case.by.name} asked for this override, owns it or wrote the revision, so someone else must second it."
        yield Need("second", why, gate_command("second", override.asked.number))


def _promote(case: _Case) -> Iterator[Need]:
    yield from to_promote(case.dossier, case.revision, case.policy, case.entry.time)


def _recertify(case: _Case) -> Iterator[Need]:
    revision = case.revision
    if not revision.certified and not revision.recall:
        yield Need("promote", "It has never been promoted.", gate_command("promote", short(revision.digest)))
        return
    yield from if_frozen(case.dossier)
    yield from for_recertifying(revision, case.policy, case.entry.time).needs()
    if revision.is_recalled and (revision.is_by(case.by) or case.policy.is_machine(case.by)):
        why = "A recalled revision is brought back by a person who is not its author."
        yield Need("signer", why, gate_command("recertify", short(revision.digest)))


def _rollback(case: _Case) -> Iterator[Need]:
    revision = case.revision
    if revision.is_recalled or not revision.certified:
        verb = "recertify" if revision.is_recalled else "promote"
        why = f"{short(revision.digest)} is {'recalled' if revision.is_recalled else 'not one that was promoted'}."
        yield Need(verb, why, gate_command(verb, short(revision.digest)))
    elif not any(each is revision for each in case.dossier.promoted):
        why = f"{short(revision.digest)} is not on the way back, so it takes a promotion."
        yield Need("promote", why, gate_command("promote", short(revision.digest)))
    else:
        yield from case.evidence.of_warnings()


_RULES: dict[str, Callable[[_Case], Iterator[Need]]] = {
    "submit": _anyone,
    "review": _review,
    "preflight": _check,
    "plan": _check,
    "canary": _canary,
    "override": _override,
    "second": _second,
    "promote": _promote,
    "recertify": _recertify,
    "rollback": _rollback,
    "recall": _anyone,
    "freeze": _anyone,
    "thaw": _anyone,
}
KINDS = tuple(_RULES)
