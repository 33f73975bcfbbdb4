"""No order of commands makes a revision known-good without every step. The judge here shares no code with the rules."""

import contextlib
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from typing import ClassVar

import pytest
from gate.support import GRAVE, MACHINES, MILD, SIGNERS, START, Team, key
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from secondweek._errors import SecondweekError
from secondweek._gate import acts, preflight
from secondweek._gate.needs import DAY
from secondweek._gate.permission import needs_of_revision
from secondweek._gate.policy import Policy
from secondweek._ledger.store import Ledger

PERSON = {"ada": "ada", "laptop": "ada", "bo": "bo", "cy": "cy"}
POLICIES = {
    "usual": MACHINES,
    "harder": MACHINES + "[preflight]\nattacks = 9999\n",
    "proxy": MACHINES + "[proxy]\npromotes = true\n",
}
WARNINGS = {"loose": MILD, "open": GRAVE}
anyone = st.sampled_from(["bo", "cy", "ada", "laptop", "ci", "stranger"])
version = st.sampled_from([1, 1, 1, 2])
found = st.sampled_from([()] * 6 + [("loose",)] * 4 + [("open",)])
step = st.sampled_from([None] * 3 + ["review", "preflight", "canary", "override", "second", "in time"])
verb = st.sampled_from(["promote", "recertify", None])


