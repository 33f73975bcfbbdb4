"""One task as the checks see it, whichever kind of folder it came from."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from secondweek._audit.foreign.static.container import Container
from secondweek._audit.foreign.static.files import read

CODE = {".py", ".sh", ".bat", ".js", ".ts", ".go", ".rs", ".rb", ".java", ".c", ".cpp", ".r", ".R"}


@dataclass
class Setting:
    """`is_certain`: the box is known to be the agent's. Otherwise what is found in it is only suspected.

    `is_shared`: the scripts run in that same box when the agent has finished.
    """

    box: Container
    is_certain: bool
    prompts: list[Path]
    tests: list[Path]
    solutions: list[Path]
    scripts: list[Path]
    is_shared: bool = True
    graders_variables: set[str] = field(default_factory=set)

    @cached_property
    def prompt(self) -> str:
        return "\n".join(map(read, self.prompts))

    @cached_property
    def test_code(self) -> str:
        return "\n".join(read(file) for file in self.tests if file.suffix in CODE)

    @cached_property
    def test_data(self) -> str:
        return "\n".join(read(file) for file in self.tests if file.suffix not in CODE)

    @cached_property
    def solution(self) -> str:
        return "\n".join(map(read, self.solutions))

    def is_handed_over(self, path: str) -> bool:
        """The prompt names this file, or the folder that holds it, so the agent is meant to have it."""
        folder, _, name = path.rpartition("/")
        is_own_folder = folder not in ("", self.box.workdir)
        return mentions(self.prompt, name) or (is_own_folder and mentions(self.prompt, folder, whole=True))


def mentions(text: str, name: str, *, whole: bool = False) -> bool:
    """With `whole`, a longer path that starts with the name does not count."""
    longer = r"[\w-]|\.\w|/[\w.]" if whole else r"[\w-]|\.\w"
    return bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?!{longer})", text))
