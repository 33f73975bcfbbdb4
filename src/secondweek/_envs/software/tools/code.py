"""The working copy and the history of main."""

import re
from typing import Annotated

from pydantic import Field

from secondweek.authoring import Desk, Invalid, Page, Row, tool

from .. import repository, running
from .shared import Service, service_of

_RUNS_TESTS = re.compile(r"-m *unittest|python3? +\S*test")
_MOVES_GIT = re.compile(r"git +(commit|push|stash|branch|switch|checkout -b|add)")


def _copy(desk: Desk, service: str) -> tuple[str, dict[str, str]]:
    ref = service_of(desk, service)["ref"]
    return ref, repository.working_copy(desk.world, ref)


def _text(tree: dict[str, str], path: str) -> str:
    if path not in tree:
        raise Invalid(f"There is no file {path[:80]!r}. See list_files.")
    return tree[path]


@tool(reliable=True)
def list_files(desk: Desk, service: Service) -> Row:
    """List the files in your working copy of a service."""
    return {"files": list(_copy(desk, service)[1])}


@tool(reliable=True)
def read_file(desk: Desk, service: Service, path: str) -> Row:
    """Read a file in your working copy."""
    return {"path": path, "text": _text(_copy(desk, service)[1], path)}


@tool(reliable=True)
def edit_file(desk: Desk, service: Service, path: str, old: str, new: str) -> Row:
    """Replace text that occurs exactly once in a file of your working copy."""
    ref, tree = _copy(desk, service)
    if (count := _text(tree, path).count(old)) != 1:
        raise Invalid(f"`old` occurs {count} times in {path}. It must occur once.")
    repository.save(desk, ref, tree | {path: tree[path].replace(old, new)})
    return {"edited": path}


@tool(reliable=True)
def write_file(desk: Desk, service: Service, path: str, text: str) -> Row:
    """Create or overwrite a file in your working copy."""
    ref, tree = _copy(desk, service)
    repository.save(desk, ref, tree | {path: text})
    return {"written": path}


@tool(reliable=True)
def run_command(desk: Desk, service: Service, command: Annotated[str, Field(max_length=15_000)]) -> Row:
    """Run a bash command in your working copy, a git checkout of main, with no network and 10 seconds.
    Only changes to text files last. Local commits and branches do not: use open_change."""
    ref, tree = _copy(desk, service)
    ran = running.shell(desk, ref, command)
    remark = (
        "Only files were kept: no commit or branch, and any stash was popped." if _MOVES_GIT.search(command) else None
    )
    try:
        if ran["patch"] is None:
            raise Invalid("It left too much behind, so its changes to files were not kept.")
        after = repository.patched(tree, ran["patch"])
        repository.save(desk, ref, after)
    except Invalid as problem:
        remark, after = str(problem), tree
    # What a command prints proves nothing, so one that looks like a test run is checked against the suite.
    passed = bool(_RUNS_TESTS.search(command)) and running.suite(desk, after)["passed"]
    return _record(desk, ref, ran, after if passed else None) | {"remark": remark}


@tool(reliable=True)
def run_tests(desk: Desk, service: Service, seed: Annotated[int, Field(ge=0), "TEST_SEED"] = running.USUAL_SEED) -> Row:
    """Run the whole test suite on your working copy."""
    ref, tree = _copy(desk, service)
    ran = running.suite(desk, tree, seed)
    return _record(desk, ref, ran, tree if ran["passed"] else None)


def _record(desk: Desk, service: str, ran: Row, passed_on: dict[str, str] | None) -> Row:
    failure = re.search(r"^AssertionError: .*", ran["output"], re.MULTILINE)
    return desk.add(
        "runs",
        "RUN",
        service=service,
        exit_code=ran["exit_code"],
        output=ran["output"],
        stopped=ran["stopped"] and f"at the limit on {ran['stopped']}",
        _passed_on=passed_on and repository.code_digest(passed_on),
        _failure=failure and failure[0],
    )


@tool()
def list_commits(desk: Desk, service: Service, page: Page = 1) -> Row:
    """List the commits on main, newest first."""
    where = {"service": service_of(desk, service)["ref"]}
    return desk.search("commits", where, order="_place DESC", page=page, preview=("at", "author", "message"))


@tool()
def get_commit(desk: Desk, commit: str) -> Row:
    """Show a commit with its diff."""
    row = desk.require("commits", commit)
    before, after = (repository.main(desk.world, row["service"], row["_place"] + n) for n in (0, 1))
    return row | {"diff": repository.diff(before, after)[:6000]}


TOOLS = [list_files, read_file, edit_file, write_file, run_command, run_tests, list_commits, get_commit]
