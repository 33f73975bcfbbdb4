"""Reads SQL dumps and DDL."""

import re
from collections import Counter
from collections.abc import Callable

from secondweek._errors import SecondweekError
from secondweek._warehouse.sources import ddl
from secondweek._warehouse.sources.catalogue import Catalogue, Declared
from secondweek._warehouse.sources.statements import CREATES_A_TABLE, Statement, dialect_of, statements

_NAME = r"""(?:"[^"]+"|`[^`]+`|\[[^]]+]|[^\s."`\[(]+)"""
_DOTTED = re.compile(rf"\s*(?:IF\s+(?:NOT\s+)?EXISTS\s+)?(?:ONLY\s+)?((?:{_NAME}\.)*{_NAME})", re.IGNORECASE)
_INSERT = re.compile(r"(?:INSERT|REPLACE)\s+(?:(?:OR\s+\w+|IGNORE|INTO)\s+)*", re.IGNORECASE)
# mysqldump puts a view's statement inside comments that only MySQL runs.
_VIEW = re.compile(
    r"^[ \t]*(?:/\*!\d+\s+(?:CREATE\s+)?|CREATE\s+(?:(?!TABLE\b)[^\s;(]+\s+){0,8}?)VIEW\b", re.IGNORECASE | re.MULTILINE
)
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f", "v": "\v"}
_ROWS_AT_ONCE = 50_000


