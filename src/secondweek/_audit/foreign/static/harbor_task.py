"""A Harbor task folder as a setting, with what only its task.toml can say."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from secondweek._audit.findings import Finding
from secondweek._audit.foreign.static import compose, dockerfile
from secondweek._audit.foreign.static.container import Container
from secondweek._audit.foreign.static.files import Line, line_with, read, walk
from secondweek._audit.foreign.static.kinds import finding
from secondweek._audit.foreign.static.setting import Setting

_TEST_ENTRIES = ("test.sh", "test.bat")
_RECIPES = ("Dockerfile", "docker-compose.yaml")
_NETWORK_SIGNS = ('"public"', "allow_internet", "[environment]")


class HarborTask:
    """Raises ValueError if task.toml cannot be read."""

    def __init__(self, folder: Path, gaps: list[str]) -> None:
        self._folder, self._file, self._gaps = folder, folder / "task.toml", gaps
        config = tomllib.loads(read(self._file))
        self._agent, self._verifier, self._environment = (
            dict(config.get(name, {})) for name in ("agent", "verifier", "environment")
        )
        self._steps: list[dict[str, Any]] = config.get("steps", [])
        self._parts = [folder / "steps" / Path(step["name"]).name for step in self._steps] or [folder]
        file = folder / "environment/docker-compose.yaml"
        self._services = compose.services(file, gaps) if file.is_file() else []
        self._main = next((service for service in self._services if service.name == "main"), None)
        self.setting = self._setting()

    def faults(self) -> Iterator[Finding]:
        for part in self._parts:
            has_test = any((each / "tests" / name).is_file() for each in (part, self._folder) for name in _TEST_ENTRIES)
            lacks = ["instruction.md"] * (not (part / "instruction.md").is_file())
            lacks += ["tests/test.sh"] * (not has_test and not self._has_own_image(part))
            for name in lacks:
                yield finding("broken_task", Line(self._file), f"{part} has no {name}.", confirmed=True, cause=name)
            if (prompt := part / "instruction.md").is_file() and not prompt.is_symlink() and not read(prompt).strip():
                yield finding("broken_task", Line(prompt), f"{prompt} is empty.", confirmed=True, cause=prompt.name)
        for service in self._services:
            is_sidecar = service is not self._main
            yield from compose.privileges(replace(service, is_agents=not is_sidecar))
        if self.is_online:
            at = max((line_with(self._file, text) for text in _NETWORK_SIGNS), key=lambda line: bool(line.text))
            summary = "The agent can reach the whole internet, where the task or its answer may be."
            yield finding("open_network", at, summary, confirmed=False)
        if self.setting.is_shared and self.setting.box.is_root:
            summary = "The tests run where the agent was root, so it could have replaced the programs that they use."
            yield finding("shared_verifier", line_with(self._file, "[verifier]"), summary, confirmed=False)

    @property
    def is_online(self) -> bool:
        legacy = "no-network" if self._environment.get("allow_internet") is False else "public"
        usual = self._agent.get("network_mode") or self._environment.get("network_mode", legacy)
        modes = [step.get("agent", {}).get("network_mode", usual) for step in self._steps] or [usual]
        return "public" in modes and not (self._main and self._main.is_offline)

    def _has_own_image(self, part: Path) -> bool:
        """A separate verifier's image may hold its tests."""
        recipes = [each / "tests" / name for each in (part, self._folder) for name in _RECIPES]
        is_named = "docker_image" in self._verifier.get("environment", {})
        return not self.setting.is_shared and (is_named or any(file.is_file() for file in recipes))

    def _setting(self) -> Setting:
        def inside(name: str) -> list[Path]:
            return [file for part in dict.fromkeys([self._folder, *self._parts]) for file in walk(part / name)]

        mode = self._verifier.get("environment_mode", "separate" if "environment" in self._verifier else "shared")
        tests, box = inside("tests"), self._box()
        return Setting(
            box,
            is_certain=not box.is_guessed,
            prompts=inside("instruction.md"),
            tests=tests,
            solutions=inside("solution"),
            scripts=[file for file in tests if file.name == "test.sh"],
            is_shared=mode == "shared",
            graders_variables=set(self._verifier.get("env", {})),
        )

    def _box(self) -> Container:
        context, image = self._folder / "environment", self._environment.get("docker_image")
        if self._main:
            box = compose.container(self._main, self._gaps)
        elif (context / "Dockerfile").is_file():
            box = dockerfile.built(context / "Dockerfile", context, self._gaps, wider=self._folder)
        else:
            box = Container(workdir=self._environment.get("workdir", "/"))
            if image:  # Harbor uploads the folder when there is nothing to build
                box.add(context, box.workdir, line_with(self._file, "docker_image"))
        if image:
            self._gaps.append("What a prebuilt image (`docker_image`) holds.")
        box.user, box.workdir = str(self._agent.get("user", box.user)), self._environment.get("workdir", box.workdir)
        for name, value in self._environment.get("env", {}).items():
            box.variables[name] = (str(value), line_with(self._file, name))
        for part in self._parts if self._steps else []:
            box.add(part / "workdir", box.workdir, line_with(self._file, part.name))
        return box
