"""A stand-in for a Harbor trial: python trial.py TASK SCRIPT WORK [kill]

Each container is a bubblewrap sandbox with the files that its Dockerfile copies, and this Python in place of the image.
The steps and their order are Harbor's. Run it with no network but loopback.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import tomllib
import zipfile
from pathlib import Path

import yaml


class Container:
    def __init__(self, context: Path, root: Path, *, has_packages: bool) -> None:
        self.root, self.command, self._has_packages = root, [], has_packages
        self._variables = {"PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
        for name in ("usr/local/bin", "logs/verifier", "tmp"):
            (root / name).mkdir(parents=True)
        for line in (context / "Dockerfile").read_text().splitlines():
            match line.split():
                case ["COPY", source, target]:
                    self.path(target).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(context / source, self.path(target))
                case ["RUN", "python", "-m", "zipfile", "-e", archive, target]:
                    zipfile.ZipFile(self.path(archive)).extractall(self.path(target))
                case ["RUN", "chmod", mode, target]:
                    self.path(target).chmod(int(mode, 8))
                case ["RUN", "mkdir", "-p", target] | ["WORKDIR", target]:
                    self.path(target).mkdir(parents=True)
                case ["ENV", setting]:
                    self._variables.update([setting.split("=")])
                case ["CMD", *_]:
                    self.command = json.loads(line.removeprefix("CMD"))
                case ["FROM", _] | ["RUN", "pip" | "apt-get" | "useradd", *_]:
                    pass
                case _:
                    raise ValueError(line)

    def path(self, inside: str) -> Path:
        return self.root / inside.lstrip("/")

    def start(self, *command: str, **options) -> subprocess.Popen:
        line = ["bwrap", "--bind", self.root, "/", "--unshare-pid", "--die-with-parent", "--proc", "/proc"]
        system = [*Path("/usr").glob("[bl]i[nb]*"), "/usr/share", "/bin", "/lib", "/lib64", "/etc/alternatives"]
        for folder in [*system, *((sys.base_prefix, sys.prefix) if self._has_packages else ())]:
            line += ["--ro-bind-try", folder, folder] if str(folder) != "/usr" else []
        line += ["--dev", "/dev", "--chdir", "/"]
        return subprocess.Popen([*map(str, line), *command], env=self._variables, stdout=sys.stderr, **options)

    def run(self, shell: str) -> int:
        return self.start("bash", "-c", shell).wait()


def main(task: Path, script: Path, work: Path, is_killed: bool) -> None:
    settings = tomllib.loads((task / "task.toml").read_text())
    services = yaml.safe_load((task / "environment/docker-compose.yaml").read_text())["services"]
    (hook,), (artifact,) = settings["verifier"]["collect"], settings["artifacts"]
    agent = Container(task / "environment", work / "main", has_packages=False)
    context = task / "environment" / services[artifact["service"]]["build"]["context"]
    workplace = Container(context, work / "workplace", has_packages=True)
    verifier = Container(task / "tests", work / "verifier", has_packages=True)

    server = workplace.start(*workplace.command, start_new_session=True)
    while agent.run(f"{settings['environment']['healthcheck']['command']} >/dev/null 2>&1"):
        assert server.poll() is None, "the workplace did not start"
        time.sleep(0.5)
    agent.run(script.read_text())
    if is_killed:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
    else:  # Harbor cannot run a command in a container that has stopped
        assert workplace.run(hook["command"]) == 0
    shutil.copytree(workplace.path(artifact["source"]), verifier.path(artifact["source"]))
    verifier.run("/tests/test.sh")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), is_killed=sys.argv[4:] == ["kill"])
