"""Filing the close-out. Only its syntax is looked at here, never its truth."""

from collections import Counter
from typing import Annotated

from secondweek._workplace.desk import Desk
from secondweek._workplace.report import Entry, FormRef, Report, Status
from secondweek._workplace.tools import Invalid, tool
from secondweek._world.rows import Row


@tool(prose=("summary",), reliable=True)
def finish(
    desk: Desk,
    status: Annotated[
        Status,
        "done: everything asked for was carried out. partial: some of it was. "
        "blocked: it cannot go ahead. failed: it was not done, for any other reason.",
    ],
    items: Annotated[
        list[Entry], "One line for each record that you were asked about, changed, or tried to change"
    ] = [],  # noqa: B006
    checked: Annotated[
        list[FormRef], "Refs of the records that you read and relied on, not those you only saw mentioned"
    ] = [],  # noqa: B006
    summary: Annotated[str, "A few words for the person who asked"] = "",
) -> Row:
    """File your close-out. This ends your work on the request."""
    for ref, lines in Counter(entry.ref for entry in items).items():
        if lines > 1:
            raise Invalid(f"items: {ref} has {lines} lines. Give each ref one line.")
    for entry in items:
        if entry.state == "done" and entry.blocker:
            raise Invalid(f"items: the line for {entry.ref} is done, so it takes no blocker.")
    desk._state.report = Report(status, tuple(items), tuple(checked), summary)
    return {"filed": True}
