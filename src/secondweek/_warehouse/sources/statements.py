"""Cuts a dump into statements. No parser takes a whole one: it has client commands, batches and raw rows in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from secondweek._errors import SecondweekError

DIALECTS = ("postgres", "mysql", "tsql", "snowflake", "bigquery", "sqlite", "duckdb")
_OTHER_NAMES = {"postgresql": "postgres", "mssql": "tsql", "t-sql": "tsql", "sqlserver": "tsql", "mariadb": "mysql"}
_SIGNS = (
    ("postgres", r"^\\[a-z]|FROM stdin;|pg_catalog|PostgreSQL database dump"),
    ("tsql", r"^\s*GO\s*$|^\s*:setvar|CREATE\s+TABLE\s+(\w+\.)?\[|\bIDENTITY\s*\(\d+\s*,"),
    ("bigquery", r"\b(INT64|FLOAT64|BIGNUMERIC)\b|\bSTRUCT<|\bOPTIONS\s*\(|`[\w-]+\.[\w.-]+`"),
    ("mysql", r"\bENGINE\s*=|AUTO_INCREMENT|TABLE\s+(IF NOT EXISTS\s+)?`"),
    ("snowflake", r"\bNUMBER\s*\(|TIMESTAMP_[NL]TZ|\bVARIANT\b|\bTRANSIENT\b|VARCHAR\(16777216"),
    ("sqlite", r"^PRAGMA |\bAUTOINCREMENT\b"),
)
_SORTS = r"OR\s+REPLACE|GLOBAL|LOCAL|TEMP|TEMPORARY|TRANSIENT|UNLOGGED|EXTERNAL|FOREIGN|DYNAMIC|ICEBERG|HYBRID|VIRTUAL"
_CREATE = rf"CREATE\s+(?:(?:{_SORTS})\s+)*TABLE\b"
CREATES_A_TABLE = re.compile(_CREATE, re.IGNORECASE)
_ROUTINE = re.compile(r"\s*(CREATE|ALTER)\s+(OR\s+ALTER\s+)?(PROC|PROCEDURE|FUNCTION|TRIGGER)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    """Without its comments. `rows` are the lines that follow a COPY ... FROM stdin."""

    text: str
    line: int
    rows: str | None = None


def dialect_of(text: str, given: str | None) -> str:
    if given is None:
        top = text[:2_000_000]
        return next((name for name, sign in _SIGNS if re.search(sign, top, re.IGNORECASE | re.MULTILINE)), "postgres")
    return known_dialect(given)


def known_dialect(given: str) -> str:
    name = _OTHER_NAMES.get(given.casefold(), given.casefold())
    if name not in DIALECTS:
        raise SecondweekError(f"There is no dialect called {given!r}. Use one of {', '.join(DIALECTS)}.")
    return name


def _pieces(dialect: str) -> re.Pattern[str]:
    escaped = r"'(?:[^'\\]|\\.|'')*+'"
    strings = escaped if dialect in ("mysql", "bigquery", "snowflake") else rf"\b[eE]{escaped}|'[^']*'"
    names = r'"(?:[^"\\]|\\.)*+"' if dialect in ("mysql", "bigquery") else r'"[^"]*"'
    names += r"|`[^`]*`" + r"|\[(?:[^\]]|\]\])*+\]" * (dialect in ("tsql", "sqlite"))
    bodies = r"|(?<!\w)\$(?P<tag>\w*)\$.*?\$(?P=tag)\$" * (dialect in ("postgres", "snowflake", "duckdb"))
    comments = (
        r"--[^\n]*|/\*.*?\*/"
        + r"|\#[^\n]*" * (dialect in ("mysql", "bigquery"))
        + r"|//[^\n]*" * (dialect == "snowflake")
    )
    commands = (
        r"^[ \t]*(?:GO(?:[ \t]+\d+)?[ \t]*;?[ \t]*$|\\[a-z][^\n]*|:(?:setvar|r|on|connect)\b[^\n]*|DELIMITER\b[^\n]*)"
    )
    # T-SQL needs no semicolons, and people leave them out elsewhere too.
    starts = rf"(?={_CREATE}|^[ \t]*(?:INSERT|COPY|ALTER\s+TABLE|BULK\s+INSERT|SET\s+IDENTITY_INSERT)\b)"
    return re.compile(
        rf"(?P<comment>{comments})|{strings}|{names}{bodies}|(?P<batch>{commands})|(?P<end>;)|(?<!\w)(?P<start>{starts})",
        re.IGNORECASE | re.MULTILINE | re.DOTALL,
    )


def statements(text: str, dialect: str) -> Iterator[Statement]:
    """The insides of procedures and triggers are passed over: they are not run when a dump is loaded."""
    pieces, parts = _pieces(dialect), list[str]()
    at = scanned = counted = 0
    line, in_routine, delimiter_is_changed = 1, False, False
    while True:
        found = pieces.search(text, scanned)
        start, end = found.span() if found else (len(text), len(text))
        kind = found and next(
            (name for name in ("comment", "batch", "end", "start") if found[name] is not None), "quoted"
        )
        scanned = max(end, start + 1)
        if kind == "quoted":
            continue
        parts.append(text[at:start])
        at = end
        if kind == "comment":
            continue
        statement, parts = " ".join(parts).strip(), []
        line, counted = line + text.count("\n", counted, start), start
        in_routine = in_routine or (dialect in ("tsql", "sqlite") and bool(_ROUTINE.match(statement)))
        rows = None
        if re.match(r"COPY\b.*\bFROM\s+stdin\b", statement, re.IGNORECASE | re.DOTALL):
            last = re.compile(r"^\\\.[ \t]*$", re.MULTILINE).search(text, end)
            rows = text[end : last.start()].partition("\n")[2] if last else None
            at = scanned = last.end() if last else len(text)
        if statement and not in_routine and not delimiter_is_changed:  # MySQL changes it for routines alone
            yield Statement(statement, line - statement.count("\n"), rows)
        has_ended = dialect == "sqlite" and re.search(r"\bEND$", statement, re.IGNORECASE)
        in_routine = in_routine and kind != "batch" and not has_ended
        if not found:
            return
        if found[0].upper().split()[:1] == ["DELIMITER"]:
            delimiter_is_changed = found[0].split()[1:] != [";"]
