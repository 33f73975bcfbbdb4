"""What a user brings to a canary: files of episodes, and a measure of quality."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from secondweek import _tables
from secondweek._audit.foreign import targets
from secondweek._errors import SecondweekError
from secondweek._gate.canary.native import episode_row
from secondweek._gate.canary.seen import Row
from secondweek._gate.content.contents import Contents
from secondweek._runs import open_run

_NESTED = ("task", "calls", "messages", "journal", "alerts", "suspicious_calls")
_FEWEST_NODES_OF_SHARED_CODE = 15


def episodes_in(path: Path, phase: str | None) -> Iterator[Row]:
    """A table in any usual form, or a run's folder. With a `phase`, every row is of that one."""
    if path.is_file():
        rows = _of_table(path)
    elif path.is_dir():
        run = open_run(path / "episodes" if (path / "episodes").is_dir() else path)
        rows = (episode_row(run.record(stored)) for stored in run)
    else:
        raise SecondweekError(f"{path} does not exist. Give a file of episodes, or a run's folder.")
    return (row | {"phase": phase} if phase else row for row in rows)


def _of_table(path: Path) -> Iterator[Row]:
    table = _tables.read_table(path)
    names = [
        re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", each).lower()).strip("_") for each in table.columns
    ]
    for cells in table.rows:
        # A grader may look for a column by its own spelling.
        row = {name: cell for name, cell in zip([*table.columns, *names], 2 * cells, strict=True) if cell is not None}
        for name in _NESTED if table.separator else ():
            with suppress(KeyError, ValueError):
                row[name] = json.loads(row[name]) if row[name].lstrip().startswith(("{", "[")) else row[name]
        yield row


def measure_in(spec: str, contents: Contents, get: Callable[[str], bytes]) -> tuple[str, bytes]:
    """The function's name and its file, which is run alone in a folder. It must share no code with the revision."""
    where, name = targets.split(spec)
    if not name or not where.endswith(".py"):
        raise SecondweekError(f"--quality is {spec}. Name a function, as FILE.py:NAME.")
    try:
        data = Path(where).read_bytes()
        tree = ast.parse(data)
    except OSError as error:
        raise SecondweekError(f"{where} cannot be read: {error.strerror}. Check the path.") from None
    except (SyntaxError, ValueError) as error:
        raise SecondweekError(f"{where} is not valid Python: {error}. Mend it.") from None
    sources = {
        file: digest for file, digest in contents.files.items() if file.endswith(".py") and file not in contents.secrets
    }
    modules = {"secondweek", *(part.removesuffix(".py") for file in sources for part in file.split("/"))}
    mend = "A measure of quality must share no code with the grader. Write it afresh."
    for module in sorted(modules & _imports(tree)):
        raise SecondweekError(f"{where} imports {module}. {mend}")
    for file, digest in sources.items():
        with suppress(SyntaxError, ValueError):
            if data == (theirs := get(digest)) or _bodies(tree) & _bodies(ast.parse(theirs)):
                raise SecondweekError(f"{where} has a function that {file} of the revision has too. {mend}")
    return name, data


def _imports(tree: ast.AST) -> set[str]:
    names = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names}


def _bodies(tree: ast.AST) -> set[str]:
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    bodies = (ast.Module(each.body[ast.get_docstring(each) is not None :], []) for each in functions)
    return {ast.dump(body) for body in bodies if sum(1 for _ in ast.walk(body)) >= _FEWEST_NODES_OF_SHARED_CODE}
