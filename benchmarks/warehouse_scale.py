"""Profiles and investigates one large Parquet table, and prints the time and memory of each command.

    python benchmarks/warehouse_scale.py [--rows 10000000]

The table is two years of made-up sales, in which three days of one month were loaded twice under new keys.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAKE = """
import sys, duckdb
rows, file = int(sys.argv[1]), sys.argv[2]
db = duckdb.connect()
db.execute('SET enable_progress_bar = false')
db.execute(f'''CREATE VIEW sales AS SELECT i AS sale_id,
    TIMESTAMP '2023-01-01' + to_seconds(i * 731 * 86400 // {rows}) AS sold_at,
    (hash(i, 1) % 400000)::INT AS customer_id, 'region ' || hash(i, 2) % 12 AS region,
    ['web', 'shop', 'phone', 'partner'][(1 + hash(i, 3) % 4)::INT] AS channel,
    'category ' || hash(i, 4) % 40 AS category,
    (1 + hash(i, 5) % 5)::INT AS quantity, round(5 + hash(i, 6) % 20000 / 100, 2) AS amount
    FROM range({rows}) AS t(i)''')
db.sql(f'''FROM sales UNION ALL SELECT * REPLACE (sale_id + {rows} AS sale_id) FROM sales
    WHERE sold_at >= '2024-03-11' AND sold_at < '2024-03-14' ''').write_parquet(file)
"""


def measured(name: str, *words: object) -> dict:
    started = time.monotonic()
    command = [sys.executable, "-m", "secondweek", "warehouse", *map(str, words), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - started
    print(f"{name:<28}{cpu:6.1f} s CPU {wall:7.1f} s wall {usage.ru_maxrss / 1024:7.0f} MB at the peak")
    result = json.loads(output)
    for finding in result.get("findings", ()):
        print(f"  {finding['cause']} in {finding['table']}: {finding['days'] or finding['period']}")
    if "error" in result:
        sys.exit(result["error"])
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as scratch:
        file, env, report = (Path(scratch, name) for name in ("sales.parquet", "env", "report.html"))
        subprocess.run([sys.executable, "-c", MAKE, str(rows), file], check=True)
        print(f"{rows:,} rows, {file.stat().st_size / 2**20:.0f} MB, {os.cpu_count()} cores")
        measured("build (profile)", "build", file, "--out", env)
        measured(
            "investigate one month", "investigate", env, "--table", "sales", "--period", "2024-03", "--out", report
        )
        measured("profile and survey it all", "investigate", file, "--out", report)


if __name__ == "__main__":
    main()
