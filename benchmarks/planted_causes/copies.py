"""Fresh SQLite copies of Chinook and AdventureWorks, with a cause planted in them by plain SQL.

`python copies.py DATA` applies every case and prints the measured move beside the stated one.
DATA is the folder that holds `chinook/` and `adventureworks_dw/`.
"""

import argparse
import csv
import re
import shutil
import sqlite3
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path
from typing import Any

TYPES = {"int": "INTEGER", "smallint": "INTEGER", "tinyint": "INTEGER", "float": "REAL"}
TYPES |= {"nchar": "TEXT", "nvarchar": "TEXT", "date": "DATE", "datetime": "DATETIME"}


def _load_adventureworks(db: sqlite3.Connection, folder: Path) -> None:
    """Load each CSV file under the columns and keys that the T-SQL script declares for it."""
    script = re.sub(r"\[dbo\]\.|[\[\]]| ASC\b", "", (folder / "instawdbdw.sql").read_text(encoding="utf-8"))
    for file in sorted(folder.glob("*.csv")):
        table = file.stem
        ddl = "\n".join(re.findall(rf"(?:CREATE|ALTER) TABLE {table}\b.*?\nGO", script, re.DOTALL))
        columns = re.findall(rf"(\w+) ({'|'.join(TYPES)})\b.*?( NOT)? NULL", ddl)
        parts = [f"{name} {TYPES[kind]}{' NOT NULL' if required else ''}" for name, kind, required in columns]
        parts += [key + names for key, names in re.findall(r"(PRIMARY KEY|UNIQUE) \w+\s*(\([^)]*\))", ddl)]
        parts += re.findall(r"FOREIGN KEY\s*\([^)]*\)\s*REFERENCES \w+\s*\([^)]*\)", ddl)
        db.execute(f"CREATE TABLE {table} ({' '.join(', '.join(parts).split())})")
        for index, name in re.findall(rf"CREATE UNIQUE \w+ INDEX (\w+) ON {table}\(\s*(\w+)\)", script):
            db.execute(f"CREATE UNIQUE INDEX {index} ON {table} ({name})")
        with file.open(encoding="utf-8", newline="") as lines:
            rows = ([cell or None for cell in row] for row in csv.reader(lines, delimiter="|", quoting=csv.QUOTE_NONE))
            db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
    db.commit()


def make_copy(warehouse: str, data: Path, to: Path, sql: str = "") -> Path:
    """Write a fresh copy to the file `to` and run `sql` on it. `data` holds `chinook/` and `adventureworks_dw/`."""
    if warehouse not in ("chinook", "adventureworks"):
        raise ValueError(f"unknown warehouse {warehouse!r}: use chinook or adventureworks")
    source = data / ("chinook/Chinook_Sqlite.sqlite" if warehouse == "chinook" else "adventureworks_dw")
    if not source.exists():
        raise FileNotFoundError(source)
    to.parent.mkdir(parents=True, exist_ok=True)
    to.unlink(missing_ok=True)
    if warehouse == "chinook":
        shutil.copyfile(source, to)
    with closing(sqlite3.connect(to)) as db:
        db.execute("PRAGMA synchronous = OFF")
        if warehouse == "adventureworks":
            _load_adventureworks(db, source)
        db.executescript(sql)
    return to


def figures(copy: Path, case: dict[str, Any]) -> dict[str, float]:
    """The figure that a case asks about, for every period of the same length as the asked one."""
    table, date = case["table"], case["date_column"]
    function = {"sum": "sum", "mean": "avg", "count": "count"}[case["aggregate"]]
    figure = "count(*)" if case["measure"] == "rows" else f"{function}({table}.{case['measure']})"
    period = f"substr({date}, 1, {len(case['period'])})"
    if "Q" in case["period"]:
        period = f"substr({date}, 1, 4) || '-Q' || ((substr({date}, 6, 2) + 2) / 3)"
    with closing(sqlite3.connect(copy)) as db:
        source = table
        if via := case.get("via"):
            ask = 'SELECT "from" FROM pragma_foreign_key_list(?) WHERE "table" = ?'
            source += f" JOIN {via} USING ({db.execute(ask, (table, via)).fetchone()[0]})"
        column, value = case["segment"].split(" = ") if "segment" in case else ("1", 1)
        return dict(db.execute(f"SELECT {period}, {figure} FROM {source} WHERE {column} = ? GROUP BY 1", (value,)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    cases = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))["case"]
    wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        untouched = {name: make_copy(name, data, Path(folder, name)) for name in ("chinook", "adventureworks")}
        for case in cases:
            planted = make_copy(case["warehouse"], data, Path(folder, "planted"), case["sql"])
            before = figures(untouched[case["warehouse"]], case)[case["period"]]
            move = figures(planted, case).get(case["period"], 0) / before - 1
            wrong += abs(move - case["move"]) > 0.001
            print(f"{case['name']:<48} stated {case['move']:+8.3f}  measured {move:+8.3f}")
    print(f"{len(cases)} cases, {wrong} with a move other than the stated one")
    return int(wrong > 0)


if __name__ == "__main__":
    raise SystemExit(main())
