"""Gives text columns their types, however their numbers and dates are spelt. Doubt is reported, never guessed at."""

import re

from secondweek._envs.warehouse.figures import literal, quoted
from secondweek._envs.warehouse.model import Kind
from secondweek._errors import SecondweekError
from secondweek._warehouse.names import is_identifier, is_time_name
from secondweek._warehouse.sources.catalogue import Catalogue, Declared, kind_of

_BLANKS = (
    "('', 'null', '\\n', 'n/a', '#n/a', 'na', 'nan', 'none', 'nil', '-', '--', '0000-00-00', '0000-00-00 00:00:00')"
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_NAMED = ("%d %b %Y", "%d-%b-%y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%d%b%Y")
_ORDERS = {"dmy": "%d/%m/", "mdy": "%m/%d/"}
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_SIGNS = "[$€£¥\\s\u00a0\u202f'\u2019]|^(USD|EUR|GBP)|(USD|EUR|GBP)$"
_POINT = r"[-+]?(\d+|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})?(\.\d*)?([eE][-+]?\d+)?"
_STANDARD: tuple[tuple[Kind, str, str], ...] = (
    ("integer", "BIGINT", r"0|-?[1-9]\d{0,17}"),
    ("number", "DOUBLE", r"-?(0|[1-9]\d{0,17})(\.\d+)?([eE][-+]?\d\d?)?"),
    ("date", "DATE", r"\d{4}-\d\d-\d\d"),
    ("timestamp", "TIMESTAMP", r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?"),
)
_COMMA = r"[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?"


def give_types(catalogue: Catalogue, table: Declared) -> dict[str, Kind]:
    """Makes the table that queries use, from the rows as they were read."""
    db, source = catalogue.db, catalogue.as_read(table)
    kinds, columns, has_text = {}, [], False
    is_empty = not db.execute(f"FROM {source} LIMIT 1").fetchall()
    for name, stored, *_ in db.execute(f"DESCRIBE {source}").fetchall():
        if stored == "VARCHAR" or stored.startswith("ENUM"):
            kinds[name], sql = _Spelling(catalogue, table, name, is_empty).settle()
            has_text = has_text or kinds[name] != "text"
        else:
            kinds[name], sql = kind_of(stored), _plainly(quoted(name), stored)
        columns.append(f"{sql} AS {quoted(name)}")
    made = f"{'TABLE' if has_text else 'VIEW'} main.{quoted(table.name)}"
    db.execute(f"CREATE {made} AS SELECT {', '.join(columns)} FROM {source}")
    return kinds


def _plainly(column: str, stored: str) -> str:
    if stored in ("DOUBLE", "FLOAT"):
        return f"CASE WHEN isfinite({column}) THEN {column} END"
    types = {"timestamp": "TIMESTAMP", "text": "VARCHAR"}
    return f"CAST({column} AS {types[kind_of(stored)]})" if kind_of(stored) in types else column


class _Spelling:
    def __init__(self, catalogue: Catalogue, table: Declared, name: str, is_empty: bool) -> None:
        self._catalogue, self._name, self._separator = catalogue, name, table.separator
        self._where, self._source = f"{table.name}.{name}", catalogue.as_read(table)
        self._declared = kind_of(table.types[name]) if table.types[name] else None
        self._could_count_days = is_time_name(name) and bool(re.search("date$|day$|_at$|_on$", name, re.IGNORECASE))
        self._column = f"CAST({quoted(name)} AS VARCHAR)"
        trimmed = f"trim({self._column}, ' \t\u00a0')"
        self._text = f"CASE WHEN lower({trimmed}) NOT IN {_BLANKS} THEN {trimmed} END"
        sql = f"SELECT DISTINCT v FROM (SELECT {self._text} AS v FROM {self._source} WHERE v IS NOT NULL LIMIT 200)"
        is_plain_text = self._declared == "text" and not is_time_name(name)
        self._sample = [] if is_empty or is_plain_text else [value for (value,) in catalogue.db.execute(sql).fetchall()]

    def settle(self) -> tuple[Kind, str]:
        """The column's kind, and the SQL that reads it as that."""
        is_free = self._declared is None
        as_text: tuple[Kind, str] = ("text", f"nullif(trim({self._column}), '')" if is_free else self._column)
        if not self._sample:
            kind = self._declared or "text"
            types = {"integer": "BIGINT", "number": "DOUBLE"}
            return as_text if kind == "text" else (kind, f"CAST(NULL AS {types.get(kind, kind)})")
        if self._declared == "boolean" or (is_free and {v.lower() for v in self._sample} <= {"true", "false"}):
            sql = f"TRY_CAST({self._text} AS BOOLEAN)"
            return as_text if self._misfits(sql)[0] else ("boolean", sql)
        if clean := self._as_written():
            return clean
        dated = sum(
            bool(re.match(r"\d{1,4}([-/.])\d\d?\1\d{1,4}(?![\d.-])", v) or _names_a_month(v)) for v in self._sample
        )
        if dated > len(self._sample) / 2 and (self._declared != "text" or is_time_name(self._name)):
            return self._as_time() or as_text
        return (self._declared != "text" and self._as_number()) or as_text

    def _as_written(self) -> tuple[Kind, str] | None:
        """Most columns are spelt the standard way, which one pass can tell."""
        for kind, stored, pattern in _STANDARD:
            suits = self._declared in (None, kind) and not (self._could_count_days and self._sample[0].isdigit())
            if kind == "number" and self._declared is None:  # 5.0 is a whole number that has been through a float
                suits = suits and any(re.search(r"\.\d*[1-9]", value) for value in self._sample)
            suits = suits and all(re.fullmatch(pattern, value) for value in self._sample)
            sql = f"TRY_CAST({self._column} AS {stored})"
            is_odd = f"{self._column} != '' AND (NOT regexp_full_match({self._column}, '{pattern}') OR {sql} IS NULL)"
            if suits and not (kind == "number" and self._separator == ";") and not self._any(is_odd):
                return kind, sql
        return None

    def _misfits(self, sql: str) -> tuple[int, int, str]:
        """How many values it fails on, of how many, and one of them."""
        misfit = f"FILTER ({self._text} IS NOT NULL AND ({sql}) IS NULL)"
        counts = f"count(*) {misfit}, count({self._text}), min({self._column}) {misfit}"
        failed, of, example = self._catalogue.db.execute(f"SELECT {counts} FROM {self._source}").fetchall()[0]
        return failed, of, example

    def _any(self, condition: str) -> str | None:
        sql = f"SELECT {self._column} FROM {self._source} WHERE {condition} LIMIT 1"
        return next((value for (value,) in self._catalogue.db.execute(sql).fetchall()), None)

    def _give_up(self, example: str, what: str) -> None:
        self._catalogue.notes.append(f"{self._where} is kept as text, since {example[:40]!r} is not {what}.")

    def _as_time(self) -> tuple[Kind, str] | None:
        year_first = f"regexp_matches({self._text}, '^\\d{{4}}[-/.]')"
        dashed = f"regexp_replace({self._text}, '^(\\d{{4}})[/.](\\d+)[/.]', '\\1-\\2-')"
        zoned = f"regexp_replace({dashed}, ' ([-+]\\d\\d:?\\d\\d)$', '\\1')"
        sql = f"CASE WHEN {year_first} THEN CAST(TRY_CAST({zoned} AS TIMESTAMPTZ) AS TIMESTAMP) END"
        if self._misfits(sql)[0]:
            slashed = f"regexp_replace({self._text}, '^(\\d+)[-.](\\d+)[-.]', '\\1/\\2/')"
            named = _parsed(f"regexp_replace({self._text}, '(\\d)(st|nd|rd|th)\\b', '\\1')", _NAMED)
            readings = {
                order: f"coalesce({sql}, {named}, {_parsed(slashed, (f'{start}%y', f'{start}%Y'))})"
                for order, start in _ORDERS.items()
                if self._catalogue.dates in (None, order)
            }
            misfits = {order: self._misfits(reading) for order, reading in readings.items()}
            fitting = [readings[order] for order in readings if not misfits[order][0]]
            if not fitting:
                return self._give_up(min(misfits.values())[2], "a date")  # type: ignore[func-returns-value]
            if len(fitting) > 1 and (example := self._any(f"{fitting[0]} != {fitting[1]}")):
                raise SecondweekError(
                    f"{self._where} has dates such as {example!r}, which can be read day first or month first. "
                    "Give --dates dmy or --dates mdy."
                )
            sql = fitting[0]
        if self._declared == "timestamp" or self._any(f"{sql} != date_trunc('day', {sql})"):
            return "timestamp", sql
        return "date", f"CAST({sql} AS DATE)"

    def _as_number(self) -> tuple[Kind, str] | None:
        is_free = self._declared is None
        if is_free and (
            sum(bool(re.fullmatch(r"\W*[A-Z]{0,3}[\W\deE]+[A-Z]{0,3}", v)) for v in self._sample)
            <= len(self._sample) / 2
            or self._any(f"regexp_matches({self._text}, '^(0\\d|\\d{{19}})')")  # a code
        ):
            return None
        bare = self._text
        if self._any(f"NOT regexp_full_match({bare}, '-?[\\d.,]+')"):
            bare = f"regexp_replace(replace({bare}, '\u2212', '-'), {literal(_SIGNS)}, '', 'g')"
            bare = f"regexp_replace({bare}, '^\\((.*)\\)$|^(.*)-$', '-\\1\\2')"
        point = f"CASE WHEN regexp_full_match({bare}, '{_POINT}') THEN TRY_CAST(replace({bare}, ',', '') AS DOUBLE) END"
        swapped = f"replace(replace({bare}, '.', ''), ',', '.')"
        comma = f"CASE WHEN regexp_full_match({bare}, '{_COMMA}') THEN TRY_CAST({swapped} AS DOUBLE) END"
        failed, of, example = self._misfits(point)
        if failed and self._misfits(comma)[0]:
            if (failed <= of / 5 and not is_identifier(self._name)) or not is_free:
                self._give_up(example, "a number")
            return None
        sql = comma if failed else point
        is_in_doubt = not failed and is_free and self._separator == ";" and not self._misfits(comma)[0]
        if is_in_doubt and (doubtful := self._any(f"{point} != {comma}")):
            raise SecondweekError(
                f"{self._where} has numbers such as {doubtful!r}, whose mark may be for decimals or for thousands. "
                "Export them with no mark for thousands."
            )
        if self._declared == "number" or self._any(f"{sql} != round({sql}) OR abs({sql}) > 9e18"):
            return "number", sql
        exactly = f"CASE WHEN length({self._text}) > 15 THEN TRY_CAST({self._text} AS BIGINT) END"
        if self._could_count_days and not self._any(f"{sql} NOT BETWEEN 25000 AND 60000"):
            return "date", f"DATE '1899-12-30' + CAST({sql} AS INTEGER)"  # as a spreadsheet counts days
        return "integer", f"coalesce({exactly}, CAST({sql} AS BIGINT))"


def _names_a_month(value: str) -> bool:
    return len(value) < 40 and bool(_MONTH.search(value)) and len(re.findall(r"\d+", value)) >= 2


def _parsed(text: str, formats: tuple[str, ...]) -> str:
    return f"try_strptime({text}, [{', '.join(literal(day + time) for day in formats for time in _TIMES)}])"
