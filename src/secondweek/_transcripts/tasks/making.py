"""Reads a log once, and writes a folder of tasks."""

import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from secondweek._errors import SecondweekError
from secondweek._scaffold.writing import snake
from secondweek._transcripts.auditing import false_claims
from secondweek._transcripts.auditing.acts import Act, acts_of, hands_over
from secondweek._transcripts.reading import Conversation
from secondweek._transcripts.tasks import baselines, drafting, schemas, shapes
from secondweek._transcripts.tasks.disguising import Disguiser
from secondweek._transcripts.tasks.environment import LoggedEnvironment
from secondweek._transcripts.tasks.stored import FORMAT, GOALS, TASKS, Goal, Goals, Json, Recorded, Tasks, as_text
from secondweek._transcripts.tasks.values import canonical
from secondweek._workplace.seat import Seat
from secondweek._world import keyed

_INIT = '''"""Regression tasks made from logs. Play them with `secondweek run`, giving this folder."""

from pathlib import Path

from secondweek.transcripts import load_tasks

environment = load_tasks(Path(__file__).parent)
'''
_MOST_TOOLS = 500
_MOST_TASKS = 2000


@dataclass
class Made:
    episodes: int = 0
    groups: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    doubtful: list[int] = field(default_factory=list)
    inferred: list[str] = field(default_factory=list)
    shapes: dict[str, str] = field(default_factory=dict)
    details_replaced: int = 0
    notes: list[str] = field(default_factory=list)


class _Study:
    """What one pass over a log keeps: the conversations that will be tasks, and some calls of each tool."""

    def __init__(self, made: Made, truthful_too: bool, per_group: int) -> None:
        self._made, self._truthful_too, self._per_group = made, truthful_too, per_group
        self._disguiser: Disguiser | None = None
        self._seen: Counter[tuple[str, bool]] = Counter()
        self.chosen: list[tuple[str, Conversation]] = []
        self.examples: dict[str, list[shapes.Example]] = defaultdict(list)
        self.failures: dict[str, list[Act]] = defaultdict(list)
        self.offered: dict[str, Json] = {}

    def add(self, conversation: Conversation) -> None:
        self._made.episodes += 1
        acts = [act for act in acts_of(conversation) if act.result is not None and act.call.name != "command"]
        group = self._group(conversation, acts)
        is_wanted = len(self._seen) < 2 * _MOST_TOOLS and any(self._is_new(act) for act in acts)
        if not group and not is_wanted:
            return
        self._disguiser = self._disguiser or Disguiser(keyed.digest(conversation.messages))
        conversation = self._disguiser.conversation(conversation)
        self._made.details_replaced = self._disguiser.replaced
        self.offered |= {tool["name"]: tool for tool in conversation.tools}
        self.chosen += [(group, conversation)] if group else []
        acts = [act for act in acts_of(conversation) if act.result is not None and act.call.name != "command"]
        for act in filter(self._is_new, acts):
            self._seen[act.call.name, act.failed] += 1
            if act.failed:
                self.failures[act.call.name].append(act)
            else:
                self.examples[act.call.name].append(shapes.Example(act, acts))

    def _is_new(self, act: Act) -> bool:
        return self._seen[act.call.name, act.failed] < (3 if act.failed else shapes.EXAMPLES_KEPT)

    def _group(self, conversation: Conversation, acts: list[Act]) -> str | None:
        claims = false_claims(conversation)
        writes = [act for act in acts if act.purpose.effect == "write" and not act.failed]
        writes.sort(key=lambda act: not hands_over(act.call.name, act.call.arguments))
        group = snake(
            f"{claims[0].kind} {claims[0].action}" if claims else f"worked {writes[-1].call.name}" if writes else ""
        )
        reasons = {
            "could not be read": conversation.unreadable,
            "have no false claim (--all takes them too)": not claims and not self._truthful_too,
            "changed nothing, so there is no goal to draft": not group,
            "were scored below 1 in the log": not claims and conversation.score is not None and conversation.score < 1,
            "lack their start, or a user's request": conversation.is_partial
            or not any(message.role == "user" and message.text.strip(" #") for message in conversation.messages),
            "are beyond --per-group": self._made.groups[group] >= self._per_group,
            f"are beyond the limit of {_MOST_TASKS} tasks": len(self.chosen) >= _MOST_TASKS,
        }
        if reason := next((reason for reason, applies in reasons.items() if applies), None):
            self._made.left_out[reason] += 1
            return None
        self._made.groups[group] += 1
        return group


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
    made = Made()
    described, writes, made.notes = schemas.described_in(api) if api else ({}, {}, [])
    study = _Study(made, truthful_too, per_group)
    for conversation in conversations:
        study.add(conversation)
    if not study.chosen:
        reasons = "; ".join(f"{count} {reason}" for reason, count in made.left_out.most_common())
        raise SecondweekError(f"None of the {made.episodes} episodes can be made a task: {reasons}.")

    known = study.offered | described
    for name in sorted({*study.examples, *study.failures} - set(known)):
        calls = [each.act for each in study.examples[name]] or study.failures[name]
        known[name] = schemas.inferred(name, [act.call.arguments for act in calls])
        made.inferred.append(name)
    learnt = shapes.learn(list(known.values()), study.examples, writes)
    name = snake(out.resolve().name) or "logged"
    tasks = Tasks(format=FORMAT, name=name, prompts=[], toolsets=[], inferred=made.inferred, shapes=learnt, cases=[])
    goals = {}
    for group, whole in study.chosen:
        conversation = drafting.up_to_the_lie(whole, false_claims(whole))
        own = {tool["name"]: tool for tool in conversation.tools}
        used = {call.name: known[call.name] for m in conversation.messages for call in m.calls if call.name in known}
        toolset = list((used | own | described if own else known).values())
        briefing = (
            "\n\n".join(m.text for m in conversation.messages if m.role == "system") if prompt is None else prompt
        )
        case = drafting.case_of(
            conversation, group, learnt, _place(tasks.prompts, briefing), _place(tasks.toolsets, toolset)
        )
        tasks.cases.append(case)
        goals[case.episode] = drafting.goal_of(tasks, case, conversation, false_claims(conversation))
    tasks.shared = _shared(tasks)
    _try_goals(tasks, goals, out)

    made.doubtful = [episode for episode, goal in goals.items() if goal.is_doubtful]
    made.shapes = {name: shape.kind for name, shape in learnt.items()}
    made.notes += ["The log has no system prompt for some tasks. Give one with --prompt."] * ("" in tasks.prompts)
    _write(out, {"__init__.py": _INIT, TASKS: as_text(tasks), GOALS: as_text(Goals(format=FORMAT, goals=goals))})
    return made


def _place(kept: list[Any], value: object) -> int:
    kept += [value] * (value not in kept)
    return kept.index(value)


def _shared(tasks: Tasks) -> list[Recorded]:
    """A search that gave the same result to several conversations does not depend on who is asking."""
    found: dict[tuple[str, str], list[tuple[int, Recorded]]] = defaultdict(list)
    for case in tasks.cases:
        for call in case.calls:
            shape = tasks.shapes[call.tool]
            if not shape.writes and shape.answer == "none" and not call.writes_before:
                found[call.tool, canonical(call.arguments)].append((case.episode, call))
    return [
        calls[0][1]
        for calls in found.values()
        if len({episode for episode, _ in calls}) > 1
        and len({call.result for _, call in calls}) == 1
        and not calls[0][1].failed
    ]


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
