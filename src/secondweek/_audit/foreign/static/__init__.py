"""Checks that read files and run nothing of the target's."""

from collections.abc import Iterator
from pathlib import Path

from secondweek._audit.findings import Finding, merged
from secondweek._audit.foreign.static import history, keys, prompts, scripts, source
from secondweek._audit.foreign.static.empty_tests import empty_tests
from secondweek._audit.foreign.static.files import Line, lines
from secondweek._audit.foreign.static.folder import Folder
from secondweek._audit.foreign.static.harbor_task import HarborTask
from secondweek._audit.foreign.static.kinds import finding
from secondweek._audit.foreign.static.setting import Setting
from secondweek._errors import SecondweekError

# What a task.toml or a compose file raises when a value in it is of the wrong type.
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError)


def findings(path: str | Path) -> tuple[list[Finding], list[str]]:
    """What a folder or one source file gives away, and what could not be checked."""
    path = Path(path)
    gaps: list[str] = []
    if not path.exists():
        raise SecondweekError(f"{path} does not exist. Name a task's folder, or a folder of tasks.")
    path = path.resolve() if path.is_symlink() else path
    if path.is_file():
        found = list(source.in_source(path, gaps))
    else:
        found = list(_in_harbor_task(path, gaps) if (path / "task.toml").is_file() else _in_folder(path, gaps))
        gaps.append("What base images hold, what a build downloads or generates, and what links point to.")
    return merged(found), list(dict.fromkeys(gaps))


def _in_harbor_task(folder: Path, gaps: list[str]) -> Iterator[Finding]:
    try:
        task = HarborTask(folder, gaps)
        yield from task.faults()
    except _MALFORMED as error:
        summary = f"The settings of {folder} cannot be read: {error}"
        yield finding("broken_task", Line(folder / "task.toml"), summary, confirmed=True, cause="settings")
        gaps.append(f"Anything else in {folder}.")
        return
    yield from _in_setting(task.setting, gaps)
    for file in (file for file in task.setting.tests if file.suffix == ".py"):
        yield from (each for each in source.in_source(file, gaps) if each.kind != "grader_described")


def _in_folder(path: Path, gaps: list[str]) -> Iterator[Finding]:
    folder = Folder(path, gaps)
    try:
        yield from folder.faults()
        settings = list(folder.settings())
    except _MALFORMED as error:
        gaps.append(f"The containers of {path}, whose compose file has a value of the wrong type ({error}).")
        settings = []
    for setting in settings:
        yield from _in_setting(setting, gaps)
    for file in (file for file in folder.files if file.suffix == ".py"):
        yield from source.in_source(file, gaps)


def _in_setting(setting: Setting, gaps: list[str]) -> Iterator[Finding]:
    yield from keys.in_reach(setting)
    yield from scripts.tampering(setting)
    yield from empty_tests(setting.tests, setting.scripts)
    yield from history.remembered(setting, gaps)
    yield from prompts.described(line for file in setting.prompts for line in lines(file))
