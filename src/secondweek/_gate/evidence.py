"""What a revision has that counts, under one policy and at one time, and what it lacks."""

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from secondweek._gate.dossier import Act, Canary, Caution, Override, Revision
from secondweek._gate.needs import DAY, Need, day, gate_command, short
from secondweek._gate.policy import Policy


def speaks_for(canary: Canary, model: str, tools: str, policy: Policy) -> bool:
    plan, proxy = canary.plan.body, policy.rules.proxy
    if canary.is_proxy:
        return proxy.promotes and plan["tools"] == tools and any(fnmatchcase(model, each) for each in proxy.covers)
    return (plan["model"], plan["tools"]) == (model, tools)


@dataclass(frozen=True, slots=True)
class Evidence:
    """`after` is an entry's number: a check that began before it does not count."""

    revision: Revision
    policy: Policy
    now: int
    after: int = 0

    def needs(self) -> list[Need]:
        """Everything that stands between the revision and its promotion."""
        return [*self._of_review(), *self._of_preflight(), *self._of_canary(), *self.of_warnings()]

    def verdicts(self) -> list[Act]:
        """Each reviewer's latest. An author may object, and may not approve."""
        latest: list[Act] = []
        for review in filter(self._by_a_person, self.revision.reviews):
            latest = [*(each for each in latest if not self._is_same(each, review)), review]
        return [each for each in latest if not each.body["approves"] or not self._is_author(each)]

    def preflight(self) -> Act | None:
        counting = (
            each for each in self.revision.preflights if self._counts(each, "preflight", each.body["since"] + 1)
        )
        return max(counting, key=lambda each: each.number, default=None)

    def canaries(self) -> list[Canary]:
        return [
            each
            for each in self.revision.canaries.values()
            if each.outcome == "passed"
            and self._counts(each.plan, "canary", each.plan.number)
            and (not each.is_proxy or self.policy.rules.proxy.promotes)
        ]

    def covers(self, model: str, tools: str) -> bool:
        return any(speaks_for(each, model, tools, self.policy) for each in self.canaries())

    def coverage(self) -> list[dict[str, str]]:
        """The models and tools that may be trained."""
        pairs = (
            (model, each.plan.body["tools"])
            for each in self.canaries()
            for model in (self.policy.rules.proxy.covers if each.is_proxy else [each.plan.body["model"]])
        )
        return [{"model": model, "tools": tools} for model, tools in dict.fromkeys(pairs)]

    def cleared_by(self, caution: Caution) -> Override | None:
        return next((each for each in self._overrides_of(caution) if each.seconded and self.stands(each)), None)

    def stands(self, override: Override) -> bool:
        """It has not expired, been overtaken by a recall, or lost one of its people."""
        acts = [override.asked, *filter(None, [override.seconded])]
        is_current = self.now < override.asked.body["expires"] and override.asked.number > self.revision.recalled_at
        has_owner = self.policy.signers.named(override.asked.body["owner"]) is not None
        is_two = not override.seconded or not (self._is_same(*acts) or self._is_author(override.seconded))
        return is_current and has_owner and is_two and all(map(self._by_a_person, acts))

    def may_be_overridden(self, caution: Caution) -> bool:
        return not caution.is_grave or self.policy.rules.overrides.confirmed_high

    def open_warnings(self) -> list[Caution]:
        accepts_rulings = self.policy.rules.overrides.accept_rulings
        cautions = (each for each in self.revision.cautions.values() if not (each.ruling and accepts_rulings))
        return [each for each in cautions if not self.cleared_by(each)]

    def of_warnings(self) -> Iterator[Need]:
        for caution in self.open_warnings():
            why = f"{caution.id}: {caution.summary}"
            waiting = next((each for each in self._overrides_of(caution) if self.stands(each)), None)
            if not self.may_be_overridden(caution):
                why += " It is confirmed and high, so mend it and submit the new revision."
                yield Need("warning", why, gate_command("submit", self.revision.submitted.body["target"]))
            elif waiting:
                why += f" Override {waiting.asked.number} waits for a second reviewer."
                yield Need("second", why, gate_command("second", waiting.asked.number))
            else:
                ends = [each.asked.body["expires"] for each in self._overrides_of(caution) if each.seconded]
                why += f" Its override expired on {day(max(ends))}." if ends and max(ends) <= self.now else ""
                options = ("--evidence", "FILE", "--reason", "WHY", "--expires", "30d")
                yield Need("warning", why, gate_command("override", self._short, caution.id, *options))

    def canary_command(self, model: str = "MODEL", *more: str) -> str:
        return gate_command("canary", self._short, "--model", model, *more, "--episodes", "FILE")

    def _of_review(self) -> Iterator[Need]:
        verdicts, command = self.verdicts(), gate_command("review", self._short)
        for objection in (each for each in verdicts if not each.body["approves"]):
            why = f"{objection.by.name} rejected it, and only they can lift that: {objection.body['note']}"
            yield Need("review", why, command)
        have, wanted = sum(each.body["approves"] for each in verdicts), self.policy.rules.people.reviews
        if have < wanted:
            authors = " or ".join(dict.fromkeys(author.name for author in self.revision.authors))
            why = f"It has {have} of {wanted} approvals by someone other than {authors}."
            if sum(not self.revision.is_by(person) for person in self.policy.people) < wanted:
                add = (
                    "Too few people are signers. Add a line to gate-signers with a colleague's name and then their "
                    "public key, propose that, and have it seconded."
                )
                yield Need("review", f"{why} {add}", gate_command("policy", "--propose"))
            else:
                yield Need("review", why, command)

    def _of_preflight(self) -> Iterator[Need]:
        if not self.preflight():
            why = self._lapsed("preflight") if self.revision.preflights else "It has had no preflight."
            yield Need("preflight", why, gate_command("preflight", self._short))

    def _of_canary(self) -> Iterator[Need]:
        if self.canaries():
            return
        ran = [each for each in self.revision.canaries.values() if each.result]
        if not ran:
            why = f"It has had no canary.{self._how_to_get_one()}"
        elif ran[-1].is_proxy and not self.policy.rules.proxy.promotes:
            why = f"Its latest canary is a proxy, which this policy does not let promote.{self._how_to_get_one()}"
        elif ran[-1].result and ran[-1].outcome != "passed":
            why = f"Its latest canary did not pass. {ran[-1].result.body['why']}"
        else:
            why = self._lapsed("canary")
        proxy = gate_command("canary", self._short, "--proxy")
        yield Need("canary", why, proxy if self.policy.rules.proxy.promotes else self.canary_command())

    def _how_to_get_one(self) -> str:
        if self.policy.rules.proxy.promotes:
            return ""
        limits = self.policy.rules.canary
        return (
            f" It takes {limits.fewest_episodes:,} episodes of training, and {limits.compared:,} before and after, on "
            "the same tasks and again on others: `gate canary --help` shows how to make them. With no model, --proxy "
            "counts once the policy has proxy.promotes."
        )

    def _lapsed(self, check: str) -> str:
        if self.revision.is_recalled:
            return f"Coming back from a recall takes a new {check}."
        if self.after > self.revision.recalled_at:
            return f"Recertifying takes a new {check}."
        return f"Its {check} no longer counts: it is too old, or the policy for it or its signer has changed."

    def _counts(self, act: Act, section: str, began: int) -> bool:
        person = self.policy.signers.holder(act.key, act.time)
        return (
            began > max(self.after, self.revision.recalled_at)
            and act.body["terms"] == self.policy.terms(section)
            and self.now - act.time <= self.policy.rules.debt.recertify_days * DAY
            and person is not None
            and self.policy.may_run_checks(person)
        )

    def _overrides_of(self, caution: Caution) -> Iterator[Override]:
        for each in self.revision.overrides.values() if self.may_be_overridden(caution) else ():
            if caution.id in each.asked.body["warnings"] and (not caution.is_grave or caution.id in each.grave):
                yield each

    def _by_a_person(self, act: Act) -> bool:
        """What a key signed stops counting when the key is taken off the list."""
        person = self.policy.signers.holder(act.key, act.time)
        return person is not None and not self.policy.is_machine(person)

    def _is_author(self, act: Act) -> bool:
        now = self.policy.signers.holder(act.key, act.time)
        return self.revision.is_by(act.by) or bool(now and self.revision.is_by(now))

    def _is_same(self, one: Act, other: Act) -> bool:
        """By the list as it was or as it is, since two signers may have turned out to be one."""
        now = self.policy.signers.holder(one.key, one.time)
        return one.by.is_(other.by) or bool(now and now.is_(other.by))

    @property
    def _short(self) -> str:
        return short(self.revision.digest)
