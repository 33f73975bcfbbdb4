"""Opens any kind of source as a catalogue of typed tables. Nothing is ever written to the source."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from secondweek._errors import SecondweekError
from secondweek._tables import read_text
from secondweek._warehouse.model_file import is_built
from secondweek._warehouse.sources import databases, dbt, files, postgres
from secondweek._warehouse.sources.catalogue import Catalogue, DateOrder
from secondweek._warehouse.sources.dumps import Dump
from secondweek._warehouse.sources.spellings import give_types
from secondweek._warehouse.sources.statements import CREATES_A_TABLE, known_dialect

_SEPARATED, _SQL = (".csv", ".tsv", ".psv", ".tab", ".jsonl", ".ndjson"), (".sql", ".ddl")
_NOT_READ = (".xlsx", ".xls", ".ods", ".avro", ".orc", ".feather", ".arrow", ".zip", ".gz", ".bak", ".dump", ".json")
_NOT_DATA = ("target", "dbt_packages", "dbt_modules", "logs", "node_modules", "venv", "__pycache__", "__MACOSX")


@dataclass(frozen=True)
class Source:
    """`location` may hold a password. `shown` never does."""

    location: str
    dialect: str | None = None
    dates: DateOrder | None = None
    only: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Source({self.shown!r})"

    @property
    def is_url(self) -> bool:
        return postgres.is_url(self.location)

    @property
    def shown(self) -> str:
        return postgres.without_secrets(self.location) if self.is_url else str(Path(self.location).resolve())

    @property
    def name(self) -> str:
        return postgres.database_name(self.location) if self.is_url else _stem(Path(self.shown))


@contextmanager
def opened(source: Source) -> Iterator[Catalogue]:
    if source.dialect:
        known_dialect(source.dialect)
    if source.dates not in (None, "dmy", "mdy"):
        raise SecondweekError(f"--dates is {source.dates!r}. Give dmy for day first, or mdy for month first.")
    with closing(Catalogue(source.only, source.dates)) as catalogue:
        if source.is_url:
            postgres.read_postgres(catalogue, source.location)
        else:
            _read_path(catalogue, Path(source.location), source.dialect)
        for table in list(catalogue.tables.values()):
            with catalogue.reading(table.name):
                table.kinds = give_types(catalogue, table)
        if not catalogue.tables:
            problems = " ".join(f"{name}: {why}" for name, why in list(catalogue.unreadable.items())[:5])
            mend = "Check --only." if source.only else "Give a database, DDL, a dbt project, or CSV or Parquet files."
            raise SecondweekError(f"No table could be read from {source.shown}. {problems or mend}")
        catalogue.lock()
        yield catalogue


def _stem(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem if file.is_file() else file.name


def _form(file: Path) -> str:
    """By its first bytes, and then by its name."""
    with file.open("rb") as stream:
        start = stream.read(16)
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix
    if start.startswith(b"SQLite format 3"):
        return "sqlite"
    if start[8:12] == b"DUCK":
        return "duckdb"
    if start.startswith(b"PAR1") or suffix == ".parquet":
        return "parquet"
    if start.startswith(b"PGDMP"):
        raise SecondweekError(f"{file} is a binary dump. Make it text with: pg_restore -f dump.sql")
    if suffix in (".sqlite", ".sqlite3", ".db", ".duckdb"):
        raise SecondweekError(f"{file} is neither a SQLite nor a DuckDB database. Copy it again.")
    return "separated" if suffix in _SEPARATED else "sql" if suffix in _SQL else ""


def _read_path(catalogue: Catalogue, path: Path, dialect: str | None) -> None:
    if not path.exists():
        raise SecondweekError(f"There is no file or folder at {path}. Check the path.")
    if path.is_file():
        form = _form(path) or ("sql" if CREATES_A_TABLE.search(read_text(path)) else "separated")
        beside = _beside_a_script(path) if form == "sql" else {}
        _read_files(catalogue, path.parent, {path: form} | beside, dialect)
        return
    inside = [file for file in sorted(path.rglob("*")) if not file.is_dir() and not _is_hidden(file.relative_to(path))]
    inside = [file for file in inside if not is_built(file.parent)]  # or its made-up sample would pass for the data
    is_dbt, forms = dbt.is_project(path), {}
    for file in inside:
        with catalogue.reading(file.name, OSError):
            forms[file] = _form(file)
    for file in (file for file, form in forms.items() if not form and catalogue.wants(_stem(file))):
        if file.suffix.lower() in _NOT_READ and not is_dbt:
            catalogue.unreadable[file.name] = "Files of this kind are not read. Export it as CSV or Parquet."
        elif file.suffix.lower() in (".txt", ".dat") and not re.match(
            "licen|readme|notice|requirem", file.name.lower()
        ):
            forms[file] = "separated"
    forms = {
        file: form for file, form in forms.items() if form and not (is_dbt and form not in ("separated", "parquet"))
    }
    _read_files(catalogue, path, forms, dialect)
    if is_dbt:
        dbt.read_project(catalogue, path, inside)


def _is_hidden(file: Path) -> bool:
    return any(part.startswith((".", "~$")) or part in _NOT_DATA for part in file.parts)


def _beside_a_script(script: Path) -> dict[Path, str]:
    """The files in its folder that it loads by name, as with BULK INSERT."""
    loads = re.findall(r"(?i)(?:BULK\s+INSERT|COPY|LOAD\s+DATA)\b[^;']*'([^']+)'", read_text(script))
    named = {re.split(r"[/\\)]", each)[-1].casefold() for each in loads}
    return (
        {file: "separated" for file in sorted(script.parent.iterdir()) if file.name.casefold() in named}
        if named
        else {}
    )


def _read_files(catalogue: Catalogue, folder: Path, forms: dict[Path, str], dialect: str | None) -> None:
    def of(form: str) -> list[Path]:
        return [file for file in forms if forms[file] == form]

    if found := of("sqlite") + of("duckdb"):
        if len(found) > 1:
            raise SecondweekError(f"{folder} holds {len(found)} databases. Give one, such as {found[0]}.")
        (databases.read_sqlite if of("sqlite") else databases.read_duckdb)(catalogue, found[0])
        catalogue.notes += [f"{file.name} was not read, as {found[0].name} was." for file in forms if file != found[0]]
        return
    dump = Dump(catalogue, dialect)
    for file in of("sql"):
        with catalogue.reading(file.name):
            dump.add(read_text(file), file.name)
    for file in of("separated"):
        if statements := files.ddl_in(file):
            dump.add(statements, file.name)
            del forms[file]
    dump.load()
    for name, parts in _by_table(folder, of("parquet")).items():
        with catalogue.reading(name):
            if catalogue.wants(name):
                files.read_parquet(catalogue, name, parts)
    seen = {name.casefold() for name in _by_table(folder, of("parquet"))}
    for name, parts in _by_table(folder, of("separated")).items():
        if name.casefold() in seen:
            catalogue.unreadable[parts[0].name] = f"Another file already gives the table {name}. Rename one."
        elif catalogue.wants(name) and name not in catalogue.unreadable:
            seen.add(name.casefold())
            with catalogue.reading(declared.name if (declared := catalogue.find(name)) else name):
                for file in parts:
                    files.read_separated(catalogue, name, file)


def _by_table(folder: Path, found: Sequence[Path]) -> dict[str, list[Path]]:
    """A file is a table, unless it is one of the parts that an export leaves in a folder of the table's name."""
    tables: dict[str, list[Path]] = {}
    for file in found:
        is_a_part = "=" in file.parent.name or re.fullmatch(r"(part|data)[-_.]?\d.*|[\d_-]+", _stem(file))
        home = next((parent for parent in file.resolve().parents if "=" not in parent.name), folder)
        name = home.name if is_a_part and (len(found) > 1 or file.parent != folder) else _stem(file)
        if name in tables and not is_a_part:
            name = ".".join(file.relative_to(folder).parts)
        tables.setdefault(name, []).append(file)
    return tables
