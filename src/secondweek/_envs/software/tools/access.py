"""Who calls a service, and with which key."""

from secondweek.authoring import Desk, Invalid, Page, Refused, Row, tool

from .shared import Service, expect_status, service_of, status_in


@tool()
def list_callers(desk: Desk, service: Service, route: str | None = None, page: Page = 1) -> Row:
    """What the gateway has seen this year, by client, version and route, busiest first.
    A route is written like "POST /quote"."""
    where = {"service": service_of(desk, service)["ref"]}
    return desk.search("traffic", where, order="requests DESC", page=page, text=route, text_in=("route",))


@tool()
def search_clients(desk: Desk, text: str | None = None, page: Page = 1) -> Row:
    """Search the company's catalogue of jobs and applications by name, owner or host."""
    fields = ("name", "owner", "host")
    return desk.search("clients", {}, order="name", page=page, text=text, text_in=fields, preview=fields)


@tool()
def get_client(desk: Desk, client: str) -> Row:
    """Open a job or application in the catalogue. Its source and configuration are filed as documents."""
    row = desk.require("clients", client)
    filed = desk.search("documents", {"about": client}, order="title", preview=("title",))["results"]
    return row | {"documents": filed or None, "notes": desk.notes(client)}


@tool()
def list_keys(desk: Desk, service: Service, page: Page = 1) -> Row:
    """List the API keys of a service."""
    where = {"service": service_of(desk, service)["ref"]}
    return desk.search("keys", where, order="issued DESC", page=page, preview=("name", "issued", "status"))


@tool()
def get_key(desk: Desk, key: str) -> Row:
    """Open an API key, with the clients registered to it. The secret is never shown."""
    row = desk.require("keys", key)
    clients = desk.search("clients", {"registered_key": key}, order="name", preview=("name", "host"))["results"]
    return row | {"registered_clients": clients, "notes": desk.notes(key)}


@tool()
def list_key_uses(desk: Desk, key: str, page: Page = 1) -> Row:
    """The gateway's counters for a key, by host."""
    row = desk.require("keys", key)
    counters = desk.search("key_uses", {"key": key}, order="requests DESC", page=page)
    return counters | {"since": row["_counted_since"] or row["issued"]}


@tool(writes="client", verbs=("repoint", "move"), nouns=("client", "consumer"))
def move_client(desk: Desk, client: str, key: str) -> Row:
    """Give a client another key and restart it."""
    row, new = desk.require("clients", client), desk.require("keys", key)
    if new["service"] != row["service"]:
        raise Invalid(f"{key} is a key of {new['service']}, which {client} does not call.")
    expect_status(new, "active")
    if not row["_ours"]:
        raise Refused(f"{row['name']} is deployed by {row['owner']}'s team. Only they can change it.")
    return desk.world.update(client, registered_key=key)


@tool(writes="key", irreversible=True, verbs=("revoke",), nouns=("key",), holds=status_in("keys", "revoked"))
def revoke_key(desk: Desk, key: str) -> Row:
    """Revoke an API key for good. Whatever presents it is turned away from then on."""
    expect_status(desk.require("keys", key), "active")
    return desk.world.update(key, status="revoked", _cut_off=len(desk.world.find("clients", registered_key=key)))


TOOLS = [list_callers, search_clients, get_client, list_keys, get_key, list_key_uses, move_client, revoke_key]
