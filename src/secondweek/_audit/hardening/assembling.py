"""Makes one self-contained file from the definitions that it needs, and no others."""

import ast
import functools
import importlib.util
import json
import math
import pprint
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any

_PARTS = "secondweek._audit.hardening.parts"


@dataclass(frozen=True, slots=True)
class Code:
    """A value that is written as it stands. Never a user's text."""

    text: str
    needs: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    module: str
    comment: str
    source: str
    uses: tuple[str, ...]
    doc: str = ""


def literal(value: Any) -> str:
    """Python source for JSON data. The only way by which a user's text enters generated code."""

    def writable(each: Any) -> Any:
        if isinstance(each, dict):
            return {key: writable(part) for key, part in each.items()}
        if isinstance(each, list | tuple):
            return type(each)(map(writable, each))
        if isinstance(each, float) and not math.isfinite(each):
            return Code(f'float("{each}")')
        return each if isinstance(each, Code) else json.loads(json.dumps(each, default=str))

    return pprint.pformat(writable(value), width=110, sort_dicts=False)


def assemble(
    doc: str, first: Iterable[str], settings: Mapping[str, Any], ending: Code, *, is_async: bool = True
) -> str:
    """first: the functions that a reader should meet first. settings: values in place of the placeholders."""
    first = list(first)
    needed: dict[str, Definition] = {}
    imports: set[tuple[str, str]] = set()
    seen: set[tuple[str, str]] = set()

    def need(module: str, name: str) -> None:
        if (module, name) in seen:
            return
        seen.add((module, name))
        definitions, imported = _read(module)
        if name in imported:
            origin, statement = imported[name]
            if origin.startswith("secondweek"):
                need(origin, name)
            else:
                imports.add((origin, statement))
        elif definition := definitions.get(name):
            if name in settings:
                for each in getattr(settings[name], "needs", ()):
                    need(part(each).module, each)
            for each in () if name in settings else definition.uses:
                need(module, each)
            assert needed.setdefault(name, definition) is definition, f"Two parts are called {name}."

    for name in (*first, *ending.needs):
        need(part(name).module, name)

    def text(name: str) -> str:
        each = needed[name]
        source = f"{name} = {literal(settings[name])}" if name in settings else each.source
        return each.comment + (source if is_async or name in settings else re.sub(r"\b(?:async|await) ", "", source))

    given = [name for name in settings if name in needed]
    late = [name for name in given if getattr(settings[name], "needs", ())]  # they name functions
    early = [name for name in given if name not in late]
    rest = [name for name in needed if name not in (*given, *first)]
    blocks = [f'"""{doc}"""\n\nfrom __future__ import annotations\n\n{_import_lines(imports)}']
    blocks += ["\n\n".join(map(text, early)), *map(text, first)]
    blocks += ["# What follows serves the above.", *map(text, rest), "\n\n".join(map(text, late)), ending.text]
    return "\n\n\n".join(filter(None, blocks)) + "\n"


def part(name: str) -> Definition:
    return _parts()[name]


@functools.cache
def _parts() -> dict[str, Definition]:
    files = [each.name for each in resources.files(_PARTS).iterdir() if re.fullmatch(r"[a-z]+\.py", each.name)]
    return {name: each for file in files for name, each in _read(f"{_PARTS}.{file[:-3]}")[0].items()}


@functools.cache
def _read(module: str) -> tuple[dict[str, Definition], dict[str, tuple[str, str]]]:
    """Its definitions, and where each imported name comes from. It is not imported: that may need pytest."""
    spec = importlib.util.find_spec(module)
    assert spec and spec.origin
    source = spec.loader.get_source(module)  # type: ignore[union-attr]
    lines, definitions = source.split("\n"), {}
    imported: dict[str, tuple[str, str]] = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            imported |= {each.name.partition(".")[0]: (each.name, "") for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported |= {each.name: (node.module or "", each.name) for each in node.names}
        elif name := _name_of(node):
            start = top = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
            while lines[top - 1].startswith("#"):
                top -= 1
            comment, text = "".join(f"{line}\n" for line in lines[top:start]), "\n".join(lines[start : node.end_lineno])
            doc = ast.get_docstring(node) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) else None
            definitions[name] = Definition(name, module, comment, text, _uses(node), doc or "")
    return definitions, imported


def _name_of(node: ast.stmt) -> str:
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", node)
    return getattr(target, "id", None) or getattr(target, "name", "")


def _uses(node: ast.stmt) -> tuple[str, ...]:
    names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    own = {each.id for each in names if isinstance(each.ctx, ast.Store)}
    own |= {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    return tuple(dict.fromkeys(each.id for each in names if each.id not in own))


def _import_lines(imports: set[tuple[str, str]]) -> str:
    def lines(modules: list[str]) -> str:
        taken = {module: sorted(name for origin, name in imports if origin == module and name) for module in modules}
        whole = [f"import {module}" for module in modules if (module, "") in imports]
        return "\n".join(
            whole + [f"from {module} import {', '.join(names)}" for module, names in taken.items() if names]
        )

    modules = sorted({module for module, _ in imports})
    standard = [each for each in modules if each.partition(".")[0] in sys.stdlib_module_names]
    return "\n\n".join(filter(None, (lines(standard), lines([each for each in modules if each not in standard]))))
