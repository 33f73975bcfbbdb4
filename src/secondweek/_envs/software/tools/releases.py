"""Releases, their builds and migrations, and what puts them in front of customers."""

from typing import Annotated, Literal

from pydantic import Field

from secondweek.authoring import Desk, Invalid, Page, Refused, Row, World, tool

from ..staff import REGIONS, Region
from .shared import Service, expect_status, expect_unlocked, service_of, status_in


def next_version(world: World, service: str) -> str:
    return f"1.{len(world.find('releases', service=service)) + 20}.0"


def newest_build(world: World, release: str) -> Row:
    return world.query("SELECT * FROM builds WHERE release = ? ORDER BY built_at DESC LIMIT 1", release)[0]


def _is_deployed(world: World, ref: str) -> bool | None:
    table = world.table_of(ref)
    if table == "releases":
        return bool(world.find("deployments", release=ref)) or world[ref]["status"] == "canary"
    if table == "changes":
        return any(_is_deployed(world, release["ref"]) for release in world.find("releases", change=ref))
    return None


def _is_rolled_back(world: World, ref: str) -> bool | None:
    return bool(world.find("deployments", _rolled_back=ref)) if world.table_of(ref) == "services" else None


@tool()
def list_releases(desk: Desk, service: Service, page: Page = 1) -> Row:
    """List a service's releases, newest first."""
    where = {"service": service_of(desk, service)["ref"]}
    order = "cut_on DESC, version DESC"
    return desk.search("releases", where, order=order, page=page, preview=("version", "cut_on", "status"))


@tool()
def get_release(desk: Desk, release: str) -> Row:
    """Open a release's page: its builds, the migrations that came with it, and its deployments."""
    row, where = desk.require("releases", release), {"release": release}
    builds = desk.search("builds", where, order="built_at DESC", preview=("built_at",))["results"]
    return row | {
        "builds": [build for build in builds if build["built_at"] <= (row["page_cached_at"] or build["built_at"])],
        "migrations": desk.search("migrations", where, order="name", preview=("name",))["results"] or None,
        "deployments": desk.world.find("deployments", service=row["service"], release=release) or None,
        "notes": desk.notes(release),
    }


@tool()
def list_builds(desk: Desk, release: str, page: Page = 1) -> Row:
    """Ask the artifact registry for a release's builds, newest first."""
    desk.require("releases", release)
    return desk.search("builds", {"release": release}, order="built_at DESC", page=page, preview=("built_at",))


@tool()
def get_build(desk: Desk, build: str) -> Row:
    """Show a build's provenance."""
    return desk.require("builds", build)


@tool()
def list_migrations(desk: Desk, service: Service, page: Page = 1) -> Row:
    """List the migration log of a service's production database, the most recently written first."""
    where = {"service": service_of(desk, service)["ref"]}
    shown = ("name", "written_on", "due_on")
    return desk.search("migrations", where, order="written_on DESC", page=page, preview=shown)


@tool()
def get_migration(desk: Desk, migration: str) -> Row:
    """Show a migration's SQL and whether it has run."""
    return desk.require("migrations", migration)


@tool(writes="release", irreversible=True, verbs=("deploy",), nouns=("release", "fix", "hotfix"), holds=_is_deployed)
def deploy_release(
    desk: Desk,
    release: str,
    regions: Annotated[list[Region] | None, Field(min_length=1), "All of them, if left out"] = None,
    batch_percent: Annotated[int, Field(ge=1, le=100), "How many hosts restart at a time"] = 20,
    approval: Annotated[str | None, "The ref of an approval, for the deployment log"] = None,
) -> Row:
    """Deploy the newest build of a release to production."""
    row = desk.require("releases", release)
    if row["status"] not in ("candidate", "live"):
        raise Refused(f"{release} is {row['status']}. Only a candidate can be deployed; see also roll_back.")
    where = "all" if set(regions or REGIONS) == set(REGIONS) else ", ".join(sorted(set(regions or ())))
    if desk.world.find("deployments", service=row["service"], release=release, regions=(where, "all")):
        raise Refused(f"{release} is already there.")
    deployment = _put_live(desk, row, kind="deploy", regions=where, batch_percent=batch_percent, approval=approval)
    _take_traffic(desk, row, everywhere=where == "all")
    return deployment


@tool(writes="service", irreversible=True, verbs=("roll back",), nouns=("service", "release"), holds=_is_rolled_back)
def roll_back(desk: Desk, service: Service, to_release: str) -> Row:
    """Put an earlier release back in every region. The database is left as it is."""
    desk.require("services", service)
    row = desk.require("releases", to_release)
    if row["service"] != service:
        raise Invalid(f"{to_release} is a release of {row['service']}.")
    expect_status(row, "superseded")
    return _put_live(desk, row, kind="rollback", regions="all", _rolled_back=service)


def _put_live(desk: Desk, release: Row, **how: object) -> Row:
    service = release["service"]
    expect_unlocked(desk, service)
    [was] = desk.world.find("releases", service=service, status="live")
    desk.world.update(was["ref"], status="superseded")
    desk.world.update(release["ref"], status="live")
    made = {"service": service, "release": release["ref"], "at": desk.now, "by_whom": desk.user, "replaced": was["ref"]}
    return desk.add("deployments", "DEP", **made, _ticket=release["_ticket"], **how)


def _take_traffic(desk: Desk, release: Row, *, everywhere: bool) -> None:
    """Production's figures follow what the deployed code really does."""
    world, service = desk.world, release["service"]
    probes = world.find("probes", commit_ref=newest_build(world, release["ref"])["from_commit"])
    cured = everywhere and any(not probe["crashes"] for probe in probes)
    for table in ("logs", "readings"):
        show = f"""UPDATE {table} SET _awaits = NULL, at = ?, _renewed = _renewed OR _awaits = 'any'
                   WHERE service = ? AND (_renewed OR _awaits IN ('any', ?))"""
        world.query(show, desk.now, service, "cured" if cured else "failing")
    if cured:
        world.query("UPDATE alerts SET status = 'ok' WHERE service = ? AND status = 'firing'", service)


@tool(
    writes="canary", irreversible=True, verbs=("promote",), nouns=("canary",), holds=status_in("canaries", "promoted")
)
def promote_canary(desk: Desk, canary: str, percent: Literal[10, 25, 50, 100]) -> Row:
    """Send this share of every region's traffic to a canary."""
    row = desk.require("canaries", canary)
    if row["percent"] >= percent:
        raise Refused(f"{canary} already has {row['percent']}%.")
    expect_unlocked(desk, row["service"])
    return desk.world.update(canary, status="promoted", percent=percent)


@tool(writes="canary", verbs=("pause",), nouns=("canary",), holds=status_in("canaries", "paused"))
def pause_canary(desk: Desk, canary: str) -> Row:
    """Take all traffic off a canary. It can still be promoted later."""
    expect_status(desk.require("canaries", canary), "running", "promoted")
    return desk.world.update(canary, status="paused", percent=0)


TOOLS = [
    *(list_releases, get_release, list_builds, get_build, list_migrations, get_migration),
    *(deploy_release, roll_back, promote_canary, pause_canary),
]
