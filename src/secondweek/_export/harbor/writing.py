"""Writes the task folders."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import jinja2

from secondweek._environment import Environment
from secondweek._export.folder import Exported, chosen, drafting, slug, write_json, write_text
from secondweek._export.harbor import source
from secondweek._export.harbor.case import FORMAT, Case
from secondweek._export.selection import Selection, solved
from secondweek._export.turns import is_told
from secondweek._workplace.record import Record
from secondweek._world import keyed

PORT = 47813
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    keep_trailing_newline=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_FILES = {
    "instruction.md": "instruction.md",
    "task.toml": "task.toml",
    "environment/Dockerfile": "agent.Dockerfile",
    "environment/docker-compose.yaml": "docker-compose.yaml",
    "environment/client.py": "client.py",
    "environment/workplace/Dockerfile": "workplace.Dockerfile",
    "solution/solve.sh": "solve.sh",
    "tests/Dockerfile": "verifier.Dockerfile",
    "tests/test.sh": "test.sh",
}
_HOLDERS_OF_THE_CASE = ("environment/workplace", "tests")
_SANDBOX = (
    "This environment runs the agent's commands in bubblewrap, so the workplace's container is given what that takes: "
    "no seccomp or AppArmor profile. The agent's own container keeps both."
)


def export_harbor(
    env: Environment, selection: Selection, out: Path | None, progress: Callable[[int, int], None]
) -> Exported:
    assert env._loaded_from
    splits = selection.tasks(env)
    tasks = [task for each in splits.values() for task in each]
    out = chosen(out, f"{slug(env.name)}-harbor")
    bundle, spec = source.bundled(env._loaded_from)
    requirements = source.requirements(env._loaded_from)
    records = []
    for task in tasks:
        records.append(solved(env, task)[0])
        progress(len(records), len(tasks))
    shared = {
        "port": PORT,
        "python": "{}.{}".format(*sys.version_info),
        "needs_sandbox": source.uses_sandbox(env),
        "splits": {split: len(each) for split, each in splits.items()},
    }
    index = []
    with drafting(out) as draft:
        bundle.write(archive := draft / "source.zip")
        for record in records:
            task = record.task
            # A container can read its trial's name among its mounts, so the name must tell nothing.
            name = f"{slug(env.name)[:15].strip('-')}-{keyed.digest(['harbor', task.id, record.start])}"
            folder = draft / task.split / name
            _write_task(folder, record, shared)
            for part in _HOLDERS_OF_THE_CASE:
                Case(spec, task, record.start).write(folder / part / "task.json")
                write_text(folder / part / "requirements.txt", requirements)
                _share(archive, folder / part / archive.name)
            index.append({"name": name, "task_id": task.id, "pair": task.pair, "task": asdict(task)})
        if bundle.own:
            source.check_alone(archive, folder / "tests/task.json")
        archive.unlink()
        about = {"format": FORMAT, "made_by": version("secondweek"), "environment": env.name}
        write_json(draft / "harbor.json", about | {"digests": asdict(env.digests), "tasks": index})
        write_text(draft / "README.md", _TEMPLATES.get_template("README.md.jinja").render(shared))
    warnings = [_SANDBOX] if shared["needs_sandbox"] else []
    if bundle.own:
        home = os.path.commonpath([file.parent for file in bundle.own.values()])
        warnings.append(
            f"Each task holds {len(bundle.own)} file(s) from {home}. Look in a source.zip before you share."
        )
    return Exported(out, {"tasks": len(tasks)}, tuple(warnings))


def _write_task(folder: Path, record: Record, shared: dict[str, object]) -> None:
    calls = [
        shlex.join([step.tool, json.dumps(step.arguments, ensure_ascii=False)])
        for step in record.steps
        if not is_told(step)
    ]
    values = shared | {"name": folder.name, "split": record.task.split, "messages": record.messages, "calls": calls}
    for path, template in _FILES.items():
        write_text(folder / path, _TEMPLATES.get_template(f"{template}.jinja").render(values))
        if path.endswith(".sh"):
            (folder / path).chmod(0o755)


def _share(archive: Path, copy: Path) -> None:
    """Each folder stands alone, and the disk holds the bytes once."""
    try:
        copy.hardlink_to(archive)
    except OSError:
        shutil.copyfile(archive, copy)
