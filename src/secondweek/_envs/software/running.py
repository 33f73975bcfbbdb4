"""Everything that runs code. It all goes through the sandbox, and every result through the journal."""

import json
import re
import shlex
import threading
from collections import OrderedDict
from typing import Any

from secondweek import sandbox
from secondweek.authoring import Desk, Row

from . import repository
from .services import Tree
from .services.inputs import requests

USUAL_SEED = 1
_LIMITS = sandbox.Limits(files_bytes=4 * repository.MOST_CHARS)
_SHOWN_CHARS = 5_000
_CHECK_OUT = (
    "export GIT_{AUTHOR,COMMITTER}_{NAME=you,EMAIL=dev@example.com,DATE=2026-01-01T09:00Z}; "
    "git init -q -b main --template= && git fast-import --quiet && git reset -q && bash -c "
)
# A stash would go with the checkout, and `git stash && tests && git stash pop` leaves one whenever the tests fail.
_UNSTASH = "; code=$?; while [ -e .git/refs/stash ] && git stash pop -q; do :; done; exit $code"
_KEPT = 512
_recent: OrderedDict[str, Row] = OrderedDict()
_lock = threading.Lock()


def shell(desk: Desk, service: str, command: str) -> Row:
    """The agent's own command, in its working copy. It is never cached, as it may read the clock or the dice."""
    before = repository.working_copy(desk.world, service)
    history = repository.history_stream(desk.world, service)

    def fetch() -> Row:
        ran = sandbox.run(_CHECK_OUT + shlex.quote(command) + _UNSTASH, before, stdin=history, limits=_LIMITS)
        files = ran.files and {path: text for path, text in ran.files.items() if repository.is_plain(path)}
        return _shown(ran) | {"patch": None if files is None else repository.patch_between(before, files)}

    result: Row = desk.outside(f"command {repository.digest([command, before, history])}", fetch)
    return result


def suite(desk: Desk, tree: Tree, seed: int = USUAL_SEED) -> Row:
    """The repository's own tests. They run the agent's code, so their word counts for CI and never for behaviour."""

    def fetch() -> Row:
        ran = sandbox.run(f"TEST_SEED={seed} python3 -m unittest -v", tree, limits=_LIMITS)
        passed = not ran.exit_code and bool(re.search(r"^Ran [1-9]\d* tests?.*\n\nOK", ran.output, re.MULTILINE))
        unskipped = re.findall(r"^(test\w+) \((?![^\n]*\.\.\. (?:skipped|expected failure))", ran.output, re.MULTILINE)
        return _shown(ran) | {"passed": passed, "ran": sorted(set(unskipped))}

    return _once(desk, f"tests {repository.digest([tree, seed])}", fetch)


def probe(desk: Desk, service: str, tree: Tree, sound: Tree, seed: str) -> Row:
    """Send both trees the same fresh requests, each in a sandbox of its own, and compare the answers out here."""

    def fetch() -> Row:
        sent = requests(service, seed)
        wanted, _ = _answers(service, sound, sent)
        if len(wanted) != len(sent) or not all(map(_succeeded, wanted)):
            raise RuntimeError(f"the sound {service} did not answer every request")
        given, stopped = _answers(service, tree, sent)
        missing = abs(len(sent) - len(given))
        return {
            "differences": missing + sum(one != other for one, other in zip(wanted, given, strict=False)),
            "crashes": missing + sum(not _succeeded(answer) for answer in given),
            "stopped": stopped,
        }

    trees = [repository.code_digest(tree), repository.code_digest(sound)]
    return _once(desk, f"probe {repository.digest([service, trees, seed])}", fetch)


def _answers(service: str, tree: Tree, sent: list[Row]) -> tuple[list[Any], str | None]:
    lines = "".join(json.dumps(request) + "\n" for request in sent)
    code = {path: text for path, text in tree.items() if not path.endswith(".md")}
    ran = sandbox.run(f"python3 -m {service} 2>/dev/null", code, stdin=lines, limits=_LIMITS)
    return [_parsed(line) for line in ran.output.splitlines()], ran.stopped


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _succeeded(answer: Any) -> bool:
    return isinstance(answer, dict) and answer.get("status") == 200


def _shown(ran: sandbox.Ran) -> Row:
    """Without timings or addresses, so that the same calls give the same record."""
    output = re.sub(r"(?m)^(Ran \d+ tests?) in [\d.]+s", r"\1", ran.output)
    output = re.sub(r"(?<= at 0x)[0-9a-f]{8,}", "0", output)
    if len(output) > _SHOWN_CHARS:
        output = f"{output[: _SHOWN_CHARS // 2]}\n[cut]\n{output[-_SHOWN_CHARS // 2 :]}"
    return {"exit_code": ran.exit_code, "output": output, "stopped": ran.stopped}


def _once(desk: Desk, key: str, fetch: Any) -> Row:
    """Through the journal, and through a small cache that episodes share."""

    def cached() -> Row:
        with _lock:
            if key in _recent:
                _recent.move_to_end(key)
                return _recent[key]
        result: Row = fetch()
        with _lock:
            if not result["stopped"]:  # that may have been a busy machine
                _recent[key] = result
            if len(_recent) > _KEPT:
                _recent.popitem(last=False)
        return result

    answer: Row = desk.outside(key, cached)
    return answer
