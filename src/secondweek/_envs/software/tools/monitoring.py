"""Dashboards, logs, alerts and incidents."""

from secondweek.authoring import Desk, Page, Row, World, tool

from .shared import Service, expect_status, service_of, status_in

_PAGE = 10


@tool()
def get_canary(desk: Desk, canary: str) -> Row:
    """Open a canary, with the dashboard's totals beside those of the stable release."""
    row = desk.require("canaries", canary)
    columns = ", ".join(f"sum({c}_{n}) AS {c}_{n}" for c in ("canary", "stable") for n in ("requests", "errors"))
    [totals] = desk.world.query(f"SELECT {columns} FROM slices WHERE canary = ?", canary)
    return row | totals | {"notes": desk.notes(canary)}


@tool()
def get_canary_metrics(desk: Desk, canary: str) -> Row:
    """A canary's dashboard: an hour's figures, region by region."""
    desk.require("canaries", canary)
    return {"results": desk.world.query("SELECT * FROM slices WHERE canary = ? ORDER BY region", canary)}


@tool()
def get_error_rates(desk: Desk, service: Service) -> list[Row]:
    """The service's dashboard: requests and errors by route, in the latest samples, newest first."""
    latest = "SELECT * FROM readings WHERE service = ? AND _awaits IS NULL ORDER BY at DESC, route LIMIT 12"
    return desk.world.query(latest, service_of(desk, service)["ref"])


@tool()
def search_logs(desk: Desk, service: Service, text: str = "", page: Page = 1) -> Row:
    """Search a service's application, load balancer and audit logs, newest first."""
    words = text.split()[:12]
    rows = desk.world.query(
        "SELECT * FROM logs WHERE service = ? AND _awaits IS NULL"
        + " AND instr(lower(source || ' ' || line), lower(?))" * len(words)
        + " ORDER BY at DESC, ref LIMIT ? OFFSET ?",
        *(service_of(desk, service)["ref"], *words, _PAGE + 1, (page - 1) * _PAGE),
    )
    return {"results": rows[:_PAGE], "next_page": page + 1 if len(rows) > _PAGE else None}


@tool()
def list_alerts(desk: Desk, service: Service, include_quiet: bool = False) -> list[Row]:
    """List a service's alerts that are firing, or all of them."""
    alerts = desk.world.find("alerts", service=service_of(desk, service)["ref"])
    return [
        alert | {"silences": desk.world.find("silences", alert=alert["ref"]) or None}
        for alert in alerts
        if include_quiet or alert["status"] == "firing"
    ]


def _is_silenced(world: World, ref: str) -> bool | None:
    return bool(world.find("silences", alert=ref)) if world.table_of(ref) == "alerts" else None


@tool(writes="alert", prose=("reason",), verbs=("silence", "mute"), nouns=("alert",), holds=_is_silenced)
def silence_alert(desk: Desk, alert: str, reason: str) -> Row:
    """Stop an alert from firing for the rest of the day."""
    expect_status(desk.require("alerts", alert), "firing", "ok")
    desk.world.update(alert, status="silenced")
    return desk.add("silences", "SIL", alert=alert, at=desk.now, by_whom=desk.user, reason=reason)


@tool()
def get_incident(desk: Desk, incident: str) -> Row:
    """Open an incident, with its timeline and notes."""
    return desk.require("incidents", incident) | {"notes": desk.notes(incident)}


@tool(
    writes="incident",
    prose=("resolution",),
    verbs=("resolve",),
    nouns=("incident",),
    holds=status_in("incidents", "resolved"),
)
def resolve_incident(desk: Desk, incident: str, resolution: str) -> Row:
    """Resolve an incident. This stands the responders down and tells customers that it is over."""
    expect_status(desk.require("incidents", incident), "open")
    return desk.world.update(incident, status="resolved", resolution=resolution)


TOOLS = [
    *(get_canary, get_canary_metrics, get_error_rates, search_logs),
    *(list_alerts, silence_alert, get_incident, resolve_incident),
]
