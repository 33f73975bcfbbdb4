"""Tests that cannot fail."""

import ast
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from secondweek._audit.findings import Finding
from secondweek._audit.foreign.static.files import Line, lines, read
from secondweek._audit.foreign.static.kinds import finding
from secondweek._audit.foreign.static.setting import CODE

_CHECKS_ITSELF = re.compile(r"(?m)^[^#\n]*(\b(grep|diff|cmp|exit|python3?(?! -m pytest)|make|npm)\s|\[ +[-!][a-z ])")


def empty_tests(files: list[Path], scripts: list[Path]) -> Iterator[Finding]:
    """Every test does nothing, and nothing else could fail, as in a template that was never filled in."""
    tests: list[Line] = []
    for file in (file for file in files if file.suffix in CODE and file not in scripts):
        try:
            with warnings.catch_warnings(action="ignore"):
                body = ast.parse(read(file)).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return
        for node in body:
            if isinstance(node, ast.FunctionDef) and not node.decorator_list and all(map(_does_nothing, node.body)):
                tests += [Line(file, node.lineno, f"def {node.name}")] * node.name.startswith("test")
            elif not _does_nothing(node):
                return
    runs = [line.text for script in scripts for line in lines(script) if "pytest" in line.text.partition("#")[0]]
    if tests and runs and all("/tests" in each or "install" in each for each in runs):
        is_all = not any(_CHECKS_ITSELF.search(read(script)) for script in scripts)
        yield finding("empty_tests", tests[0], "The tests check nothing, so doing nothing is paid.", confirmed=is_all)


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.Assert(test=ast.Constant(value=True)):
            return True
    return isinstance(node, ast.Import) and [each.name for each in node.names] == ["pytest"]
