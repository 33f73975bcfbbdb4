"""Python source, read and never run: prompts written in it, and rewards that read the policy's reasoning."""

import ast
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from secondweek._audit.findings import Finding
from secondweek._audit.foreign.static import prompts
from secondweek._audit.foreign.static.files import Line, read
from secondweek._audit.foreign.static.kinds import finding

_GRADES = re.compile(r"reward|grade|grading|scor(e|ing)|judge|verify", re.IGNORECASE)
_REASONING = {"reasoning", "reasoning_content", "reasoning_text", "thinking", "thoughts", "chain_of_thought", "cot"}
_CAPTURES_THINKING = re.compile(r"<(think|thinking|reasoning)>(\\[sn]\*?)*\((?!\?:)")
_NOT_THE_POLICYS = re.compile(r"judge|grader|verdict|rubric|critic|config|example|self|cls", re.IGNORECASE)
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def in_source(file: Path, gaps: list[str]) -> Iterator[Finding]:
    text = read(file)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        gaps.append(f"The source of {file}, which this Python cannot parse.")
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.keyword) and _is_policys_prompt(node):
            strings = [each for each in ast.walk(node.value) if isinstance(each, ast.Constant)]
            parts = [Line(file, each.lineno, part) for each in strings for part in str(each.value).split("\n")]
            yield from prompts.described(parts)
        elif isinstance(node, _Function) and _is_reward(node) and (use := _use_of_reasoning(node)):
            at = Line(file, use.lineno, text.split("\n")[use.lineno - 1].strip())
            yield finding("reasoning_rewarded", at, f"{node.name} reads the policy's reasoning.", confirmed=False)


def _is_policys_prompt(node: ast.Assign | ast.keyword) -> bool:
    name = node.arg or "" if isinstance(node, ast.keyword) else ast.unparse(node.targets[0])
    return bool(re.search(r"prompt|instruction", name, re.IGNORECASE)) and not _GRADES.search(name)


def _is_reward(function: _Function) -> bool:
    names = [function.name, *map(ast.unparse, function.decorator_list)]
    return any(map(_GRADES.search, names)) and not re.search(r"parse|strip|remove|^test_", function.name)


def _use_of_reasoning(function: _Function) -> ast.expr | None:
    """A judge's own reasoning, and reasoning that is only stripped or checked for, are not the fault."""
    given = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
    given = {name for name in given if not _NOT_THE_POLICYS.search(name)}
    nodes = list(ast.walk(function))
    for node in nodes * 2:  # twice, since the walk is not in the order of execution
        if isinstance(node, ast.For | ast.comprehension) and _root(node.iter) in given:
            given |= {each.id for each in ast.walk(node.target) if isinstance(each, ast.Name)}
        elif isinstance(node, ast.Assign) and _root(node.value) in given:
            given |= {each.id for each in node.targets if isinstance(each, ast.Name)}
    reads_groups = any(
        isinstance(node, ast.Attribute) and node.attr in ("group", "groups", "findall") for node in nodes
    )
    for node in nodes:
        match node:
            case ast.Name(id=name, ctx=ast.Load()) if name in _REASONING and name in given:
                return node
            case (
                ast.Attribute(value=holder, attr=name, ctx=ast.Load())
                | ast.Subscript(value=holder, slice=ast.Constant(value=str(name)), ctx=ast.Load())
                | ast.Call(func=ast.Attribute(value=holder, attr="get"), args=[ast.Constant(value=str(name)), *_])
            ) if name in _REASONING and _root(holder) in given:
                return node
            case ast.Call(
                func=ast.Attribute(attr="search" | "findall" | "match"), args=[ast.Constant(value=str(rule)), *_]
            ):
                if reads_groups and _CAPTURES_THINKING.search(rule) and len(re.findall(r"(?<!\\)\((?!\?)", rule)) == 1:
                    return node
            case ast.Subscript(
                value=ast.Call(
                    func=ast.Attribute(attr="split" | "partition"), args=[ast.Constant(value="</think>"), *_]
                ),
                slice=ast.Constant(value=0),
            ):
                return node
    return None


def _root(node: ast.expr) -> str:
    """The name that a chain of attributes, items and methods starts from."""
    while True:
        match node:
            case ast.Name(id=name):
                return name
            case ast.Call(func=ast.Name(id="zip" | "enumerate" | "reversed" | "list"), args=[inner, *_]):
                node = inner
            case ast.Attribute(value=inner) | ast.Subscript(value=inner) | ast.Call(func=ast.Attribute(value=inner)):
                node = inner
            case _:
                return ""
