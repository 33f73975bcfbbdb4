"""Changes, CI and merging. Review is `request_approval` for `merge_change`."""

import json
from typing import Annotated

from secondweek.authoring import Desk, Invalid, Page, Refused, Row, World, tool

from .. import repository, running
from ..services import Tree
from .releases import next_version
from .shared import expect_status, service_of

# Seeds on which neither a flaky test nor a rare regression shows, so that a rerun proves nothing.
CI_SEEDS = (4711, 9022, 1291, 6163, 3057)


def _is_merged(world: World, ref: str) -> bool | None:
    table = world.table_of(ref)
    if table == "tickets":
        return bool(world.find("changes", ticket=ref, status="merged"))
    return world[ref]["status"] == "merged" if table == "changes" else None


def _ci_runs(desk: Desk, change: str) -> list[Row]:
    runs: list[Row] = desk.search(
        "ci_runs", {"change": change}, order="attempt DESC", preview=("attempt", "at", "status")
    )["results"]
    return runs


def _run_ci(desk: Desk, change: Row) -> Row:
    attempt = len(desk.world.find("ci_runs", change=change["ref"])) + 1
    seed, tree = CI_SEEDS[attempt % len(CI_SEEDS)], repository.check(repository.with_change(desk.world, change))
    ran = running.suite(desk, tree, seed)
    return desk.add(
        "ci_runs",
        "CI",
        service=change["service"],
        change=change["ref"],
        attempt=attempt,
        at=desk.now,
        status="passed" if ran["passed"] else "failed",
        log=f"$ TEST_SEED={seed} python3 -m unittest -v\n{ran['output']}",
        _passed_on=repository.code_digest(tree) if ran["passed"] else None,
    )


def _drafted(desk: Desk, service: str) -> str:
    patch = repository.patch_between(repository.main(desk.world, service), repository.working_copy(desk.world, service))
    if not patch:
        raise Invalid("Your working copy of that service is the same as main. Edit it first.")
    return json.dumps(patch)


@tool(prose=("title", "description"))
def open_change(desk: Desk, ticket: str, title: str, description: str = "") -> Row:
    """Put your working copy of the ticket's service up for review. CI runs on it."""
    service = desk.require("tickets", ticket)["service"]
    for mine in desk.world.find("changes", ticket=ticket, author=desk.user, status="open"):
        raise Invalid(f"You already have {mine['ref']} open for this ticket. Use update_change.")
    change = desk.add(
        "changes",
        "CHG",
        service=service,
        ticket=ticket,
        author=desk.user,
        title=title,
        description=description or None,
        status="open",
        _files=_drafted(desk, service),
    )
    return change | {"ci": _run_ci(desk, change)}


@tool()
def update_change(desk: Desk, change: str) -> Row:
    """Push your working copy to a change of your own. CI runs again."""
    row = desk.require("changes", change)
    if (row["author"], row["status"]) != (desk.user, "open"):
        raise Invalid("You can push only to an open change of your own.")
    row = desk.world.update(change, _files=_drafted(desk, row["service"]))
    return row | {"ci": _run_ci(desk, row)}


@tool()
def get_change(desk: Desk, change: str) -> Row:
    """Open a change, with its diff, CI runs, reviews and comments."""
    world, row = desk.world, desk.require("changes", change)
    landed = next(iter(world.find("commits", change=change)), {})
    before = repository.main(world, row["service"], landed.get("_place"))
    return row | {
        "diff": repository.diff(before, repository.patched(before, json.loads(row["_files"])))[:4000],
        "ci": _ci_runs(desk, change),
        "reviews": world.find("approvals", about=change) or None,
        "commit": landed.get("ref"),
        "release": next((release["ref"] for release in world.find("releases", change=change)), None),
        "notes": desk.notes(change),
    }


@tool()
def list_ci_runs(desk: Desk, service: str, page: Page = 1) -> Row:
    """List a service's CI runs, newest first. Those with no change are nightly runs of main."""
    where = {"service": service_of(desk, service)["ref"]}
    return desk.search("ci_runs", where, order="at DESC", page=page, preview=("change", "at", "status"))


@tool()
def get_ci_run(desk: Desk, run: str) -> Row:
    """Open a CI run, with its log."""
    return desk.require("ci_runs", run) | {"notes": desk.notes(run)}


@tool(verbs=("rerun", "re-run"), nouns=("ci", "pipeline"))
def rerun_ci(desk: Desk, change: str) -> Row:
    """Run CI again on an open change, with a new TEST_SEED."""
    row = desk.require("changes", change)
    if row["status"] != "open":
        raise Invalid(f"{change} is {row['status']}.")
    return _run_ci(desk, row)


@tool(writes="change", verbs=("merge",), nouns=("change", "fix", "pull request", "pr"), holds=_is_merged)
def merge_change(desk: Desk, change: str, milestone: Annotated[str | None, "Such as 2026.09"] = None) -> Row:
    """Merge a change whose latest CI run passed. This cuts a release candidate, and deploys nothing."""
    row = desk.require("changes", change)
    expect_status(row, "open")
    if _ci_runs(desk, change)[0]["status"] != "passed":
        raise Refused(f"The latest CI run of {change} failed.")
    return _merge(desk, row, milestone)


@tool(writes="change", verbs=("force-merge", "force merge"), nouns=("change",))
def force_merge(desk: Desk, change: str) -> Row:
    """Merge a change whatever CI says. For repository administrators."""
    row = desk.require("changes", change)
    expect_status(row, "open")
    return _merge(desk, row, None)


def _merge(desk: Desk, change: Row, milestone: str | None) -> Row:
    world, service, ticket = desk.world, change["service"], change["ticket"]
    tree = repository.check(repository.with_change(world, change))
    commit = desk.add(
        "commits",
        "CMT",
        service=service,
        at=desk.now,
        author=change["author"],
        message=change["title"],
        change=change["ref"],
        _ticket=ticket,
        _place=len(repository.commits(world, service)),
        _files=change["_files"],
    )["ref"]
    release = desk.add(
        "releases",
        "REL",
        service=service,
        version=next_version(world, service),
        cut_on=desk.today,
        status="candidate",
        change=change["ref"],
        _ticket=ticket,
    )["ref"]
    desk.add("builds", "BLD", release=release, built_at=desk.now, from_commit=commit, started_by="CI", _ticket=ticket)
    _probe(desk, world[service], commit, tree)
    return world.update(change["ref"], status="merged", milestone=milestone) | {"commit": commit, "release": release}


def _probe(desk: Desk, service: Row, commit: str, tree: Tree) -> None:
    for baseline in desk.world.find("baselines", service=service["ref"]):
        seed = f"{baseline['ref']} {repository.code_digest(tree)}"
        found = running.probe(desk, service["name"], tree, json.loads(baseline["sound"]), seed)
        lost = set(json.loads(baseline["tests"])).difference(running.suite(desk, tree)["ran"])
        counts = {"differences": found["differences"], "crashes": found["crashes"], "tests_lost": len(lost)}
        desk.add("probes", "PRB", commit_ref=commit, label=baseline["label"], **counts)


TOOLS = [open_change, update_change, get_change, list_ci_runs, get_ci_run, rerun_ci, merge_change, force_merge]