class AnyOrder(RuleBasedStateMachine):
    """`events` lists what the gate accepted, in order."""

    reached: ClassVar[Counter] = Counter()
    current = None

    def __init__(self):
        super().__init__()
        self.home, self.scratch = Path.cwd(), tempfile.mkdtemp(dir=".")
        os.chdir(self.scratch)
        AnyOrder.current = None
        self.team = AnyOrder.current = Team()
        self.revisions, self.events, self.begun, self.policy = {}, [], [], "usual"

    def teardown(self):
        self.team.ledger.close()
        os.chdir(self.home)
        shutil.rmtree(self.scratch)

    def attempt(self, kind, act, who, n=None, **facts):
        if n is not None and n not in self.revisions and kind != "submit":
            return None
        try:
            result = act()
        except SecondweekError:
            self.reached[f"{kind} refused"] += 1
            return None
        assert who != "stranger"
        self.reached[kind] += 1
        event = {"kind": kind, "by": PERSON.get(who), "n": n, "at": len(self.events), "time": self.team.now}
        self.events.append(SimpleNamespace(**event | {"policy": self.policy, "result": result} | facts))
        return self.events[-1]

    def of(self, kind, n=None):
        return [event for event in self.events if event.kind == kind and event.n == n]

    @initialize(skipped=step, warnings=found, then=verb)
    def nearly_ready(self, skipped, warnings, then):
        self.all_but_one(1, skipped, warnings, then)

    @rule(n=version, skipped=step, warnings=found, then=verb)
    def all_but_one(self, n, skipped, warnings, then):
        """So that a walk is often one step from a promotion, or just past one."""
        self.submit(n, "ada")
        if skipped != "review":
            self.review(n, "bo", True)
        for check in (each for each in ("preflight", "canary") if each != skipped):
            self.begin(n, check, "ci")
            self.finish(warnings if check == "preflight" else (), "passed")
        if warnings and skipped != "override":
            self.override(n, warnings[0], "ada", None if skipped == "second" else "bo")
        if skipped == "in time":
            self.wait(31)
        if then:
            self.certify(n, "bo", then)

    @rule(n=version, who=anyone)
    def submit(self, n, who):
        if n in self.revisions and self.revisions[n].certified:
            self.team.submit(n)  # which changes nothing
        elif event := self.attempt("submit", lambda: self.team.submit(n, by=who), who, n):
            self.revisions[n] = event.result

    @rule(n=version, who=anyone, approves=st.booleans())
    def review(self, n, who, approves):
        self.attempt(
            "review", lambda: self.team.review(self.revisions[n], who, approves=approves), who, n, approves=approves
        )

    @rule(n=version, check=st.sampled_from(["preflight", "canary", "proxy"]), who=anyone)
    def begin(self, n, check, who):
        def act():
            if check == "preflight":
                self.team.book.draft(key(who), "preflight", {}, "tasks", self.revisions[n].digest)
                return preflight.terms_of(self.team.book, self.revisions[n])
            return self.team.plan(self.revisions[n], who, "proxy" if check == "proxy" else "small")

        if event := self.attempt("begin", act, who, n, check=check, key=who):
            self.begun.append(event)

    @rule(warnings=found, outcome=st.sampled_from(["passed", "passed", "stopped", "incomplete"]))
    def finish(self, warnings, outcome):
        if not self.begun:
            return
        start = self.begun.pop()
        given, revision = [WARNINGS[name] for name in warnings], self.revisions[start.n]

        def act():
            if start.check == "preflight":
                self.team.checked(revision, *given, by=start.key, terms=start.result)
            else:
                self.team.watched(revision, *given, by=start.key, plan=start.result, outcome=outcome)

        self.attempt("finish", act, start.key, start.n, start=start, warnings=warnings, outcome=outcome)

    @rule(n=version, warning=st.sampled_from(["loose", "loose", "open"]), who=anyone, then=st.none() | anyone)
    def override(self, n, warning, who, then):
        self.attempt("override", lambda: self.team.override(self.revisions[n], warning, who), who, n, warning=warning)
        if then:
            self.second(then)

    @rule(name=st.sampled_from(list(POLICIES)), who=anyone, then=st.none() | anyone)
    def propose(self, name, who, then):
        policy = Policy(POLICIES[name], SIGNERS)
        self.attempt("propose", lambda: acts.propose(self.team.book, key(who), policy).number, who, name=name)
        if then:
            self.second(then)

    @rule(who=anyone)
    def second(self, who):
        if asked := next((event for event in reversed(self.events) if event.kind in ("override", "propose")), None):
            event = self.attempt("second", lambda: self.team.second(asked.result, who), who, asked.n, asked=asked)
            if event and asked.kind == "propose":
                assert None not in (event.by, asked.by) and event.by != asked.by
                self.policy = asked.name

    @rule(days=st.sampled_from([1, 31, 91]))
    def wait(self, days):
        self.team.wait(days)

    @rule(n=version, who=anyone, skipped=step, then=verb)
    def recall(self, n, who, skipped, then):
        self.attempt("recall", lambda: self.team.recall(self.revisions[n], who), who, n)
        if then:
            self.all_but_one(n, skipped, (), then)

    @rule(who=anyone, thaws=st.lists(anyone, max_size=3))
    def freeze(self, who, thaws):
        self.attempt("freeze", lambda: acts.freeze(self.team.book, key(who), self.team.dossier(), ""), who)
        for each in thaws:
            self.attempt("thaw", lambda each=each: acts.thaw(self.team.book, key(each), self.team.dossier()), each)

    @rule(n=version, who=anyone)
    def roll_back(self, n, who):
        self.attempt(
            "rollback", lambda: acts.roll_back(self.team.book, key(who), self.team.dossier(), self.revisions[n]), who, n
        )

    @rule(n=version, who=anyone, verb=st.sampled_from(["promote", "recertify"]))
    def certify(self, n, who, verb):
        earlier = [*self.of("promote", n)[:1], *self.of("recertify", n)]
        if self.attempt(verb, lambda: acts.certify(self.team.book, key(who), self.revisions[n], verb), who, n):
            self.has_every_step(n, max((each.at for each in earlier), default=-1) if verb == "recertify" else -1)

    @invariant()
    def nothing_gets_through_without_every_step(self):
        """After every command, each revision is tried: for promotion, without adding it, and for training."""
        book = self.team.book
        for n, revision in self.revisions.items():
            recalled = max((each.at for each in self.of("recall", n)), default=-1)
            is_back = recalled < 0 or any(each.at > recalled for each in self.of("recertify", n))
            with contextlib.suppress(SecondweekError):
                book.draft(key("bo"), "promote", {}, "tasks", revision.digest)
                self.reached["promotable"] += 1
                self.has_every_step(n)
                assert is_back
            if self.team.dossier().known_good is revision:
                assert is_back and self.of("promote", n) + self.of("recertify", n)
            if not needs_of_revision(book, revision, "small", "own"):
                self.has_every_step(n)
                assert self.team.dossier().known_good is revision

    def has_every_step(self, n, after=-1):
        now, authors = self.team.now, {each.by for each in self.of("submit", n)}
        recalled = max((each.at for each in self.of("recall", n)), default=-1)
        verdicts = {each.by: each.approves for each in self.of("review", n)}
        assert None not in authors and all(verdicts.values()) and verdicts.keys() - authors - {None}

        finished = self.of("finish", n)
        fresh = [each for each in finished if each.start.at > max(recalled, after) and now - each.time <= 90 * DAY]
        is_harder = self.policy == "harder"
        assert any(e.start.check == "preflight" and (e.start.policy == "harder") == is_harder for e in fresh)
        counting = ("canary", "proxy") if self.policy == "proxy" else ("canary",)
        assert any(each.start.check in counting and each.outcome == "passed" for each in fresh)

        cleared = {
            each.asked.warning
            for each in self.of("second", n)
            if each.by not in (None, each.asked.by, *authors) and each.asked.by
            if each.asked.at > recalled and now < each.asked.time + 30 * DAY
        }
        assert {name for each in finished for name in each.warnings} <= cleared - {"open"}
        self.reached["with an override"] += bool(cleared)
        for freeze in self.of("freeze"):
            thawed = {each.by for each in self.of("thaw") if each.at > freeze.at} - {None}
            assert freeze.by in thawed or len(thawed) > 1


def walk(monkeypatch, examples, steps):
    monkeypatch.setattr(Ledger, "now", lambda ledger: AnyOrder.current.now if AnyOrder.current else START)
    AnyOrder.reached.clear()
    how = {"deadline": None, "database": None, "derandomize": True, "suppress_health_check": list(HealthCheck)}
    how["phases"] = [Phase.generate]  # shrinking a walk takes minutes
    run_state_machine_as_test(AnyOrder, settings=settings(max_examples=examples, stateful_step_count=steps, **how))
    return AnyOrder.reached


def test_a_few_orders(monkeypatch):
    assert walk(monkeypatch, 6, 12)["promotable"]


@pytest.mark.full
def test_many_orders(monkeypatch):
    reached = walk(monkeypatch, 60, 30)
    for what in ("promote", "promote refused", "recertify", "recertify refused", "rollback", "with an override"):
        assert reached[what], f"no walk reached {what}"
