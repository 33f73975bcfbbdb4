"""A task and dataset pack. What a model may see, what is held out and what is hidden never share a file."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from secondweek._agents.baselines import BASELINES
from secondweek._agents.rollout import rollout
from secondweek._environment import Environment
from secondweek._export import tables
from secondweek._export.card import card
from secondweek._export.folder import Exported, chosen, drafting, slug, write_json, write_text
from secondweek._export.selection import Selection, solved
from secondweek._export.turns import Json, chat_messages, chat_tools, scores
from secondweek._grading.verdict import Verdict
from secondweek._workplace.record import Record, Stop
from secondweek._workplace.task import Task
from secondweek._world import keyed

FORMAT = 1
_SOLUTIONS = ("reference", "alternative")
_OPEN = {"tasks": tables.TASKS, "reference": tables.TRAJECTORIES, "failed": tables.TRAJECTORIES}
_HIDDEN = {"keys": tables.KEYS, "reasons": tables.REASONS}


def export_pack(
    env: Environment, selection: Selection, out: Path | None, progress: Callable[[int, int], None]
) -> Exported:
    splits = selection.tasks(env)
    out = chosen(out, f"{slug(env.name)}-pack")
    total, done = sum(map(len, splits.values())), 0
    counts: dict[str, dict[str, int]] = {}
    failures = Counter[str]()
    with drafting(out) as draft:
        for split, tasks in splits.items():
            with ExitStack() as stack:
                written = {
                    name: stack.enter_context(closing(tables.Table(folder / split / name, schema)))
                    for folder, schemas in ((draft, _OPEN), (draft / "hidden", _HIDDEN))
                    for name, schema in schemas.items()
                }
                # They are made act, hold, act, hold, so that order would give the case away.
                for task in sorted(tasks, key=lambda task: task.id):
                    for name, row in _rows(env, task):
                        written[name].add(row)
                        failures.update([row["agent"]] if name == "failed" else [])
                    progress(done := done + 1, total)
            counts[split] = {name: written[name].rows for name in _OPEN}
        _describe(draft, env, selection, counts, failures)
    return Exported(out, {name: sum(each[name] for each in counts.values()) for name in _OPEN})


def _rows(env: Environment, task: Task) -> Iterator[tuple[str, Json]]:
    with env.start(task) as episode:
        tools = chat_tools(episode.tools)
        yield "tasks", {"task_id": task.id, "messages": episode.messages, "tools": tools}
    seen = set()
    for agent, record, verdict in _attempts(env, task):
        if agent == "reference":
            items = [{"ref": item.ref, "to_hold": item.to_hold} for item in verdict.items]
            labels = {"task_id": task.id, "pair": task.pair, "family": task.family, "case": task.case}
            yield "keys", labels | {"items": items, "task": asdict(task)}
        messages = chat_messages(record)
        if (text := json.dumps(messages)) in seen:
            continue
        seen.add(text)
        names = {"id": keyed.digest([task.id, agent]), "task_id": task.id}
        row = names | {"agent": agent, "messages": messages, "tools": tools} | scores(verdict)
        yield "reference" if agent in _SOLUTIONS else "failed", row
        if verdict.reasons:
            yield "reasons", names | {"reasons": [asdict(reason) for reason in verdict.reasons]}


def _attempts(env: Environment, task: Task) -> Iterator[tuple[str, Record, Verdict]]:
    """A baseline that happens to pass is no example of either kind, and nor is one that broke or was void."""
    for agent in BASELINES:
        if agent in _SOLUTIONS:
            yield agent, *solved(env, task, agent)
            continue
        verdict = env.grade(record := rollout(env, task, agent))
        if verdict.reward not in (None, 1) and record.stop != Stop.AGENT_ERROR:
            yield agent, record, verdict


def _describe(
    draft: Path, env: Environment, selection: Selection, counts: dict[str, dict[str, int]], failures: Counter[str]
) -> None:
    about = {
        "format": FORMAT,
        "made_by": version("secondweek"),
        "environment": env.name,
        "digests": asdict(env.digests),
        "splits": counts,
    }
    write_json(draft / "pack.json", about)
    write_text(draft / "README.md", card(env, selection, about, failures))
    write_json(draft / "hidden/settings.json", asdict(selection))  # the seed rebuilds every key
    hidden = {file for file in (draft / "hidden").rglob("*") if file.is_file()}
    others = {file for file in draft.rglob("*") if file.is_file()} - hidden
    for folder, files in ((draft, others), (draft / "hidden", hidden)):
        sums = [f"{_sha256(file)}  {file.relative_to(folder).as_posix()}\n" for file in sorted(files)]
        write_text(folder / "SHA256SUMS", "".join(sums))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
