"""task.json: which episode a folder stands for. The workplace and the verifier have it, and the agent never."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from secondweek._cluster.bundle import LIBRARY, project_of
from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._export.folder import write_json
from secondweek._loading import installed, load, split_spec
from secondweek._workplace.task import Task

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Case:
    environment: str  # an installed name, or a path inside the bundle
    task: Task
    start: str  # as a record has it
    format: int = FORMAT

    def write(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def read(cls, path: Path) -> "Case":
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] > FORMAT:
                raise SecondweekError(f"{path} is in format {fields['format']}. Upgrade secondweek to read it.")
            case = TypeAdapter(cls).validate_python(fields)
        except (OSError, ValueError, KeyError, TypeError):
            raise SecondweekError(f"{path} is missing or damaged. Export the task again.") from None
        return case

    def load(self) -> Environment:
        """Moves into a user's project, where its code may look for data."""
        spec = self.environment
        if spec not in installed():
            spec = str(LIBRARY.parent / spec)
            os.chdir(project_of(split_spec(spec)[0]))
        env = load(spec)
        if env._situation(self.task).start != self.start:
            raise SecondweekError("The environment builds this task differently here. Look for unseeded randomness.")
        return env