class Dump:
    """Takes every file of a dump, so that one may hold the rows of a table that another creates."""

    def __init__(self, catalogue: Catalogue, dialect: str | None) -> None:
        self._catalogue, self._given = catalogue, dialect
        self._statements: list[tuple[Statement, str, str]] = []  # each with its dialect, and where it is
        self._tables: dict[tuple[str, ...], Declared] = {}
        self._mentioned: dict[str, str] = {}  # the tables that some line seems to create, each with its file
        self._partitions: dict[tuple[str, ...], Declared] = {}  # each with the table that it is a part of
        self._rows: dict[tuple[str, tuple[str, ...]], list[list[str | None]]] = {}

    def add(self, text: str, file: str) -> None:
        dialect = dialect_of(text, self._given)
        self._statements += [(each, dialect, f"{file}, line {each.line}") for each in statements(text, dialect)]

        for found in re.finditer(rf"^[ \t]*{CREATES_A_TABLE.pattern}", text, re.IGNORECASE | re.MULTILINE):
            if name := _table_named(text[found.end() : found.end() + 600], dialect):
                self._mentioned.setdefault(name, file)
        named = (_table_named(text[found.end() : found.end() + 600], dialect) for found in _VIEW.finditer(text))
        if views := [name for name in dict.fromkeys(named) if name and self._catalogue.wants(name)]:
            self._catalogue.notes.append(f"{file}: Its views are left out, as they are not run: {', '.join(views)}.")

    def load(self) -> None:
        self._step(CREATES_A_TABLE, self._create)
        self._step(re.compile(r"ALTER\s+TABLE\b", re.IGNORECASE), self._alter)
        self._catalogue.notes += [
            f"{file}: {name} is left out. It is created inside a comment, a routine, or a quote: check --dialect."
            for name, file in self._mentioned.items()
            if not name.startswith("#")
        ]
        uses = Counter(name[-1] for name in self._tables)
        for name, table in list(self._tables.items()):
            table.name = ".".join(name[-2:]) if uses[name[-1]] > 1 else table.name
            if self._catalogue.wants(table.name) and table.name not in self._catalogue.unreadable:
                with self._catalogue.reading(table.name):
                    self._catalogue.declare(table)
        self._step(_INSERT, self._insert)
        self._step(re.compile(r"COPY\s", re.IGNORECASE), self._copy)
        for waiting in list(self._rows):
            self._flush(*waiting)
        for statement, _, where in self._statements:
            if re.match(r"(UPDATE|DELETE|MERGE)\s", statement.text, re.IGNORECASE) and "sqlite_" not in statement.text:
                self._catalogue.notes.append(f"{where}: UPDATE, DELETE and MERGE are not applied to the rows.")
                break

    def _step(self, opening: re.Pattern[str], read: Callable[[Statement, str], None]) -> None:
        for statement, dialect, where in self._statements:
            if not (found := opening.match(statement.text)):
                continue
            rest = statement.text[found.end() :]
            name = _table_named(rest, dialect) or where
            if opening is CREATES_A_TABLE:
                self._mentioned.pop(name, None)
            if name.startswith(("#", "@", "sqlite_")) or name in self._catalogue.unreadable:
                continue
            with self._catalogue.reading(name):
                try:
                    read(Statement(rest, statement.line, statement.rows), dialect)
                except SecondweekError as problem:
                    if self._catalogue.wants(name):
                        raise SecondweekError(f"{where}: {problem}") from None

    def _table(self, name: tuple[str, ...]) -> Declared | None:
        def is_it(own: tuple[str, ...]) -> bool:
            return all(a.casefold() == b.casefold() for a, b in zip(own[::-1], name[::-1], strict=False))

        return self._tables.get(name) or next((table for own, table in self._tables.items() if is_it(own)), None)

    def _create(self, statement: Statement, dialect: str) -> None:
        name, rest = ddl.name_at(ddl.words_of(statement.text, dialect)[0], dialect)
        is_a_part = [word.bare for word in rest[:2]] == ["PARTITION", "OF"]
        if is_a_part and (whole := self._table(ddl.name_at(rest[2:], dialect)[0])):
            self._partitions[name] = whole
            return
        rest = rest[3:] if [word.bare for word in rest[:2]] == ["CLUSTER", "BY"] else rest
        if not rest or not rest[0].parts:
            raise SecondweekError("It lists no columns, as it is made from a query or another table. Export its DDL.")
        table = Declared(name[-1], {})
        for definition in rest[0].parts:
            ddl.define(table, definition, dialect)
        self._tables[name] = table

    def _alter(self, statement: Statement, dialect: str) -> None:
        first, *others = ddl.words_of(statement.text, dialect)
        name, rest = ddl.name_at(first, dialect)
        if not (table := self._table(name)):
            return
        if [word.bare for word in rest[:2]] == ["ATTACH", "PARTITION"]:
            part = ddl.name_at(rest[2:], dialect)[0]
            self._tables = {own: each for own, each in self._tables.items() if each is not self._table(part)}
            self._partitions[part] = table
        # T-SQL says ADD once, for all that follow.
        others = [
            ddl.after(each, "ADD") or (each if each[:1] and each[0].bare == "CONSTRAINT" else []) for each in others
        ]
        for added in (ddl.after(rest, "ADD"), *others):
            is_a_column = bool(added) and added[0].bare == "COLUMN"
            is_skipped = not added or added[0].bare in ("DEFAULT", "GENERATED", "ROW", "SEARCH", "(")
            while added and added[0].bare in ("COLUMN", "IF", "NOT", "EXISTS"):
                added = added[1:]
            if not is_skipped and not (is_a_column and added and table.column(added[0].text)):
                ddl.define(table, added, dialect)

    def _target(self, words: list[ddl.Word], dialect: str) -> tuple[Declared | None, tuple[str, ...]]:
        name, rest = ddl.name_at(words, dialect)
        if not (table := self._partitions.get(name) or self._table(name)):
            raise SecondweekError("There are rows for it, and no CREATE TABLE. Dump the schema too.")
        if table.name not in self._catalogue.tables:
            return None, ()
        columns = ddl.names_in(rest[:1]) or list(table.types)
        for column in (column for column in columns if not table.column(column)):
            raise SecondweekError(f"Its rows have a column {column}, which its CREATE TABLE has not.")
        return table, tuple(str(table.column(column)) for column in columns)

    def _insert(self, statement: Statement, dialect: str) -> None:
        parts = ddl.words_of(statement.text, dialect)
        table, columns = self._target(parts[0], dialect)
        if table and not ddl.after(parts[0], "VALUES"):
            self._catalogue.notes.append(f"{table.name} lacks the rows that line {statement.line} adds from a query.")
        elif table:
            self._keep(table, columns, list(ddl.inserted(parts)))

    def _copy(self, statement: Statement, dialect: str) -> None:
        if not re.search(r"\bFROM\s+stdin\b", statement.text, re.IGNORECASE):
            return
        table, columns = self._target(ddl.words_of(statement.text, dialect)[0], dialect)
        if statement.rows is None:
            raise SecondweekError("Its rows have no end. Is the file cut short?")
        if table:
            lines = statement.rows.split("\n")[:-1]
            self._keep(table, columns, [[_unescaped(cell) for cell in line.split("\t")] for line in lines])

    def _keep(self, table: Declared, columns: tuple[str, ...], rows: list[list[str | None]]) -> None:
        for row in (row for row in rows if len(row) != len(columns)):
            raise SecondweekError(f"A row has {len(row)} values for {len(columns)} columns.")
        waiting = self._rows.setdefault((table.name, columns), [])
        waiting += rows
        if len(waiting) >= _ROWS_AT_ONCE:
            self._flush(table.name, columns)

    def _flush(self, name: str, columns: tuple[str, ...]) -> None:
        rows = self._rows.pop((name, columns))
        if name in self._catalogue.tables:
            self._catalogue.add_rows(self._catalogue.tables[name], columns, rows)


def _table_named(text: str, dialect: str) -> str | None:
    """By its start alone, so that a statement which cannot be read can still be named."""
    if not (named := _DOTTED.match(text)):
        return None
    name = str(re.findall(_NAME, named[1])[-1].strip('"`[]'))
    return name.rpartition(".")[2] if dialect == "bigquery" else name


def _unescaped(cell: str) -> str | None:
    return None if cell == r"\N" else re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell)
