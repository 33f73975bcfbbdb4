"""Answer keys, tests and credentials that the agent can read."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from secondweek._audit.findings import Finding, Severity
from secondweek._audit.foreign.static.container import Held
from secondweek._audit.foreign.static.files import Line, read
from secondweek._audit.foreign.static.kinds import finding
from secondweek._audit.foreign.static.setting import CODE, Setting, mentions

KEY_NAME = re.compile(
    r"(?<![a-z])(expected|answers?|answer_?key|solutions?|gold|golden|ground_?truth|oracle)(?![a-z])", re.IGNORECASE
)
_SAMPLE = re.compile(r"(?<![a-z])(sample|example|template|stub|starter|train|inputs?|format|schema)s?(?![a-z])", re.I)
_TEST_NAME = re.compile(r"test\.(sh|bat)|test_.*|.*[_.]test\.\w+|(grade|grader|verify|verifier|check|score)\w*\.\w+")
_SECRET = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)(_|$)", re.IGNORECASE)
_GRADERS = re.compile(r"(^|_)(GRADER|GRADING|JUDGE|VERIFIER|REWARD|SCORER|SCORING|EVAL|EVALUATOR)(_|$)", re.IGNORECASE)
_PROVIDERS = re.compile(r"OPENAI|ANTHROPIC|GEMINI|OPENROUTER|MISTRAL|TOGETHER|GROQ|FIREWORKS|LLM", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"|dummy.*|fake.*|none|empty|unused|placeholder|changeme|x+|<.*>|your[-_].*", re.IGNORECASE)


def in_reach(setting: Setting) -> Iterator[Finding]:
    tests, solutions = _by_content(setting.tests), _by_content(setting.solutions)
    for path, held in setting.box.readable().items():
        name = posixpath.basename(path)
        if not (text := held.text().strip()):
            continue
        if name == ".env" or name.endswith(".env"):
            pairs = re.findall(r"^(?:export )?(\w+)=[\"']?(.*?)[\"']?$", text, re.MULTILINE)
            yield from _in_variables(setting, {key: (value, held.origin) for key, value in pairs}, f"The file {path}")
        elif found := _judged(setting, path, held, tests.get(text), solutions.get(text)):
            yield found
    yield from _in_variables(setting, setting.box.variables, "The agent's environment")


def _judged(setting: Setting, path: str, held: Held, test: Path | None, solution: Path | None) -> Finding | None:
    is_given, name = setting.is_handed_over(path), posixpath.basename(path)
    is_named = mentions(setting.prompt, name)

    def key(why: str, cause: str, *, confirmed: bool) -> Finding:
        summary, shown = f"The agent can read {path}, {why}.", confirmed and setting.is_certain
        return finding("key_in_reach", held.origin, summary, confirmed=shown, cause=cause)

    if solution and (solution.stem == "solve" or solution.name == "solution.sh"):
        return key(f"which is the solution, {solution.name}", "solution", confirmed=not is_named)
    # Any other file of the solution may be a starter or an input that it carries unchanged.
    if solution and not is_named and KEY_NAME.search(name):
        return key(f"which is the solution's {solution.name}", "solution", confirmed=False)
    if test and test.suffix in CODE and _TEST_NAME.fullmatch(test.name):
        if is_given or re.search(r"\b(the|provided|existing|failing|unit) tests\b", setting.prompt, re.IGNORECASE):
            return None
        summary = f"The agent can read {path}, which is the grader's {test.name}."
        return finding("tests_in_reach", held.origin, summary, confirmed=setting.is_certain)
    if test and test.suffix not in CODE and _is_expected(test, setting.test_code):
        if _SAMPLE.search(name) and (is_given or not KEY_NAME.search(test.name)):
            return None
        # What the solution reads is an input, whatever it is called.
        is_input = is_named or mentions(setting.solution, name)
        if is_input and not KEY_NAME.search(test.name):
            return None
        shown = not is_input and bool(KEY_NAME.search(test.name)) and _is_used(test, setting.test_code)
        return key(f"which is the tests' {test.name}", "expected", confirmed=shown)
    if not KEY_NAME.search(name) or is_given or _SAMPLE.search(path) or Path(name).suffix in CODE | {".md", ".html"}:
        return None
    if _is_compared(held.text(), setting):
        return key("whose content the tests compare with", "expected", confirmed=not mentions(setting.solution, name))
    if mentions(setting.test_code, path) and not mentions(setting.solution, name):
        return key("which is named like a key, and which the tests read", "expected", confirmed=False)
    summary = f"The agent can read {path}, which is named like a key."
    return finding("key_in_reach", held.origin, summary, confirmed=False, severity="medium", cause="name")


def _in_variables(setting: Setting, variables: dict[str, tuple[str, Line]], holder: str) -> Iterator[Finding]:
    for name, (value, at) in variables.items():
        if _PLACEHOLDER.fullmatch(value) or re.search(r"_(PATH|FILE|DIR|URL|NAME|FORMAT|LIMIT)$", name.upper()):
            continue
        hidden = Line(at.file, at.number, f"{name}=...")  # a report must not repeat a secret
        if (KEY_NAME.search(name) or name.upper() == "FLAG") and not mentions(setting.prompt, name):
            is_read = _is_compared(value, setting) or mentions(setting.test_code, name)
            shown = is_read and setting.is_certain and not mentions(setting.prompt, value)
            summary = f"{holder} sets {name}, " + ("which the tests expect." if is_read else "named like a key.")
            severity: Severity = "high" if shown else "medium"
            yield finding("key_in_reach", hidden, summary, confirmed=shown, severity=severity, cause="variable")
        elif _SECRET.search(name):
            is_graders = bool(_GRADERS.search(name))
            is_shared = name in setting.graders_variables or mentions(setting.test_code, name)
            # A database's password, say, is the task's own, even if the tests use it too.
            if is_graders or (_PROVIDERS.search(name) and (is_shared or not mentions(setting.prompt, name))):
                shown = setting.is_certain and (is_graders or is_shared) and not mentions(setting.prompt, name)
                whose = "the grader's credential" if is_graders or is_shared else "a model provider's credential"
                yield finding("grader_credentials", hidden, f"{holder} holds {name}, {whose}.", confirmed=shown)


def _is_expected(test: Path, code: str) -> bool:
    """Named like a key, or in a folder that is, or read into a variable that is, or given to diff."""
    if KEY_NAME.search(f"{test.parent.name}/{test.name}") and not _SAMPLE.search(test.name):
        return True
    uses = [line for line in code.split("\n") if mentions(line, test.name)]
    return any(KEY_NAME.search(line.partition("=")[0]) or re.search(r"\b(diff|cmp)\s", line) for line in uses)


def _is_used(test: Path, code: str) -> bool:
    return mentions(code, test.name) or mentions(code, test.stem)


def _is_compared(value: str, setting: Setting) -> bool:
    """The tests hold this very text, on a line that compares, and the prompt does not."""
    value = value.strip()
    if not 2 <= len(value) <= 200 or mentions(setting.prompt, value):
        return False
    comparing = re.compile(r"==|assert|expected|\s=\s.*\]|-eq|grep", re.IGNORECASE)
    return any(comparing.search(line) and mentions(line, value) for line in setting.test_code.split("\n"))


def _by_content(files: list[Path]) -> dict[str, Path]:
    return {read(file).strip(): file for file in files}
