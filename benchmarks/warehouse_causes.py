"""How many of the causes planted in real warehouses the reference investigator finds.

    python benchmarks/warehouse_causes.py [--survey] [--data ../shared/data/warehouses] [NAME ...]

It is asked each case's question or, with --survey, given only the table. A cause is found if it is named in the right
table and, where the cause is a segment's own change or new name, the right segment. The same questions are then put
to the untouched data, and that is surveyed: any data fault named there is invented.
"""

import argparse
import sqlite3
import tempfile
import tomllib
from collections import Counter
from contextlib import closing
from pathlib import Path

from planted_causes.copies import make_copy

from secondweek._envs.warehouse.causes import FAULTS
from secondweek._warehouse.investigating import Finding, investigate
from secondweek._warehouse.questions import Asked, period_of
from secondweek._warehouse.sources import Source

HERE = Path(__file__).parent
OUR_NAMES = {"duplicated_load": "duplicate_load", "join_fan_out": "join_fanout"}


def question(case: dict) -> Asked:
    measure = None if case["measure"] == "rows" else case["measure"]
    aggregate = case["aggregate"].replace("mean", "avg")
    where = case["segment"].replace(" = ", "=") if "segment" in case else None
    return Asked(case["table"], measure, aggregate, where, period_of(case["period"]))


def names_for_the_place(case: dict, copy: Path) -> tuple[set[str], set[str]]:
    """The tables and segments that stand for it. A key stands for the table and the row that it refers to."""
    tables, segments = {case["where_table"]}, {str(case.get("where_value"))}
    with closing(sqlite3.connect(copy)) as db:
        links = 'SELECT "table", "to" FROM pragma_foreign_key_list(?) WHERE "from" = ?'
        for parent, key in db.execute(links, (case["where_table"], case.get("where_column"))).fetchall():
            tables.add(parent)
            row = db.execute(f"SELECT * FROM {parent} WHERE {key} = ?", (case.get("where_value"),)).fetchone()
            segments |= set(map(str, row or ()))
    return tables, segments


def verdict(case: dict, findings: list[Finding], copy: Path) -> str:
    cause = OUR_NAMES.get(case["cause"], case["cause"])
    tables, segments = names_for_the_place(case, copy)
    for found in (finding.conclusion for finding in findings if finding.conclusion.cause == cause):
        needs_a_segment = cause in ("segment_change", "renamed_category")
        if found.table in tables and (not needs_a_segment or found.segment in segments):
            return "found"
    causes = {finding.conclusion.cause for finding in findings}
    if cause in causes:
        return "wrong place"
    return "abstained" if causes <= {"unsettled"} else "called noise" if causes == {"noise"} else "wrong cause"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="only these cases, and no untouched data")
    parser.add_argument("--survey", action="store_true")
    parser.add_argument("--data", type=Path, default=HERE.parent.parent / "shared/data/warehouses")
    options = parser.parse_args()
    cases = tomllib.loads((HERE / "planted_causes/cases.toml").read_text(encoding="utf-8"))["case"]
    cases = [case for case in cases if not options.names or case["name"] in options.names]
    with tempfile.TemporaryDirectory() as scratch:
        tally = Counter(planted(case, options.survey, options.data, Path(scratch, "copy.sqlite")) for case in cases)
        print(
            ", ".join(
                f"{name}: {count} of {len(cases)} ({count / len(cases):.0%})" for name, count in tally.most_common()
            )
        )
        for warehouse in () if options.names or options.survey else ("chinook", "adventureworks"):
            untouched(warehouse, cases, make_copy(warehouse, options.data, Path(scratch, "copy.sqlite")))


def planted(case: dict, is_survey: bool, data: Path, to: Path) -> str:
    copy, asked = make_copy(case["warehouse"], data, to, case["sql"]), question(case)
    findings = investigate(Source(str(copy)), Asked(case["table"]) if is_survey else asked).findings
    findings = [
        each for each in findings if each.period.start < asked.period.stop and asked.period.start < each.period.stop
    ]
    result = verdict(case, findings, copy)
    said = "; ".join(
        f"{c.cause} {c.table} {c.column or ''} {c.segment or ''}" for c in (f.conclusion for f in findings)
    )
    print(f"{case['name']:<48}{result:<14}{said}", flush=True)
    return result


def untouched(warehouse: str, cases: list[dict], copy: Path) -> None:
    asked = list(dict.fromkeys(question(case) for case in cases if case["warehouse"] == warehouse))
    answers = Counter(
        finding.conclusion.cause for each in asked for finding in investigate(Source(str(copy)), each).findings
    )
    surveyed = Counter(finding.conclusion.cause for finding in investigate(Source(str(copy)), Asked()).findings)
    invented = sum((answers + surveyed)[cause] for cause in FAULTS)
    print(
        f"untouched {warehouse}: {invented} faults. {len(asked)} questions: {dict(answers)}. Survey: {dict(surveyed)}"
    )


if __name__ == "__main__":
    main()
