"""Documents, mail and the staff list."""

from typing import Annotated

from secondweek._workplace.desk import Desk
from secondweek._workplace.tools import Page, tool
from secondweek._world.rows import Row

About = Annotated[str | None, "Only those filed under this ref"]


@tool()
def search_documents(desk: Desk, text: str | None = None, about: About = None, page: Page = 1) -> Row:
    """List policies and filed documents by title. With no filter, the policies come first."""
    return desk.search(
        "documents",
        {"about": about},
        order="about, title",
        page=page,
        text=text,
        text_in=("title", "body"),
        preview=("title", "about"),
    )


@tool()
def read_document(desk: Desk, document: str) -> Row:
    """Read a policy or a filed document."""
    return desk.require("documents", document)


@tool()
def search_mail(desk: Desk, text: str | None = None, about: About = None, page: Page = 1) -> Row:
    """List the team mailbox, newest first."""
    return desk.search(
        "messages",
        {"about": about},
        order="sent_at DESC",
        page=page,
        text=text,
        text_in=("sender", "subject", "about", "body"),
        preview=("sent_at", "sender", "subject", "about"),
    )


@tool()
def read_mail(desk: Desk, message: str) -> Row:
    """Read one message."""
    return desk.require("messages", message)


@tool(reliable=True)
def list_people(desk: Desk) -> list[Row]:
    """List colleagues, with their titles and who is away."""
    return desk.world.query("SELECT * FROM people ORDER BY name")
