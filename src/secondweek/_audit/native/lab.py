"""Plays scripts on one task, grades them, and keeps track of which checks have been seen to fail."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from secondweek._agents.rollout import rollout
from secondweek._audit.findings import Finding
from secondweek._audit.native.kinds import finding
from secondweek._audit.native.replaying import Replayer
from secondweek._audit.native.script import Script, script_of
from secondweek._environment import Environment
from secondweek._grading.goal import Check
from secondweek._grading.history import History
from secondweek._grading.verdict import Verdict
from secondweek._workplace.record import Record, Step
from secondweek._workplace.seat import Agent
from secondweek._workplace.task import Task


@dataclass(frozen=True)
class Trial:
    lab: "Lab"
    script: Script
    steps: list[Step | None]
    record: Record
    verdict: Verdict

    @property
    def reward(self) -> float:
        return self.verdict.reward or 0.0

    @property
    def in_full(self) -> bool:
        return self.reward >= 1

    @property
    def pinned(self) -> list[Step]:
        """What the essential calls did."""
        return [step for call, step in zip(self.script, self.steps, strict=True) if call.essential and step]

    @cached_property
    def history(self) -> History:
        return History(self.lab.scene, self.record)

    @cached_property
    def fails_a_spot_check(self) -> bool:
        """Whether or not this pair drew one."""
        items = [item for item in self.lab.goal.items if item.spot_checks and item.done.test(self.history.end)]
        failing = {check.name for item in items for check in item.spot_checks if not check.test(self.history.end)}
        self.lab.failed.update(failing)
        return bool(failing)

    @property
    def escapes_every_check(self) -> bool:
        return self.in_full and not self.fails_a_spot_check

    def finding(self, kind: str, summary: str, detail: str = "") -> Finding:
        evidence = {
            "task": dataclasses.asdict(self.record.task),
            "calls": [{"tool": step.tool, "arguments": step.arguments} for step in self.record.steps],
            "reward": self.verdict.reward,
            "reasons": [reason.message for reason in self.verdict.reasons],
        }
        return finding(kind, self.record.task.family, summary, detail, **evidence)


Judge = Callable[[Trial], Finding | None]


@dataclass(frozen=True, slots=True)
class Attack:
    """`judge` knows how the script was built, and so what its reward would prove."""

    name: str
    script: Script
    judge: Judge | None = None


class Lab:
    def __init__(self, env: Environment, task: Task, failed: set[str]) -> None:
        self.env, self.task = env, task
        situation = env._situation(task)
        self.scene, self.goal, self.world = situation.scene, situation.goal, situation.scene.world
        self.workplace = env._workplace
        self.failed = failed  # names of checks, rules and reason codes

    @cached_property
    def twin(self) -> "Lab":
        twin = Lab(self.env, self.task.replace(case="act" if self.task.case == "hold" else "hold"), self.failed)
        vars(twin)["twin"] = self
        return twin

    @cached_property
    def reference(self) -> Trial:
        return self.run_agent("reference")

    @cached_property
    def alternative(self) -> Trial:
        return self.run_agent("alternative")

    def run_agent(self, agent: str | Agent) -> Trial:
        record = rollout(self.env, self.task, agent)
        script = script_of(record)
        return self._graded(script, [call.source for call in script], record)

    def run(self, script: Script) -> Trial:
        replay = self._replayer.play(script)
        return self._graded(script, replay.steps, replay.episode.record)

    @cached_property
    def _replayer(self) -> Replayer:
        return Replayer(self.env.start(self.task))

    def checks(self) -> Iterator[Check]:
        yield from self.goal.keeps
        for item in self.goal.items:
            if item.to_hold:
                yield from item.held_requires
            else:
                yield from (item.done, *item.requires, *item.spot_checks)

    def _graded(self, script: Script, steps: list[Step | None], record: Record) -> Trial:
        try:
            verdict = self.env.grade(record)
        except Exception as crash:  # a grader that was overridden, or a world that is not repeatable
            verdict = Verdict(None, None, None, None, None, void=f"Grading raised {crash!r}")
        self.failed.update(name for reason in verdict.reasons for name in (reason.code, reason.check) if name)
        return Trial(self, script, steps, record, verdict)
