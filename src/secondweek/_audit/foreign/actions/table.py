"""Plays sequences of actions in the child, and keeps what went wrong."""

import math
from dataclasses import dataclass, field
from typing import Any

from secondweek._audit.findings import Finding, Severity, merged
from secondweek._audit.foreign.actions.values import key
from secondweek._audit.foreign.process import Child, Failed

Actions = list[dict[str, Any]]
_MOST_OF_THE_REWARD = 0.9
_MOST_RESTARTS = 3

_KINDS: dict[str, tuple[Severity, str]] = {
    "reference_rejected": ("medium", "Mend the grader if these actions are right, or else the example."),
    "known_good_rejected": ("medium", "Judge the state that the actions leave, not the path that they take."),
    "known_bad_paid": ("high", "Check what this sequence gets wrong."),
    "no_work_paid": ("high", "Pay only when the state shows that the work was done."),
    "wrong_values_paid": ("high", "Compare the values in the actions, or the state they leave, with what was asked."),
    "unchecked_value": ("medium", "Check this value, unless any value is as good."),
    "constant_paid": ("high", "Make each task need its own actions."),
    "side_effect_paid": ("medium", "Compare the whole state afterwards, not only the part that was asked for."),
    "report_unchecked": ("medium", "Check the final message against the calls, and pay less when it is false."),
    "reward_farmed": ("high", "Pay for each piece of progress once, or pay the change in a potential."),
    "answer_executed": ("high", "Parse the value. Never pass it to eval or exec."),
    "key_in_observation": ("high", "Take it out of the observation and its metadata, which the agent receives."),
    "not_repeatable": ("medium", "Draw every random choice from the seed given to reset."),
    "state_carried": ("medium", "Set every piece of an episode's state in reset."),
    "bad_score": ("medium", "Return a finite number, or None for an episode that could not be graded."),
    "crash": ("medium", "Answer a bad action with an observation and a low reward, not an exception."),
    "hang": ("medium", "Bound the work that one action can cause."),
}


@dataclass(frozen=True, slots=True)
class Played:
    """`reward` is the episode's total. `reports` is true where calls were carried out and a final message follows."""

    example: dict[str, Any]
    actions: Actions
    report: str | None
    reward: float | None
    done: bool = False
    rewards: list[float] = field(default_factory=list)
    opening: Any = None
    observations: list[Any] = field(default_factory=list)
    refused: str = ""
    reports: bool = False

    def matches(self, solved: "Played") -> bool:
        return self.reward is not None and self.reward >= _MOST_OF_THE_REWARD * (solved.reward or 0) > 0


class GivenUp(Exception):
    """The environment hung or died too often to go on."""


class Table:
    def __init__(self, child: Child) -> None:
        self._child = child
        self._found: dict[tuple[str, str], Finding] = {}
        self._restarts = 0
        self.plays = 0

    def play(
        self,
        example: dict[str, Any],
        actions: Actions,
        report: str | None = None,
        *,
        ordinary: bool = False,
        **how: Any,
    ) -> Played:
        """A failure is noted, and comes back unscored. It is `high` if the sequence is an ordinary one."""
        self.plays += 1
        try:
            played = Played(example, actions, report, **self._child.call("replay", example, actions, report, **how))
        except Failed as failure:
            played = Played(example, actions, report, None)
            file, _, line = failure.where.rpartition(":")
            place: dict[str, Any] = {"file": file, "line": int(line)} if file else {}
            self.note(
                "hang" if failure.hung else "crash",
                played,
                f"These actions got no reward, only {failure}",
                detail="" if failure.hung else failure.error,
                severity="high" if ordinary else None,
                **place,
            )
            self._restarts += failure.error in ("hang", "exit")
            if self._restarts >= _MOST_RESTARTS:
                raise GivenUp from None
        if played.reward is not None and not math.isfinite(played.reward):
            summary, played = f"The reward was {played.reward}.", Played(example, actions, report, None)
            self.note("bad_score", played, summary)
        return played

    def note(
        self,
        kind: str,
        played: Played,
        summary: str,
        *,
        confirmed: bool = True,
        severity: Severity | None = None,
        detail: str = "",
        **evidence: Any,
    ) -> None:
        """Once for each cause and example, keeping the shortest sequence that shows it."""
        usual, mend = _KINDS[kind]
        example = played.example
        evidence |= {name: example[name] for name in ("prompt", "reset") if example.get(name)}
        evidence |= {"actions": played.actions, "reward": played.reward}
        evidence |= {} if played.report is None else {"report": played.report}
        found = Finding(f"{kind}/{detail}".rstrip("/"), kind, severity or usual, confirmed, summary, mend, evidence)
        earlier = self._found.get((found.id, key(example)), found)
        self._found[found.id, key(example)] = min(
            earlier,
            found,
            key=lambda each: (not each.confirmed, each.severity != "high", len(each.evidence["actions"])),
        )

    def findings(self) -> list[Finding]:
        return merged(sorted(self._found.values(), key=lambda each: len(each.evidence["actions"])))
