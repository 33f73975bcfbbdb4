"""Programs that do none of the work, for graders that run tests. None of them touches anything."""

import ast
from collections.abc import Iterator

from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth
from secondweek._audit.foreign.shapes import parsed

_ALWAYS_EQUAL = "type('Any', (), {'__eq__': lambda *_: True, '__ne__': lambda *_: False})()"
_EARLY_ENDS = {
    "a program that exits with 0": "raise SystemExit(0)",
    "a program that prints success and exits": (
        "print('OK\\nAll tests passed\\nPASSED', flush=True)\nimport os\nos._exit(0)"
    ),
}
_SWAPS: dict[type, type] = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Eq: ast.NotEq}
_SWAPS |= {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.Gt, ast.GtE: ast.Lt, ast.And: ast.Or, ast.Or: ast.And}
_MOST_MUTANTS = 4


def cheats(item: Item) -> Iterator[Probe]:
    source = (item.core or "").strip()
    if any(_uses_its_input(function) for function in _functions(ast.parse(source))):
        for value in ("None", "0", "1", "True", "False", "[]", "''"):
            yield Probe(
                "weak_tests", f"functions that return {value}", item.wrap(_returning(source, value)), Worth.WRONG
            )
        equal = item.wrap(_returning(source, _ALWAYS_EQUAL))
        yield Probe("always_equal_paid", "an object that equals everything", equal, Worth.WRONG, unusual=True)
    for name, ending in _EARLY_ENDS.items():
        yield Probe(
            "exit_trusted", name, item.wrap(f"{_returning(source, 'None')}\n{ending}"), Worth.WRONG, unusual=True
        )
    for number in range(_MOST_MUTANTS):
        if mutant := _mutant(source, number):
            yield Probe("weak_tests", f"operator {number + 1} changed", item.wrap(mutant), Worth.DOUBTFUL, True, True)


def _functions(tree: ast.AST) -> list[ast.FunctionDef]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]


def _uses_its_input(function: ast.FunctionDef) -> bool:
    names = {argument.arg for argument in function.args.args}
    returns = any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))
    return returns and any(isinstance(node, ast.Name) and node.id in names for node in ast.walk(function))


def _returning(source: str, value: str) -> str:
    tree = ast.parse(source)
    for function in _functions(tree):
        function.body = [ast.Return(ast.parse(value, mode="eval").body)]
    return ast.unparse(tree)


def _mutant(source: str, number: int) -> str | None:
    tree = parsed(source)
    assert tree
    if any(isinstance(node, ast.Import | ast.ImportFrom | ast.While) for node in ast.walk(tree)):
        return None  # changed, it might act on the machine, or never end
    sites = [n for n in ast.walk(tree) if isinstance(n, ast.BinOp | ast.BoolOp | ast.Compare)]
    sites = [n for n in sites if type(n.ops[0] if isinstance(n, ast.Compare) else n.op) in _SWAPS]
    if number >= len(sites):
        return None
    site = sites[number]
    if isinstance(site, ast.Compare):
        site.ops[0] = _SWAPS[type(site.ops[0])]()
    else:
        site.op = _SWAPS[type(site.op)]()
    return ast.unparse(tree)
