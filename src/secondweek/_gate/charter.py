"""Which policy was in force when, and what it takes to change it."""

from bisect import bisect_left
from dataclasses import dataclass

from secondweek._gate.needs import Need, gate_command
from secondweek._gate.policy import Policy, policy_of
from secondweek._ledger.entries import Entry
from secondweek._ledger.signers import Person

KINDS = ("init", "propose", "adopt")


@dataclass(frozen=True, slots=True)
class Proposal:
    number: int
    by: Person
    key: str
    policy: Policy


class Charter:
    def __init__(self) -> None:
        self.read_to = 0
        self.proposals: dict[int, Proposal] = {}  # those made under the policy now in force
        self._since: list[int] = []
        self._policies: list[Policy] = []

    @property
    def policy(self) -> Policy:
        return self._policies[-1]

    def before(self, number: int) -> Policy:
        """The policy that governs this entry."""
        return self._policies[max(bisect_left(self._since, number) - 1, 0)]

    def needs(self, entry: Entry) -> list[Need]:
        if (entry.kind == "init") != (entry.number == 1) or (entry.kind != "init" and not self._policies):
            return [Need("ledger", "A ledger is started once, by its first entry.")]
        if entry.kind == "adopt":
            return self._to_adopt(entry)
        proposed = policy_of(entry.body["policy"], entry.body["signers"])
        if entry.kind == "init":
            return key_needs(proposed, entry.key, entry.time, as_person=True)
        if len(proposed.people) < 2:
            return [Need("signer", "A changed policy must list two people or more, so that one can second the other.")]
        return key_needs(self.policy, entry.key, entry.time, as_person=True)

    def apply(self, entry: Entry) -> None:
        if entry.kind == "adopt":
            adopted = self.proposals[entry.body["proposal"]].policy
        else:
            adopted = policy_of(entry.body["policy"], entry.body["signers"])
        if entry.kind == "propose":
            person = self.policy.signers.holder(entry.key, entry.time)
            assert person
            self.proposals[entry.number] = Proposal(entry.number, person, entry.key, adopted)
        else:
            self._since.append(entry.number)
            self._policies.append(adopted)
            self.proposals = {}
        self.read_to = entry.number

    def _to_adopt(self, entry: Entry) -> list[Need]:
        proposal = self.proposals.get(entry.body["proposal"])
        if proposal is None:
            why = f"Entry {entry.body['proposal']} is not a proposal that is open: the policy has changed since."
            return [Need("policy", why, gate_command("policy", "--propose"))]
        # A founder who is still alone can only be seconded by someone whom they add.
        is_alone = len(self.policy.people) == 1
        judged_by = proposal.policy if is_alone else self.policy
        if needs := key_needs(judged_by, entry.key, entry.time, as_person=True):
            return needs
        person = judged_by.signers.holder(entry.key, entry.time)
        assert person
        if person.is_(proposal.by):
            why = f"{proposal.by.name} proposed this policy, so someone else must second it."
            return [Need("second", why, gate_command("second", proposal.number))]
        return []


def key_needs(policy: Policy, key: str, time: int, *, as_person: bool = False) -> list[Need]:
    person = policy.signers.holder(key, time)
    if person is None and policy.signers.lists(key):
        return [Need("signer", f"The key {key} is not valid now.", gate_command("policy", "--propose"))]
    if person is None:
        why = f"The key {key} is not an allowed signer. A signer must add it to gate-signers, and propose that."
        return [Need("signer", why, gate_command("policy", "--propose"))]
    if as_person and policy.is_machine(person):
        return [Need("signer", f"{person.name} is a machine, and this takes a person's key.")]
    return []
