"""Which of an environment's tasks to export."""

from dataclasses import dataclass

from secondweek._agents.rollout import rollout
from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._grading.verdict import Verdict
from secondweek._workplace.record import Record
from secondweek._workplace.task import Task, check_split


@dataclass(frozen=True, slots=True)
class Selection:
    """With no `splits`, every split that has one of the families."""

    n: int = 20
    splits: tuple[str, ...] = ()
    layers: str = "all"
    seed: int = 0
    families: tuple[str, ...] = ()
    clean_room: bool = False
    drill: str | None = None

    def tasks(self, env: Environment) -> dict[str, list[Task]]:
        if getattr(env, "is_from_logs", False):
            raise SecondweekError(
                f"{env.name} was made from logs, and cannot be exported as tasks. "
                "Share the folder itself: `secondweek run` plays it anywhere."
            )
        if self.n < 1:
            raise SecondweekError(f"-n is {self.n}. Give 1 or more.")
        for split in self.splits:
            check_split(split)
        known = [family.name for family in env.families]
        for name in (name for name in self.families if name not in known):
            raise SecondweekError(f"{env.name} has no family {name!r}. It has {', '.join(known)}.")
        found = {}
        for split in dict.fromkeys(self.splits or env._splits):
            families = [name for name in self.families if name in env._families_in(split)]
            if families or self.splits or not self.families:
                found[split] = self._of(env, split, families or list(self.families))
        return found

    def _of(self, env: Environment, split: str, families: list[str]) -> list[Task]:
        return env.tasks(
            self.n,
            split,
            self.layers,
            self.seed,
            families=families or None,
            clean_room=self.clean_room,
            drill=self.drill,
        )


def solved(env: Environment, task: Task, solution: str = "reference") -> tuple[Record, Verdict]:
    """A solution that loses reward must not be handed on as one."""
    record = rollout(env, task, solution)
    verdict = env.grade(record)
    if verdict.reward != 1:
        cause = verdict.void or record.stop_detail or next((reason.message for reason in verdict.reasons), "")
        raise SecondweekError(
            f"The {solution} solution of {task.family} does not earn full reward on task {task.id}: "
            f"{cause.rstrip('.')}. Mend what `secondweek audit` finds, then export again."
        )
    return record, verdict
