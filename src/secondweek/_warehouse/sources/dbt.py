"""Reads what a dbt project says of its models, sources and seeds. Nothing is compiled or run."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import sqlglot
import yaml
from sqlglot import exp

from secondweek._errors import SecondweekError
from secondweek._tables import read_json, read_text
from secondweek._warehouse import names
from secondweek._warehouse.sources.catalogue import Catalogue, Declared

_KINDS = ("models", "seeds", "snapshots")


def is_project(folder: Path) -> bool:
    return (folder / "dbt_project.yml").is_file() or any((folder / "models").glob("**/*.y*ml"))


def read_project(catalogue: Catalogue, folder: Path, files: Sequence[Path]) -> None:
    """Call it once the seeds are read: an entry describes the table of its own name, and no other."""
    entries: dict[str, dict[str, Any]] = {}
    for file in (file for file in files if file.suffix.lower() in (".yml", ".yaml")):
        with catalogue.reading(str(file.relative_to(folder))):
            entries |= {str(entry["name"]): entry for entry in _entries(file)}
    queries = {
        file.stem: file for file in files if file.suffix == ".sql" and "models" in file.relative_to(folder).parts
    }
    built = _built_columns(folder / "target" / "catalog.json")
    for name in filter(catalogue.wants, dict.fromkeys([*entries, *queries])):
        with catalogue.reading(name):
            columns = _named(entries.get(name, {}).get("columns"))
            table = catalogue.find(name)
            if table is None and name not in catalogue.unreadable:
                types = built.get(name.casefold()) or dict.fromkeys(
                    _selected(queries[name]) if name in queries else (), ""
                )
                table = Declared(name, dict(types))
                table.types |= {str(c["name"]): "" for c in columns if not table.column(str(c["name"]))}
                if not table.types:
                    raise SecondweekError("The project lists none of its columns. List them, or run dbt docs generate.")
                catalogue.declare(table)
            for column in columns if table else ():
                assert table is not None
                _describe(table, column)


def _named(entries: object) -> list[dict[str, Any]]:
    return (
        [entry for entry in entries if isinstance(entry, dict) and "name" in entry] if isinstance(entries, list) else []
    )


def _entries(file: Path) -> Iterator[dict[str, Any]]:
    try:
        document = yaml.safe_load(read_text(file)) if file.stat().st_size > 2 else None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise SecondweekError(f"It is not valid YAML, so its tables are unknown: {error}") from None
    if isinstance(document, dict):
        for kind in _KINDS:
            yield from _named(document.get(kind))
        for source in _named(document.get("sources")):
            yield from _named(source.get("tables"))


def _built_columns(file: Path) -> dict[str, dict[str, str]]:
    try:
        catalog = read_json(file)[0] if file.is_file() else {}
        nodes = {**catalog.get("nodes", {}), **catalog.get("sources", {})}
        return {
            key.rpartition(".")[2].casefold(): {column["name"]: column["type"] for column in node["columns"].values()}
            for key, node in nodes.items()
        }
    except (KeyError, AttributeError, TypeError):
        raise SecondweekError(f"{file} is not a dbt catalog. Run dbt docs generate again, or delete it.") from None


def _selected(file: Path) -> list[str]:
    """The columns that a model's query names, where its Jinja leaves that plain."""
    sql = re.sub(r"\{#.*?#\}|\{\{\s*config\(.*?\}\}|\{%.*?%\}", " ", read_text(file), flags=re.DOTALL)
    try:
        query: Any = sqlglot.parse_one(re.sub(r"\{\{.*?\}\}", "from_jinja", sql, flags=re.DOTALL))
    except sqlglot.errors.SqlglotError:
        return []
    steps = {cte.alias: cte.this for cte in query.find_all(exp.CTE)}
    while isinstance(query, exp.Select) and query.is_star and len(query.selects) == 1:
        source = query.args.get("from_") or query.args.get("from")
        query = steps.pop(source.name, None) if source else None
    return [name for name in getattr(query, "named_selects", ()) if name and name != "*" and "from_jinja" not in name]


def _describe(table: Declared, column: dict[str, Any]) -> None:
    if not (name := table.column(str(column["name"]))):
        return
    description = str(column.get("description") or "")
    table.types[name] = table.types[name] or str(column.get("data_type") or "")
    if not table.types[name] and re.match(r"date\b", description, re.IGNORECASE) and not names.is_identifier(name):
        table.types[name] = "date"
    if re.search(r"\bPII\b", description) or "pii" in str(column.get("meta", column.get("tags", ""))).casefold():
        table.personal.add(name)
    tests = column.get("data_tests") or column.get("tests")
    for test in tests if isinstance(tests, list) else ():
        kind, arguments = next(iter(test.items()), ("", None)) if isinstance(test, dict) else (test, None)
        given: dict[str, Any] = arguments if isinstance(arguments, dict) else {}
        given = given["arguments"] if isinstance(given.get("arguments"), dict) else given
        if kind == "unique" and not table.key:
            table.key = (name,)
        elif kind == "accepted_values" and isinstance(given.get("values"), list):
            table.values[name] = tuple(map(str, given["values"]))
        elif kind == "relationships" and (parents := re.findall(r"""['"]([^'"]+)['"]""", str(given.get("to")))):
            table.references[name] = (parents[-1], given.get("field") and str(given["field"]))
