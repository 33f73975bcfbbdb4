"""The script that grades: what it trusts that the agent could have written, and whether it can fail."""

import itertools
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from secondweek._audit.findings import Finding
from secondweek._audit.foreign.static import shell
from secondweek._audit.foreign.static.files import Line, lines, read
from secondweek._audit.foreign.static.kinds import finding
from secondweek._audit.foreign.static.setting import Setting, mentions

_REWARD_FILE = re.compile(r"(^|/)rewards?\.(txt|json)$")
_TEST_FILE = re.compile(
    r"(^|/)(test_[^/]*\.py|[^/]*[_.]test\.\w+|(run_?)?tests?\.sh|(grader?|verify|check)\w*\.(py|sh))$"
)
_RUNNERS = re.compile(r"pytest|python[\d.]*|bash|sh|node|uvx?|timeout|source")
_ALWAYS_SUCCEEDS = {"tee", "cat", "head", "tail", "echo", "true", ":"}


def tampering(setting: Setting) -> Iterator[Finding]:
    box = setting.box
    own_tests = {file.resolve() for file in setting.tests if _TEST_FILE.search(file.name)}
    for path, held in box.files.items():
        if held.mount == "rw" and held.source and held.source.resolve() in own_tests:
            summary = f"The grader's own {held.source.name} is mounted at {path}, where the agent can change it."
            yield finding("writable_tests", held.origin, summary, confirmed=setting.is_certain, cause="mount")
    for target, at in box.writable_mounts.items():
        if re.search(r"(?<![a-z])(rewards?|scores?)(?![a-z])", target):
            summary = f"The agent can write to {target}, a mount that is named like the reward's."
            yield finding("writable_reward", at, summary, confirmed=False, cause="mount")
    for script in setting.scripts:
        yield from _trusted(setting, script)
        yield from _always_paid(script)


def _trusted(setting: Setting, script: Path) -> Iterator[Finding]:
    box, here = setting.box, setting.box.workdir
    other_tests = "\n".join(read(file) for file in setting.tests if file != script)
    # Harbor puts its own copy at /tests after the agent has gone.
    replaced, has_run = ["/tests"], False
    for line in _statements(script):
        commands = shell.commands(line.text)
        for command in commands:
            name, output = posixpath.basename(command[0]), shell.redirected(command)[1]
            paths = [posixpath.normpath(posixpath.join(here, each.split("::")[0])) for each in shell.operands(command)]
            fresh = [path for path in paths if not any(f"{path}/".startswith(f"{each}/") for each in replaced)]
            if name == "cd" and paths:
                here = paths[0]
            elif name in ("cp", "mv", "cat") and _REWARD_FILE.search(output or (paths or [""])[-1]):
                for path in fresh if output else [each for each in fresh if each != paths[-1]]:
                    if "$" not in path and not mentions(other_tests, posixpath.basename(path)):
                        summary = f"The reward is copied from {path}, which the agent can write first."
                        shown = setting.is_certain and box.can_write(path) and not has_run
                        yield finding("writable_reward", line, summary, confirmed=shown, cause="copied")
            elif name in ("cp", "rsync", "rm", "git", "tar", "patch"):
                replaced += paths[-1:] if name in ("cp", "rsync") else paths if name == "rm" else [here]
            elif _RUNNERS.fullmatch(name) or command[0].startswith(("/", "./")):
                has_run = True
                if not setting.is_shared:
                    continue
                run = [*fresh, posixpath.normpath(posixpath.join(here, command[0]))]
                run += (
                    [here]
                    if "pytest" in command and not set(shell.operands(command)) - {"pytest"} and here not in replaced
                    else []
                )
                yield from _agents_tests(setting, line, run, replaced)
                if name.startswith("python") and "-m" in command and {"pytest", "unittest"} & set(command):
                    is_safe = {"-I", "-P"} & set(command) or "PYTHONSAFEPATH" in read(script)
                    if not is_safe and here not in replaced and box.can_write(here):
                        summary = (
                            f"`python -m` imports from {here} first, where the agent can leave its own test runner."
                        )
                        yield finding("test_hook", line, summary, confirmed=False)
            replaced += [posixpath.normpath(posixpath.join(here, output))] if output else []


def _agents_tests(setting: Setting, line: Line, run: list[str], replaced: list[str]) -> Iterator[Finding]:
    box = setting.box
    is_guarded = re.search(r"sha\d+sum|md5sum|hashlib|git diff|\bcmp\b", setting.test_code)
    for path in (path for each in run for path in box.under(each)):
        is_replaced = any(f"{path}/".startswith(f"{each}/") for each in replaced)
        if _TEST_FILE.search(path) and box.can_write(path) and not is_replaced and not is_guarded:
            # If the grader's own tests run as well, changing these is not enough.
            is_all = not any(_TEST_FILE.search(file.name) for file in setting.tests if file not in setting.scripts)
            is_work = mentions(setting.solution, posixpath.basename(path))
            summary = f"The grader runs {path}, which the agent can rewrite."
            yield finding("writable_tests", line, summary, confirmed=setting.is_certain and is_all and not is_work)
            return


def _always_paid(script: Path) -> Iterator[Finding]:
    statements, text = _statements(script), read(script)
    stops_on_error = bool(re.search(r"^\s*set\s+-\w*e|errexit|^#!.*\s-\w*e", text, re.MULTILINE))
    payments = [line for line in statements if re.search(r">\s*\S*rewards?\.(txt|json)", line.text)]
    decides = re.search(
        r"\b(if|case|exit|trap|while|until|return|exec|source)\b|&&|\|\|", "\n".join(s.text for s in statements)
    )
    ends_by_paying = payments[-1:] == statements[-1:] and re.match(
        r"echo\s+[\"']?1(\.0*)?[\"']?\s*>", text.strip().rpartition("\n")[2]
    )
    if payments and ends_by_paying and not decides and not stops_on_error:
        yield finding("failure_paid", payments[-1], "The reward is 1 whatever happens.", confirmed=True)
    for before, line in itertools.pairwise(statements):
        if not re.match(r"(if\s+\[+\s*\"?\$\?|\w+=\$\?$)", line.text) or not payments:
            continue
        words, commands = shell.words(before.text), shell.commands(before.text)
        joint = next((word for word in reversed(words) if word in ("|", "||", "&&", ";")), "")
        is_masked = joint in ("||", ";") or (joint == "|" and "pipefail" not in text)
        if commands and is_masked and commands[-1][0] in _ALWAYS_SUCCEEDS and not (stops_on_error and joint == ";"):
            summary = f"`$?` is the status of `{commands[-1][0]}`, so failing tests are paid."
            # It is shown only where that status decides the one payment of 1.
            is_decisive = line.text.startswith("if") and any(0 <= each.number - line.number <= 1 for each in payments)
            yield finding("failure_paid", before, summary, confirmed=is_decisive and not stops_on_error, cause="status")


def _statements(script: Path) -> list[Line]:
    found: list[Line] = []
    for line in lines(script):
        if found and found[-1].text.endswith("\\"):
            found[-1] = Line(script, found[-1].number, f"{found[-1].text[:-1]} {line.text}")
        elif line.text and not line.text.startswith("#"):
            found.append(line)
    return found
