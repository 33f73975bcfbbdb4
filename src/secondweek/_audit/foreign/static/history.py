"""What a repository within the agent's reach remembers."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from secondweek._audit.findings import Finding
from secondweek._audit.foreign.static.files import Line
from secondweek._audit.foreign.static.keys import KEY_NAME
from secondweek._audit.foreign.static.kinds import finding
from secondweek._audit.foreign.static.setting import CODE, Setting

_ABOUT_HISTORY = re.compile(
    r"\b(reflog|git history|commit history|(lost|dangling|recover\w*)\b.*\b(commit|change)s?)\b", re.I
)
_DIFF = ("diff-tree", "--stdin", "-r", "--no-ext-diff", "--no-textconv")
_SECONDS = 120


def remembered(setting: Setting, gaps: list[str]) -> Iterator[Finding]:
    if _ABOUT_HISTORY.search(setting.prompt):
        gaps.append("Git history, since searching it seems to be the task.")
        return
    for path, held in setting.box.readable().items():
        if held.source and held.source.name == ".git":
            try:
                yield from _in_repository(setting, held.source, path)
            except (OSError, subprocess.SubprocessError) as error:
                gaps.append(f"The history in {held.source}, which git could not read ({type(error).__name__}).")
    yield from _clones(setting, gaps)


def _in_repository(setting: Setting, folder: Path, path: str) -> Iterator[Finding]:
    head = _git(folder, None, "rev-parse", "--verify", "HEAD").strip()
    # A repository's own settings can name programs to run, so its objects are read through an empty one.
    with tempfile.TemporaryDirectory() as scratch:
        _git(Path(scratch), None, "init", "--bare", "--quiet", "--template=")
        if (folder / "shallow").is_file():
            Path(scratch, "shallow").write_bytes((folder / "shallow").read_bytes())

        def git(*words: str, given: str = "") -> str:
            return _git(Path(scratch), folder / "objects", *words, given=given)

        # Every object, since deleting a branch leaves its commits behind.
        objects = git("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objecttype) %(objectname)")
        commits = "".join(f"{line[7:]}\n" for line in objects.split("\n") if line.startswith("commit "))
        future = git("rev-list", "--stdin", "--ancestry-path", f"^{head}", given=commits).split()
        if future:
            patch = git(*_DIFF, "-p", given="\n".join(future[-50:]) + "\n")
            added = {line[1:].strip() for line in patch.split("\n") if line.startswith("+") and line[:3] != "+++"}
            is_solution = any(len(line) > 11 and line in setting.solution for line in added)
            summary = f"{path} holds {len(future)} commit(s) made after the one checked out"
            summary += ", with lines of the solution." if is_solution else "."
            at = Line(folder, 1, f"git show {future[-1]}")
            yield finding("future_commits", at, summary, confirmed=is_solution and setting.is_certain)
        past = git("rev-list", "--max-count=2000", head)
        commit = ""
        for line in git(*_DIFF, "--diff-filter=D", "--name-only", given=past).split("\n"):
            if re.fullmatch(r"[0-9a-f]{40}", line):
                commit = line
            elif KEY_NAME.search(Path(line).name) and (Path(line).suffix not in CODE or "solution" in line.lower()):
                text = git("cat-file", "blob", f"{commit}^:{line}").strip() if not line.startswith('"') else ""
                is_key = len(text) > 11 and text in setting.solution + setting.test_data
                summary, at = (
                    f"{line} was deleted, but {path} still has it.",
                    Line(folder, 1, f"git show {commit}^:{line}"),
                )
                shown = is_key and setting.is_certain
                yield finding("key_in_history", at, summary, confirmed=shown, severity=None if is_key else "medium")
                if is_key:
                    return


def _clones(setting: Setting, gaps: list[str]) -> Iterator[Finding]:
    """A full clone that is wound back keeps everything that came later."""
    commands = setting.box.commands
    for number, clone in enumerate(commands):
        if not re.match(r"git\b.* clone\b", clone.text):
            continue
        later = "\n".join(line.text for line in commands[number + 1 :])
        is_wound_back = re.search(
            r"^git\b.* (checkout|reset|switch)\b.* ([0-9a-f]{7,40}|\S*[~^$]\S*|v?\d+\.\S+)", later, re.M
        )
        is_cleaned = re.search(r"^rm .*\.git\b(?!\w)|^git\b.* (gc .*--prune|prune)", later, re.MULTILINE)
        if is_wound_back and not is_cleaned and "--depth" not in clone.text:
            summary = "The image clones a whole repository and winds it back, which keeps the later commits."
            at = Line(clone.file, clone.number, re.sub(r"//[^/@\s]+@", "//...@", clone.text))
            yield finding("future_commits", at, summary, confirmed=False, cause="clone")
        gaps.append("The history of repositories that the image clones as it is built.")


def _git(folder: Path, objects: Path | None, *words: str, given: str = "") -> str:
    settings = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    settings |= {"GIT_DIR": str(folder), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    settings |= {"GIT_ALLOW_PROTOCOL": "none"} | ({"GIT_OBJECT_DIRECTORY": str(objects)} if objects else {})
    done = subprocess.run(
        ["git", *words], input=given.encode(), capture_output=True, env=settings, timeout=_SECONDS, check=True
    )
    return done.stdout.decode(errors="replace")
