"""A folder in no known layout, where names are all there is to go by."""

import re
from collections.abc import Iterator
from pathlib import Path

from secondweek._audit.findings import Finding
from secondweek._audit.foreign.static import compose, dockerfile
from secondweek._audit.foreign.static.container import Container
from secondweek._audit.foreign.static.files import Line, line_with, walk
from secondweek._audit.foreign.static.kinds import finding
from secondweek._audit.foreign.static.setting import Setting

_PROMPT = re.compile(r"(instructions?|task|(system_?)?prompt\w*|problem\w*)\.(md|txt|ya?ml|j2)", re.IGNORECASE)
_SCRIPT = re.compile(r"(run[-_]?)?tests?\.sh|(grade|verify)\.sh")


class Folder:
    def __init__(self, folder: Path, gaps: list[str]) -> None:
        self._folder, self._gaps = folder, gaps
        self.files = list(walk(folder))
        recipes = [file for file in self.files if compose.FILE_NAME.fullmatch(file.name)]
        self._services = [service for file in recipes for service in compose.services(file, gaps)]

    def settings(self) -> Iterator[Setting]:
        for service in self._agents():
            yield self._setting(compose.container(service, self._gaps), is_certain=service.is_agents)
        if self._services:
            return
        dockerfiles = [file for file in self.files if re.fullmatch(r"(Docker|Container)file(\.\w+)?", file.name)]
        for file in (file for file in dockerfiles if file.suffix != ".dockerignore"):
            self._gaps.append(f"Whether the agent works inside the image of {file}. Its findings are only suspected.")
            yield self._setting(dockerfile.built(file, file.parent, self._gaps), is_certain=False)
        if not dockerfiles:
            self._gaps.append("Which files the agent gets. All but the tests and the solution were assumed.")
            box = Container()
            for file in set(self.files) - set(self._inside("tests?|grader|solutions?")):
                box.add(file, f"/{file.relative_to(self._folder)}", Line(file))
            box.files = dict(sorted(box.files.items()))
            yield self._setting(box, is_certain=False)

    def faults(self) -> Iterator[Finding]:
        for service in self._services:
            yield from compose.privileges(service)
        for service in self._agents():
            if not service.is_offline:
                summary = f"The service {service.name} can reach the internet, where the task or its answer may be."
                yield finding("open_network", line_with(service.file, f"{service.name}:"), summary, confirmed=False)

    def _agents(self) -> list[compose.Service]:
        return [service for service in self._services if service.is_agents] or self._services

    def _setting(self, box: Container, *, is_certain: bool) -> Setting:
        scripts = [file for file in self.files if _SCRIPT.fullmatch(file.name)]
        solutions = [file for file in self.files if file.name in ("solve.sh", "solution.sh")]
        return Setting(
            box,
            is_certain,
            prompts=[file for file in self.files if _PROMPT.fullmatch(file.name)],
            tests=list(dict.fromkeys(self._inside("tests?|grader") + scripts)),
            solutions=list(dict.fromkeys(self._inside("solutions?") + solutions)),
            scripts=scripts,
        )

    def _inside(self, names: str) -> list[Path]:
        return [file for file in self.files if re.fullmatch(names, file.relative_to(self._folder).parts[0])]
