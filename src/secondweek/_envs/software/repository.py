"""A service's git repository, kept in tables: main is its commits, and a draft or a change is a patch over main."""

import difflib
import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from hashlib import sha256

from secondweek.authoring import Desk, Invalid, Row, World

from .services import Tree

Patch = dict[str, str | None]

MOST_FILES, MOST_CHARS = 100, 120_000
_PART = r"(?!\.{1,2}(?:/|$)|\.git(?:/|$))[\w.+-]{1,60}"
_PATH = re.compile(rf"{_PART}(?:/{_PART}){{0,5}}", re.ASCII)


def digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def code_digest(tree: Tree) -> str:
    """Editing the changelog after a test run does not make the run stale."""
    return digest({path: text for path, text in tree.items() if not path.endswith(".md")})


def commits(world: World, service: str) -> list[Row]:
    return world.query("SELECT * FROM commits WHERE service = ? ORDER BY _place", service)


def patched(tree: Tree, patch: Mapping[str, str | None]) -> Tree:
    return {path: text for path, text in sorted({**tree, **patch}.items()) if text is not None}


def main(world: World, service: str, before: int | None = None) -> Tree:
    files: Patch = {}
    for commit in commits(world, service)[:before]:
        files |= json.loads(commit["_files"])
    return patched({}, files)


def with_change(world: World, change: Row) -> Tree:
    return patched(main(world, change["service"]), json.loads(change["_files"]))


def working_copy(world: World, service: str) -> Tree:
    drafts = world.find("drafts", service=service)
    return with_change(world, drafts[0]) if drafts else main(world, service)


def patch_between(old: Tree, new: Tree) -> Patch:
    return {path: new.get(path) for path in sorted(old | new) if old.get(path) != new.get(path)}


def is_plain(path: str) -> bool:
    return bool(_PATH.fullmatch(path))


def check(tree: Tree) -> Tree:
    if len(tree) > MOST_FILES or sum(map(len, tree.values())) > MOST_CHARS:
        raise Invalid(f"A repository holds {MOST_FILES} files and {MOST_CHARS} characters. Nothing was changed.")
    for path in tree:
        if any(other.startswith(f"{path}/") for other in tree):
            raise Invalid(f"{path[:80]!r} cannot be both a file and a folder. Use another name.")
        if not is_plain(path):
            raise Invalid(f"{path[:80]!r} cannot be a file. Give a relative path of letters, digits and ._-")
    return tree


def save(desk: Desk, service: str, tree: Tree) -> None:
    world = desk.world
    patch = json.dumps(patch_between(main(world, service), check(tree)))
    if drafts := world.find("drafts", service=service):
        world.update(drafts[0]["ref"], _files=patch)
    elif patch != "{}":
        desk.add("drafts", "DFT", service=service, _files=patch)


def diff(old: Tree, new: Tree) -> str:
    lines: list[str] = []
    for path in patch_between(old, new):
        before, after = old.get(path, "").splitlines(), new.get(path, "").splitlines()
        lines += difflib.unified_diff(before, after, f"a/{path}", f"b/{path}", lineterm="")
    return "\n".join(lines)


def history_stream(world: World, service: str) -> str:
    """Main so far, for `git fast-import`."""

    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    stream = []
    for commit in commits(world, service):
        seconds = int(datetime.fromisoformat(commit["at"]).replace(tzinfo=UTC).timestamp())
        stream.append(f"commit refs/heads/main\ncommitter {commit['author']} <dev@example.com> {seconds} +0000\n")
        stream.append(data(f"{commit['message']}\n\nRef: {commit['ref']}\n"))
        for path, text in json.loads(commit["_files"]).items():
            stream.append(f"D {path}\n" if text is None else f"M 100644 inline {path}\n{data(text)}")
    return "".join(stream)
