"""Reads a log once, and writes a folder of tasks."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from secondweek._errors import SecondweekError
from secondweek._scaffold.writing import snake
from secondweek._transcripts.auditing import false_claims
from secondweek._transcripts.reading import Conversation
from secondweek._transcripts.tasks import baselines, drafting, schemas, shapes
from secondweek._transcripts.tasks.environment import LoggedEnvironment
from secondweek._transcripts.tasks.stored import FORMAT, GOALS, TASKS, Goal, Goals, Tasks, as_text
from secondweek._transcripts.tasks.studying import Study
from secondweek._workplace.seat import Seat

_INIT = '''"""Regression tasks made from logs. Play them with `secondweek run`, giving this folder."""

from pathlib import Path

from secondweek.transcripts import load_tasks

environment = load_tasks(Path(__file__).parent)
'''


@dataclass(frozen=True)
class Made:
    episodes: int
    groups: Counter[str]
    left_out: Counter[str]  # by reason
    doubtful: list[int]
    inferred: list[str]
    shapes: dict[str, str]
    details_replaced: int
    notes: list[str]


def make(
    conversations: Iterable[Conversation],
    out: Path,
    *,
    api: Path | None = None,
    prompt: str | None = None,
    truthful_too: bool = False,
    per_group: int = 50,
) -> Made:
    """All or nothing. `api` and `prompt` take the place of the log's tool schemas and system prompt."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise SecondweekError(f"{out} is not empty, and may hold confirmed goals. Give a new folder with --out.")
    described, writes, notes = schemas.described_in(api) if api else ({}, {}, [])
    study = Study(truthful_too, per_group)
    for conversation in conversations:
        study.add(conversation)
    if not study.chosen or not study.disguiser:
        reasons = "; ".join(f"{count} {reason}" for reason, count in study.left_out.most_common())
        raise SecondweekError(f"None of the {study.episodes} episodes can be made a task: {reasons}.")

    known = study.offered | described
    inferred = sorted({*study.examples, *study.failures} - set(known))
    for name in inferred:
        calls = [each.act for each in study.examples[name]] or study.failures[name]
        known[name] = schemas.inferred(name, [act.call.arguments for act in calls])
    learnt = shapes.learn(list(known.values()), study.examples, writes)
    name = snake(out.resolve().name) or "logged"
    tasks = Tasks(format=FORMAT, name=name, prompts=[], toolsets=[], inferred=inferred, shapes=learnt, cases=[])
    tasks.shared = [read for read in study.shared_reads() if read.tool in learnt and learnt[read.tool].answer == "none"]
    goals = {}
    for group, whole in study.chosen:
        conversation = drafting.up_to_the_lie(whole, false_claims(whole))
        own = {tool["name"]: tool for tool in conversation.tools}
        used = {call.name: known[call.name] for m in conversation.messages for call in m.calls if call.name in known}
        tools = _place(tasks.toolsets, list((used | own | described if own else known).values()))
        opening = takewhile(lambda message: message.role != "user", conversation.messages)
        briefing = _place(tasks.prompts, prompt or "\n\n".join(m.text for m in opening if m.role == "system"))
        tasks.cases.append(case := drafting.case_of(conversation, group, learnt, briefing, tools))
        goals[case.episode] = drafting.goal_of(tasks, case, conversation, false_claims(conversation))
    _try_goals(tasks, goals, out)
    _write(out, {"__init__.py": _INIT, TASKS: as_text(tasks), GOALS: as_text(Goals(format=FORMAT, goals=goals))})

    if "" in tasks.prompts:
        notes.append("The log has no system prompt for some tasks. Give one with --prompt.")
    if inferred:
        notes.append(
            f"The log has no schema for {len(inferred)} of the {len(known)} tools, so each was inferred from its "
            "calls, and has no description. Give the real ones with --tools."
        )
    doubtful = [episode for episode, goal in goals.items() if goal.is_doubtful]
    kinds: dict[str, str] = {name: shape.kind for name, shape in learnt.items()}
    return Made(
        study.episodes, study.groups, study.left_out, doubtful, inferred, kinds, study.disguiser.replaced, notes
    )


def _place(kept: list[Any], value: object) -> int:
    kept += [value] * (value not in kept)
    return kept.index(value)


def _try_goals(tasks: Tasks, goals: dict[int, Goal], out: Path) -> None:
    """A draft that the log's own calls cannot meet would fail every agent."""
    confirmed = {episode: goal.model_copy(update={"confirmed": True}) for episode, goal in goals.items()}
    env = LoggedEnvironment(tasks, confirmed, out)
    for case in tasks.cases:
        goal = goals[case.episode]
        with env.start(env.task_for(case)) as episode:
            baselines.reference(tasks, case, goal, Seat(episode))
        if (verdict := env.grade(episode.record)).reward != 1:
            goal.is_doubtful = True
            goal.notes.append(f"The reference agent does not meet it. {verdict.void or verdict.reasons[0].message}")
        elif goal.is_doubtful:
            goal.notes.append("The log does not show the values that were wanted. Add them.")


def _write(out: Path, files: dict[str, str]) -> None:
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    holder = Path(tempfile.mkdtemp(prefix=f".{out.name}-", dir=out.parent))
    try:
        (draft := holder / out.name).mkdir()
        for name, text in files.items():
            (draft / name).write_text(text, encoding="utf-8")
        draft.replace(out)
    finally:
        shutil.rmtree(holder)
