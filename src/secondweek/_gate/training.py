"""Puts our own trainers behind the gate. In a project that has no gate, it does nothing and imports nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from secondweek._extras import need
from secondweek._gate.project import Project

if TYPE_CHECKING:
    from secondweek._agents.chat import ModelOptions
    from secondweek._train.session import Watcher


@contextmanager
def watchers_for(environment: str, agent: str, options: "ModelOptions | None" = None) -> Iterator[list["Watcher"]]:
    """Train inside this. `agent` is the untrained one, as `run` takes it.

    Raises `Refused` before training starts, or after it was halted for a recall or a freeze.
    """
    project = Project.around()
    if "SECONDWEEK_CANARY_EPISODES" in os.environ:
        from secondweek._gate.canary.ours import reporting

        with reporting(environment, agent, options) as reporter:
            yield [reporter]
    elif project.is_gated:
        need("gate", "sqlalchemy", "alembic", "cryptography")
        from secondweek._gate.recording import recording

        with recording(project, environment, agent) as recorder:
            yield [recorder]
    else:
        yield []
