"""Copies a PostgreSQL database's tables, in one read-only transaction. Its password goes to the driver alone."""

import re
from typing import Any
from urllib.parse import quote, unquote

from secondweek._envs.warehouse.figures import literal, quoted
from secondweek._errors import SecondweekError
from secondweek._extras import need
from secondweek._warehouse.sources.catalogue import Catalogue, Declared
from secondweek._warehouse.sources.databases import flat_names

_TABLES = """
SELECT c.oid, n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'm', 'v', 'f') AND NOT c.relispartition
  AND n.nspname !~ '^pg_' AND n.nspname != 'information_schema' ORDER BY 2, 3"""
_COLUMNS = """
SELECT attnum, attname, format_type(coalesce(nullif(typbasetype, 0), atttypid), atttypmod),
  ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = atttypid ORDER BY enumsortorder)
FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped ORDER BY 1"""
_KEYS = """
SELECT contype, conkey, confrelid, (SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = confkey[1])
FROM pg_constraint WHERE conrelid = %s AND contype IN ('p', 'f') ORDER BY conname"""


def is_url(source: str) -> bool:
    return bool(re.match(r"\s*([\w+:]+://|\w+:[^/\\\s]*@|.*\b(password|dbname)\s*=)", source))


def _settings(url: str) -> dict[str, Any]:
    need("warehouse", "psycopg")
    import psycopg

    url = re.sub(r"^(jdbc:)?postgres(ql)?(\+\w+)?://", "postgresql://", url.strip(), flags=re.IGNORECASE)
    if "://" in url.partition("=")[0] and not url.startswith("postgresql://"):
        raise SecondweekError("Only PostgreSQL can be reached by URL. For another database, give its DDL or an export.")
    # Part of a password with a bare @ or / in it would be taken for the host, and quoted in errors.
    authority, _, rest = url.removeprefix("postgresql://").partition("/")
    is_split = url.startswith("postgresql://") and (authority.count("@") > 1 or "@" in re.sub(r"\?\w+=.*", "", rest))
    try:
        settings = None if is_split else psycopg.conninfo.conninfo_to_dict(url)
    except (psycopg.Error, ValueError):
        settings = None
    if settings is None or not re.fullmatch(r"[\d,]*", str(settings.get("port", ""))):
        raise SecondweekError(
            "The URL cannot be read. Write postgresql://USER@HOST:PORT/DATABASE, and put the password in PGPASSWORD "
            "or percent-encode it."
        )
    return settings


def without_secrets(url: str) -> str:
    settings = _settings(url)
    kept = ("host", "port", "user", "sslmode", "service")
    query = "&".join(f"{name}={quote(str(settings[name]), safe='')}" for name in kept if settings.get(name))
    return f"postgresql:///{quote(str(settings.get('dbname', '')), safe='')}?{query}".rstrip("?")


def database_name(url: str) -> str:
    return str(_settings(url).get("dbname") or "postgres")


def read_postgres(catalogue: Catalogue, url: str) -> None:
    settings: dict[str, Any] = {"connect_timeout": 15, "client_encoding": "UTF8"} | _settings(url)
    import psycopg

    try:
        with psycopg.connect(**settings) as connection:
            connection.read_only, connection.isolation_level = True, psycopg.IsolationLevel.REPEATABLE_READ
            connection.execute("SET LOCAL DateStyle = ISO; SET LOCAL TimeZone = UTC; SET LOCAL lock_timeout = '30s'")
            listed = connection.execute(_TABLES).fetchall()
            flat = flat_names([(schema, name) for _, schema, name in listed])
            names = {oid: flat[schema, name] for oid, schema, name in listed}
            for oid, schema, name in listed:
                if catalogue.wants(names[oid]) or catalogue.wants(f"{schema}.{name}"):
                    with catalogue.reading(names[oid], psycopg.DatabaseError), connection.transaction():
                        table = catalogue.declare(_declared(connection, oid, names))
                        _copy(catalogue, connection, table, f"{quoted(schema)}.{quoted(name)}")
    except psycopg.Error as error:
        cause = " ".join(str(error).split("\n")[0].split())
        for secret in filter(None, (settings.get("password"), settings.get("sslpassword"))):
            cause = cause.replace(str(secret), "***").replace(unquote(str(secret)), "***")
        raise SecondweekError(f"PostgreSQL could not be read: {cause}. Check the URL, and PGPASSWORD.") from None


def _declared(connection: Any, oid: int, names: dict[int, str]) -> Declared:
    columns = connection.execute(_COLUMNS, [oid]).fetchall()
    table = Declared(names[oid], {name: kind for _, name, kind, _ in columns})
    table.values = {name: tuple(values) for _, name, _, values in columns if values}
    numbered = {number: name for number, name, *_ in columns}
    for kind, own, parent, target in connection.execute(_KEYS, [oid]):
        if kind == "p":
            table.key = tuple(numbered[number] for number in own)
        elif len(own) == 1 and parent in names:
            table.references[numbered[own[0]]] = (names[parent], target)
    return table


def _copy(catalogue: Catalogue, connection: Any, table: Declared, address: str) -> None:
    file = catalogue.folder / "arriving.csv"
    with file.open("wb") as out, connection.cursor().copy(f"COPY (TABLE {address}) TO STDOUT (FORMAT csv)") as copy:
        out.writelines(copy)
    if file.stat().st_size:
        columns = ", ".join(f"c{number}: 'VARCHAR'" for number in range(len(table.types)))
        options = "auto_detect = false, header = false, delim = ',', quote = '\"', escape = '\"', new_line = '\\n'"
        options += ", allow_quoted_nulls = false, max_line_size = 30000000"
        catalogue.use_query(
            table, f"FROM read_csv({literal(str(file))}, {options}, columns = {{{columns}}})", copy=True
        )
    file.unlink()
