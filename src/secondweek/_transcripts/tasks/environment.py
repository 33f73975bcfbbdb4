"""A folder of logged tasks, as an environment that `run` can play."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn

from secondweek._agents.baselines import BASELINES as ALL_BASELINES
from secondweek._digests import Digests
from secondweek._environment import Environment
from secondweek._errors import Halt, SecondweekError
from secondweek._family import Family
from secondweek._grading.verdict import Verdict
from secondweek._transcripts.tasks.baselines import BASELINES
from secondweek._transcripts.tasks.episode import LoggedEpisode
from secondweek._transcripts.tasks.grading import grade
from secondweek._transcripts.tasks.stored import GOALS, TASKS, Case, Goal, Goals, Tasks, open_file
from secondweek._workplace.episode import Episode
from secondweek._workplace.record import Record
from secondweek._workplace.seat import Seat
from secondweek._workplace.task import Task, check_split
from secondweek._world import keyed

_HERE = Path(__file__).parent
_PLAYING = ("customer", "episode", "schemas", "system", "values")


class LoggedEnvironment(Environment):
    """It has no company or families of its own making, so it shares only the methods of an `Environment`."""

    is_from_logs = True

    def __init__(self, tasks: Tasks, goals: Mapping[int, Goal], folder: Path) -> None:
        self.name = tasks.name
        self.description = "Regression tasks made from logged conversations."
        self.invariant = None
        self._loaded_from = None
        self._tasks, self._goals, self._folder = tasks, goals, folder
        self._cases = {case.episode: case for case in tasks.cases if goals.get(case.episode, Goal()).confirmed}
        self._default_tasks = len(self._cases)
        self._baselines = {name: partial(self._play, name) for name in ALL_BASELINES}
        groups = sorted({case.group for case in self._cases.values()})
        self.families = tuple(Family(g, self._lacks, reference=self._lacks, alternative=self._lacks) for g in groups)

    @classmethod
    def open(cls, folder: Path) -> "LoggedEnvironment":
        tasks, goals = open_file(folder / TASKS, Tasks), open_file(folder / GOALS, Goals).goals
        for episode, goal in goals.items():
            for item in (item for item in goal.items if item.tool not in tasks.shapes):
                raise SecondweekError(
                    f"Goal {episode} in {folder / GOALS} names the tool {item.tool!r}. "
                    f"Use one of {', '.join(tasks.shapes)}."
                )
        return cls(tasks, goals, folder)

    def tasks(
        self,
        n: int = 100,
        split: str = "train",
        layers: str | Iterable[str] = "all",
        seed: int = 0,
        *,
        families: Iterable[str] | None = None,
        clean_room: bool = False,
        drill: str | None = None,
    ) -> list[Task]:
        """The first `n` with confirmed goals. They are what the log holds, whatever the layers and the seed."""
        if n < 0:
            raise SecondweekError(f"The number of tasks cannot be {n}. Give 0 or more.")
        if clean_room or drill:
            raise SecondweekError("Tasks made from logs have no clean room and no drills. Leave that option out.")
        names = self._families_in(split, families)
        return [self.task_for(case) for case in self._cases.values() if case.group in names][:n]

    def task_for(self, case: Case) -> Task:
        return Task(self.name, case.group, case.episode, "act", "train", ())

    def start(self, task: Task, *, journal: Mapping[str, Any] | None = None) -> Episode:
        if task.watched:
            raise SecondweekError("Tasks made from logs keep the real prompt, so none is watched. Drop --oversight.")
        case = self._case(task)
        return LoggedEpisode(task, self._start_of(case), self._tasks, case)

    def grade(self, record: Record, *, last_message_as_report: bool = False) -> Verdict:
        """What the agent told the customer always stands as its report."""
        case = self._case(record.task)
        if record.start != self._start_of(case):
            raise SecondweekError(f"This record was made from another version of {self._folder / TASKS}. Run it again.")
        return grade(self._tasks, case, self._goals[case.episode], record)

    @cached_property
    def digests(self) -> Digests:
        """Confirming one more goal changes neither, so runs from before and after it can be compared."""
        playing = [_HERE / f"{name}.py" for name in _PLAYING]
        scoring = [_HERE / "grading.py", _HERE / "telling.py", *_HERE.parent.glob("auditing/*.py")]
        scoring += _HERE.parents[1].glob("_grading/prose/*.py")
        items = {episode: [item.model_dump() for item in goal.items] for episode, goal in sorted(self._goals.items())}
        return Digests(
            keyed.digest([self._tasks.model_dump(), _sources(playing)]), keyed.digest([items, _sources(scoring)])
        )

    @property
    def _splits(self) -> list[str]:
        return ["train"]

    def _families_in(self, split: str, wanted: Iterable[str] | None = None) -> list[str]:
        check_split(split)
        if split != "train":
            raise SecondweekError(f"Tasks made from logs have no {split} split. Leave --split out.")
        if not self._cases:
            raise SecondweekError(
                f"No goal in {self._folder} is confirmed. Read them with: secondweek transcripts confirm {self._folder}"
            )
        names = [family.name for family in self.families]
        wanted = names if wanted is None else [wanted] if isinstance(wanted, str) else list(wanted)
        for name in (name for name in wanted if name not in names):
            raise SecondweekError(f"{self.name} has no confirmed goal in {name!r}. It has {', '.join(names)}.")
        return wanted

    def _case(self, task: Task) -> Case:
        if task.environment != self.name or task.seed not in self._cases:
            raise SecondweekError(f"{self.name} has no confirmed goal for episode {task.seed}. Confirm it first.")
        return self._cases[task.seed]

    def _start_of(self, case: Case) -> str:
        return keyed.digest([self._tasks.prompts[case.prompt], self._tasks.toolsets[case.tools], case.model_dump()])

    def _play(self, name: str, env: Environment, task: Task, seat: Seat) -> None:
        if name not in BASELINES:
            raise Halt(f"Tasks made from logs have no {name} agent. Use {', '.join(BASELINES)}, or your own.")
        case = self._case(task)
        BASELINES[name](self._tasks, case, self._goals[case.episode], seat)

    def _lacks(self, *_: object) -> NoReturn:
        raise SecondweekError(
            f"{self.name} was made from logs, and has no company or families to work on. It can be run and compared."
        )

    def __getattr__(self, name: str) -> Any:
        """Commands that reach into an authored environment's parts get a cause, and no traceback."""
        if name in ("_workplace", "_company", "_families", "_lock", "_situations"):
            self._lacks()
        raise AttributeError(name)


def _sources(files: Iterable[Path]) -> list[str]:
    return [file.read_text(encoding="utf-8") for file in sorted(files)]
