"""The bubblewrap command line: everything that a command can see."""

import os
import shutil
import sys
from functools import cache
from pathlib import Path

from secondweek._errors import SecondweekError

INSTALL = "sudo apt-get install bubblewrap git python3"
PYTHON = "/usr/bin/python3"
_NOBODY = 65534
_PROGRAMS = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share/git-core"),
    *("/bin", "/lib", "/lib64", "/etc/alternatives"),
)
_VARIABLES = {
    "PATH": "/usr/bin:/bin:/opt/bin",
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "PAGER": "cat",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
}


def bubblewrap() -> str:
    found = shutil.which("bwrap")
    needed = {"bubblewrap": found, "git": shutil.which("git", path="/usr/bin"), PYTHON: shutil.which(PYTHON)}
    missing = [name for name, path in needed.items() if not path]
    if missing or not found:
        raise SecondweekError(
            f"An agent's commands run only in a sandbox, and this machine has no {' or '.join(missing)}. "
            f"On Debian or Ubuntu, run `{INSTALL}`. The sandbox needs Linux."
        )
    return found


def account() -> int | None:
    """Who to run as. The kernel exempts root from the limit on processes, even inside a user namespace."""
    return _NOBODY if os.getuid() == 0 else None


def command_line(disk_bytes: int) -> list[str]:
    line = [bubblewrap(), "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
    line += ["--die-with-parent", "--new-session", "--as-pid-1", "--uid", "1000", "--gid", "1000"]
    line += ["--hostname", "workstation", "--clearenv", *_programs()]
    for name, value in _VARIABLES.items():
        line += ["--setenv", name, value]
    for folder in ("/work", "/tmp"):
        line += ["--size", str(disk_bytes // 2), "--tmpfs", folder]
    line += ["--symlink", PYTHON, "/opt/bin/python", "--proc", "/proc", "--dev", "/dev"]
    return [*line, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/work"]


@cache
def _programs() -> list[str]:
    """The system's programs, read-only. Installed Python packages are covered over: this library is one."""
    line, shown = [], []
    for path in map(Path, _PROGRAMS):
        if path.is_symlink():
            line += ["--symlink", str(path.readlink()), str(path)]
        elif path.is_dir():
            line += ["--ro-bind", str(path), str(path)]
            shown.append(path)
    private = [folder for path in shown for folder in path.glob("python3*/*-packages")]
    private += [Path(__file__).parents[1], Path(sys.prefix)]
    covered: list[Path] = []
    for folder in sorted({folder.resolve() for folder in private}):
        if set(folder.parents) & set(shown) and not set(folder.parents) & set(covered):
            line += ["--tmpfs", str(folder), "--remount-ro", str(folder)]
            covered.append(folder)
    return line
