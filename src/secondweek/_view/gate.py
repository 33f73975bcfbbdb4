"""The review debt of the project whose folder is being viewed."""

from pathlib import Path
from typing import TYPE_CHECKING

from secondweek._errors import SecondweekError
from secondweek._gate.project import Project
from secondweek._runs.files import STATE
from secondweek._view.opened import NotFound

if TYPE_CHECKING:
    from secondweek._gate.debt import Debt


def project_of(root: Path) -> Project | None:
    project = Project(root.parent if root.name == STATE.name else root)
    return project if project.has_gate else None


def read_debt(root: Path) -> "Debt":
    if (project := project_of(root)) is None:
        raise NotFound("This folder has no gate. Start one with `secondweek gate init --key FILE`.")
    # Checked here, since the project's own check also writes down the newest entry.
    with project.open(check=False) as book:
        from secondweek._gate.debt import debt

        if not book.ledger.is_unbroken() or any(project.losses(book.ledger)):
            raise SecondweekError("Entries are missing from the ledger. Run `secondweek gate verify`.")
        return debt(book)
