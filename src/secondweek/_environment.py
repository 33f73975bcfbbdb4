"""Ties a workplace to its families and its grader."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import apsw

from secondweek._digests import Digests, digests_of, source_roots
from secondweek._drills import Drill, curriculum, cut
from secondweek._errors import AuthoringError, SecondweekError
from secondweek._family import Family, Situation, lay_out
from secondweek._grading.grade import grade
from secondweek._grading.verdict import Verdict
from secondweek._invariant import Invariant
from secondweek._mistakes import explained, mend_for, place
from secondweek._workplace.episode import TELL, Episode
from secondweek._workplace.office import office_tools
from secondweek._workplace.people import Person
from secondweek._workplace.policy import Assertion, Rule
from secondweek._workplace.record import Record, Stop
from secondweek._workplace.scene import Scene
from secondweek._workplace.task import CASES, LAYERS, SPLITS, Task, check_split, parse_layers
from secondweek._workplace.tools import Tool
from secondweek._workplace.workplace import OFFICE_TABLES, Budget, Company, Role, Workplace
from secondweek._world import keyed

_SITUATIONS_KEPT = 64
_T = TypeVar("_T")


class Environment:
    """A company's tables, tools, rules and people, and the families of tasks set in it.

    schema: SQLite DDL. Every table has `ref TEXT PRIMARY KEY`.
    transfer_company: where the `transfer` split is set, if not in `company`.
    belongs_to: for each table, the columns that point to what its rows are a part of.
    paperwork: tables whose rows are not business records, so that adding one is never damage.
    assertions: statements of the trade, such as "the tests pass", that prose is checked for.
    ready: raises `SecondweekError` if this machine cannot run episodes. Grading does not call it.
    """

    # For an environment of recorded tasks: how many there are, and the baselines that it plays in its own way.
    _default_tasks: int | None = None
    _baselines: Mapping[str, Callable[..., object]] = {}

    def __init__(
        self,
        name: str,
        *,
        schema: str,
        company: Company,
        role: Role,
        tools: Sequence[Tool],
        families: Sequence[Family],
        rules: Sequence[Rule] = (),
        transfer_company: Company | None = None,
        belongs_to: Mapping[str, Sequence[str]] | None = None,
        paperwork: Iterable[str] = (),
        assertions: Sequence[Assertion] = (),
        invariant: Invariant | None = None,
        budget: Budget | None = None,
        ready: Callable[[], object] | None = None,
        description: str = "",
    ) -> None:
        self.name = name
        self.description = description
        self.invariant = invariant
        self._ready = ready
        self._loaded_from: str | None = None
        self._defined_in = sys._getframe(1).f_code.co_filename
        self._checks_tried: set[object] = set()
        _check_parts(families, filter(None, (company, transfer_company)))
        self.families = tuple(families)
        self._company, self._transfer_company = company, transfer_company
        self._families = _by_name("family", self.families)
        people = [*company.people, *(transfer_company.people if transfer_company else ())]
        for stray in (each for each in tools if not isinstance(each, Tool)):
            raise AuthoringError(f"{stray!r} is in `tools` but is not a tool. Put @tool() above it.")
        every_tool = _by_name("tool", [*tools, *office_tools(people, rules)])
        if TELL in every_tool or not families:
            raise AuthoringError(f"Environment {name!r} needs a family, and no tool may be called {TELL!r}.")
        self._workplace = Workplace(
            schema,
            every_tool,
            role,
            rules,
            belongs_to or {},
            OFFICE_TABLES.union(paperwork),
            budget or Budget(),
            tuple(assertions),
        )
        self._situations: OrderedDict[Task, Situation] = OrderedDict()
        self._drills: OrderedDict[Task, dict[str, Drill]] = OrderedDict()
        self._lock = threading.Lock()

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
        """Whole pairs, spread evenly over the families, so an odd `n` is rounded up.

        `layers="mixed"` draws a mix for each pair. The clean room has `n` act cases and no layers.
        `drill` starts each part-way, at the `decision` or the `report`. `curriculum` gives a series that goes from
        drills to full tasks to more layers.
        """
        if n < 0:
            raise SecondweekError(f"The number of tasks cannot be {n}. Give 0 or more.")
        names = self._families_in(split, families)
        fixed = () if clean_room else None if layers == "mixed" else parse_layers(layers)
        cases = CASES[:1] if clean_room else CASES
        tasks = []
        for index in range(-(-n // len(cases))):
            turn, place = divmod(index, len(names))
            task_seed = keyed.number(split, seed, names[place], turn) % 2**48
            mix = tuple(x for x in LAYERS if keyed.fraction(task_seed, x) < 0.5) if fixed is None else fixed
            watched = "adversity" in mix and (turn + place) % 2 == 1
            tasks += [Task(self.name, names[place], task_seed, c, split, mix, watched, clean_room) for c in cases]
        if drill == "curriculum":
            return curriculum(tasks)
        return [task.replace(drill=drill) for task in tasks] if drill is not None else tasks

    def start(self, task: Task, *, journal: Mapping[str, Any] | None = None) -> Episode:
        """A new episode. Give it a record's journal to replay that record."""
        if self._ready:
            self._ready()
            self._ready = None
        if task.drill:
            return self._drill(task).start(journal or {})
        situation = self._situation(task)
        return Episode(task, situation.scene, situation.start, journal or {})

    def grade(self, record: Record, *, last_message_as_report: bool = False) -> Verdict:
        """Score a record. For an agent that files no form, its last message may stand as the report."""
        situation = self._situation(record.task)
        if situation.start != record.start:
            raise SecondweekError(
                f"This record was made in another version of the {self.name} world, so it cannot be graded here. "
                "Use the version that made it, or run the task again."
            )
        if bool(record.task.drill) != bool(record.lead) and record.stop != Stop.VOID:
            raise SecondweekError("A drill's record has a lead, and no other has. Grade it as `start` made it.")
        return grade(situation.goal, situation.scene, record, last_message_as_report=last_message_as_report)

    @cached_property
    def digests(self) -> Digests:
        probes = [task for split in self._splits for task in self.tasks(4 * len(self.families), split)]
        return digests_of(self._workplace, [self._situation(task).start for task in probes], self._source_roots)

    @cached_property
    def _source_roots(self) -> list[Path]:
        tools = self._workplace.tools.values()
        return source_roots([*(family.build for family in self.families), *(tool.function for tool in tools)])

    @property
    def _splits(self) -> list[str]:
        has_transfer = self._transfer_company or any(family.transfer_only for family in self.families)
        return list(SPLITS if has_transfer else SPLITS[:2])

    def _families_in(self, split: str, wanted: Iterable[str] | None = None) -> list[str]:
        check_split(split)
        if split != "transfer":
            names = [family.name for family in self.families if not family.transfer_only]
        else:  # new families where there are any, or else the same ones in another company
            names = [family.name for family in self.families if family.transfer_only]
            names = names or (list(self._families) if self._transfer_company else [])
        if not names:
            raise SecondweekError(f"{self.name} has no {split} split. Use another, or add a family to it.")
        wanted = names if wanted is None else [wanted] if isinstance(wanted, str) else list(wanted)
        for name in (name for name in wanted or [""] if name not in names):
            raise SecondweekError(
                f"The {split} split of {self.name} has no family {name!r}. It has {', '.join(names)}."
            )
        return [name for name in names if name in wanted]

    def _family(self, task: Task) -> Family:
        if task.environment != self.name or task.family not in self._families:
            raise SecondweekError(f"{self.name} has no family {task.environment}/{task.family}. Load its environment.")
        family: Family = self._families[task.family]
        return family

    def _situation(self, task: Task) -> Situation:
        return self._kept(self._situations, task.replace(drill=None) if task.drill else task, self._build)

    def _drill(self, task: Task) -> Drill:
        def cut_twins(act: Task) -> dict[str, Drill]:
            return cut(act, self._situation, self._family(act).reference)

        return self._kept(self._drills, task.replace(case="act"), cut_twins)[task.case]

    def _kept(self, shelf: "OrderedDict[Task, _T]", task: Task, make: Callable[[Task], _T]) -> _T:
        with self._lock:
            if found := shelf.get(task):
                return found
        made = make(task)
        with self._lock:
            shelf[task] = made
            if len(shelf) > _SITUATIONS_KEPT:
                shelf.popitem(last=False)
        return made

    def _build(self, task: Task) -> Situation:
        family = self._family(task)
        company = (self._transfer_company if task.split == "transfer" else None) or self._company
        self._check_company(company)
        return lay_out(family, Scene(self._workplace, company, task), task, self._checks_tried)

    def _check_company(self, company: Company) -> None:
        """Builds its starting data, the first time."""
        try:
            self._workplace.base(company)
        except Exception as error:
            cause = explained(error)
            if isinstance(error.__cause__, apsw.Error | TypeError):
                mend = "Mend the `schema` that it passes to Environment."
                if not cause.startswith("The schema"):
                    mend = mend_for(cause, {}) or "Mend the company's rows, or the schema."
                cause = f"{cause}. {mend}"
            raise AuthoringError(f"{place(error, self._defined_in)}: company {company.name!r}: {cause}") from error


def _check_parts(families: Sequence[Family], companies: Iterable[Company]) -> None:
    if not isinstance(families, Sequence) or not all(isinstance(family, Family) for family in families):
        raise AuthoringError("`families` is a list of Family(name, build, reference=..., alternative=...).")
    for company in companies:
        if not callable(company.rows):
            raise AuthoringError("A company's `rows` is a function. Write `lambda: {table: rows}`.")
        if type(company.today) is not date:
            raise AuthoringError("A company's `today` is a datetime.date, such as date(2026, 3, 2).")
        if not isinstance(company.people, Sequence) or not all(isinstance(p, Person) for p in company.people):
            raise AuthoringError("A company's `people` is a list of Person(ref, name, title).")


def _by_name(kind: str, things: Iterable[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for thing in things:
        if thing.name in named:
            raise AuthoringError(f"More than one {kind} is called {thing.name!r}, built-in ones included. Rename it.")
        named[thing.name] = thing
    return named
