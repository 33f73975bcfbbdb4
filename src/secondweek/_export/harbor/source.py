"""What the workplace and the verifier are built from: the library, the environment, and a list of packages."""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

from secondweek._cluster.bundle import Bundle, lines_in, project_of
from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._loading import GROUP, installed, split_spec

_FOR_MCP = ("mcp>=2", "starlette>=0.49.1", "uvicorn>=0.30")
_IMPORTS_SANDBOX = re.compile(rb"secondweek\.sandbox|from secondweek import (\([^)]*|.*)\bsandbox\b")
_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")


def bundled(spec: str) -> tuple[Bundle, str]:
    """The bundle, and the environment's name in it. It tells nothing of where the project was kept."""
    path, attribute = split_spec(spec)
    bundle = Bundle() if spec in installed() else Bundle(project_of(path).parent)
    bundle.add_environment(spec)
    return bundle, spec if spec in installed() else bundle.name_of(path) + (f":{attribute}" if attribute else "")


def requirements(spec: str) -> str:
    """Each at the version that is installed here, if it is."""
    wanted = [*(metadata.requires("secondweek") or ()), *_FOR_MCP, *_users_requirements(spec)]
    lines = {}
    for line in (line for line in map(str.strip, wanted) if "extra ==" not in line):
        if (name := _NAME.match(line)) and name[0].lower() != "secondweek":
            # A URL may hold a password.
            lines[name[0].lower()] = _pinned(line if "://" not in line else name[0], name[0])
    return "".join(f"{line}\n" for _, line in sorted(lines.items()))


def uses_sandbox(env: Environment) -> bool:
    """Read from its code, since an agent may run a command where the reference runs none."""
    files = (file for root in env._source_roots for file in (root.rglob("*.py") if root.is_dir() else [root]))
    return any(_IMPORTS_SANDBOX.search(file.read_bytes()) for file in files)


def check_alone(archive: Path, case: Path) -> None:
    """Solves a task from the bundle, so that a file that was left out shows now and not in a trial."""
    with tempfile.TemporaryDirectory(prefix="secondweek-") as scratch, zipfile.ZipFile(archive) as zipped:
        zipped.extractall(scratch)
        command = [sys.executable, "-P", "-m", __package__, "check", str(case.absolute())]
        variables = os.environ | {"PYTHONPATH": scratch}
        ran = subprocess.run(command, cwd=scratch, env=variables, capture_output=True, text=True, errors="replace")
    if ran.returncode:
        cause = ran.stderr.strip().rpartition("\n")[2].replace(f"{scratch}/", "")
        raise SecondweekError(
            f"A copy of the environment does not work: {cause} Keep its modules and data in its own folder. "
            "Hidden files are not copied."
        )


def _pinned(line: str, name: str) -> str:
    try:
        version = metadata.version(name).partition("+")[0]
    except metadata.PackageNotFoundError:
        return line
    extras = re.match(r"\[[^\]]*\]", line[len(name) :])
    return f"{name}{extras[0] if extras else ''}=={version}"


def _users_requirements(spec: str) -> list[str]:
    if spec in installed():
        point = next(iter(metadata.entry_points(group=GROUP, name=spec)))
        return list(point.dist.requires or ()) if point.dist else []
    folder = project_of(split_spec(spec)[0])
    found = [line.partition(" #")[0] for line in lines_in(folder / "requirements.txt")]
    if (project := folder / "pyproject.toml").is_file():
        try:
            found += tomllib.loads(project.read_text("utf-8-sig", "replace")).get("project", {}).get("dependencies", [])
        except tomllib.TOMLDecodeError as error:
            raise SecondweekError(f"{project} is not valid TOML: {error}. Mend it there.") from None
    return [line for line in found if not re.match(r"\s*[\w+]+://", line)]
