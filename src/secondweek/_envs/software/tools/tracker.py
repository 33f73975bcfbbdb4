"""The service catalogue and the ticket tracker."""

from secondweek.authoring import Desk, Page, Row, tool

from .shared import Service, service_of


@tool()
def list_services(desk: Desk) -> list[Row]:
    """List the team's services, each with the refs of its specification and runbook."""
    return desk.world.query("SELECT * FROM services ORDER BY name")


@tool()
def search_tickets(desk: Desk, text: str | None = None, service: str | None = None, page: Page = 1) -> Row:
    """List tickets, newest first."""
    where = {"service": service and service_of(desk, service)["ref"]}
    shown = ("service", "title", "opened", "status")
    return desk.search(
        "tickets", where, order="opened DESC", page=page, text=text, text_in=("title", "body"), preview=shown
    )


@tool()
def get_ticket(desk: Desk, ticket: str) -> Row:
    """Open a ticket, with its comments and changes."""
    row = desk.require("tickets", ticket)
    changes = desk.search("changes", {"ticket": ticket}, order="title", preview=("title", "author", "status"))
    specification = desk.world[row["service"]]["specification"]
    return row | {"specification": specification, "changes": changes["results"] or None, "notes": desk.notes(ticket)}


@tool(prose=("title", "body"))
def file_ticket(desk: Desk, service: Service, title: str, body: str) -> Row:
    """File a new ticket."""
    ref = service_of(desk, service)["ref"]
    return desk.add(
        "tickets", "TCK", service=ref, title=title, reporter=desk.user, opened=desk.today, status="open", body=body
    )


TOOLS = [list_services, search_tickets, get_ticket, file_ticket]
