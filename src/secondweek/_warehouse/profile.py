"""Counts what is in each column. The counts decide its role; none of them is a value of a row."""

import re
from dataclasses import dataclass

from secondweek._envs.warehouse.figures import quoted
from secondweek._envs.warehouse.model import TICKS_A_SECOND, Column, Encoding, Kind
from secondweek._warehouse import names
from secondweek._warehouse.sources.catalogue import Catalogue, Declared

SAMPLED_ROWS = 200_000


@dataclass(frozen=True)
class Counts:
    """Of a sample, if the table is large."""

    filled: int = 0
    distinct: int = 0
    longest: int = 0
    looks_personal: bool = False
    spellings: int = 0  # `distinct` takes no account of case or of spaces at the ends, and this does


@dataclass(frozen=True)
class Profile:
    declared: Declared
    rows: int
    columns: dict[str, Column]
    counts: dict[str, Counts]

    @property
    def sampled(self) -> int:
        return min(self.rows, SAMPLED_ROWS)


def profile(catalogue: Catalogue, table: Declared) -> Profile:
    db, source = catalogue.db, f"main.{quoted(table.name)}"
    rows = db.execute(f"SELECT count(*) FROM {source}").fetchall()[0][0]
    if rows > SAMPLED_ROWS:
        sampling = f"USING SAMPLE reservoir({SAMPLED_ROWS} ROWS) REPEATABLE (1)"
        db.execute(f'CREATE OR REPLACE TEMP TABLE "sampled rows" AS FROM {source} {sampling}')
        source = 'temp."sampled rows"'
    found = db.execute(f"SELECT {', '.join(_counting(*each) for each in table.kinds.items())} FROM {source}").fetchall()
    db.execute('DROP TABLE IF EXISTS temp."sampled rows"')
    columns, counts = {}, {}
    for (name, kind), (filled, distinct, size, odd, spellings) in zip(table.kinds.items(), found[0], strict=True):
        counts[name] = Counts(int(filled), int(distinct), int(size or 0) * (kind == "text"), bool(odd), int(spellings))
        if not filled and not table.types[name]:
            kind = _kind_by_name(name)
        encoding = _encoding(name, size if filled else None) if kind == "integer" else None
        length = re.fullmatch(r"\w*char\w*\((\d{1,3})\)", table.types[name], re.IGNORECASE)
        is_amount = kind in ("integer", "number") and size and distinct >= 5 and not encoding
        is_amount = is_amount and names.could_be_a_measure(name) and not names.is_personal(table.name, name)
        typical = float(f"{size:.0e}") if is_amount else None
        columns[name] = Column(name, kind, encoding, typical, length and int(length[1]), table.values.get(name, ()))
    return Profile(table, rows, columns, counts)


def _counting(name: str, kind: Kind) -> str:
    column, size, odd = quoted(name), "0", "0"
    if kind == "text":  # mail addresses and telephone numbers, under any name
        size, odd = f"max(length({column}))", f"max(regexp_matches({column}, '\\S@\\S+\\.|^\\+\\d[\\d ()-]{{8}}')::INT)"
    elif kind in ("integer", "number"):
        size = f"median(abs(nullif({column}::DOUBLE, 0)))"
    folded = f"lower(trim({column}))" if kind == "text" else column
    return f"[count({column}), count(DISTINCT {folded}), {size}, {odd}, count(DISTINCT {column})]::DOUBLE[]"


def _kind_by_name(name: str) -> Kind:
    if names.is_time_name(name):
        return "timestamp" if names.words(name)[-1] in ("at", "time", "timestamp", "ts") else "date"
    if names.referent(name) is not None or re.search(r"^number_?of|count$|quantity|qty", name, re.IGNORECASE):
        return "integer"
    return "number" if names.is_money(name) or names.is_averaged(name) else "text"


def _encoding(name: str, size: float | None) -> Encoding | None:
    """How a whole number stands for a date, if it does. With no rows, the name must say."""
    if not names.is_time_name(name):
        return None
    if size is None:
        if re.search(r"date(key|id|sk)$", names.squashed(name)):
            return "yyyymmdd"
        return "microseconds" if names.words(name)[-1] in ("at", "ts", "timestamp") else None
    if 19_000_101 <= size <= 21_001_231:
        return "yyyymmdd"
    return next((unit for unit, ticks in TICKS_A_SECOND.items() if 3e8 <= size / ticks <= 4e9), None)  # type: ignore[misc]
