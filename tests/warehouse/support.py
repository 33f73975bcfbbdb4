"""A small shop whose orders arrive at random, as real ones do."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from secondweek._warehouse.inference import infer
from secondweek._warehouse.sources import Source, opened

SAMPLES = Path(__file__).parents[3] / "shared" / "data" / "warehouses"
KEPT = Path(__file__).parent / "format_1"
SCHEMA = """
CREATE TABLE customers (customer_id INTEGER, full_name TEXT, email TEXT, region TEXT);
CREATE TABLE orders (order_id INTEGER, customer_id INTEGER, ordered_on DATE, channel TEXT, amount REAL);
"""


def make_shop(file, sql="", seed=0):
    rng = random.Random(seed)
    regions, prices = ("North", "South", "East", "West"), {"web": 40, "store": 120, "phone": 70}
    customers = [(n, f"Pat Lindqvist{n}", f"pat{n}@mail.test", regions[n % 4]) for n in range(1, 81)]
    orders = []
    for number in range(1, 3001):
        channel, day = rng.choice(list(prices)), date(2024, 1, 1) + timedelta(rng.randrange(274))
        orders.append(
            (number, rng.randint(1, 80), str(day), channel, round(prices[channel] * rng.uniform(0.6, 1.4), 2))
        )
    with closing(sqlite3.connect(file)) as db:
        db.executescript("PRAGMA synchronous = OFF;" + SCHEMA)
        db.executemany("INSERT INTO customers VALUES (?, ?, ?, ?)", customers)
        db.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", orders)
        db.executescript(sql)
    return file


def read(source, **options):
    """Its model, the rows of each table, and what was said of it."""
    with opened(Source(str(source), **options)) as catalogue:
        model = infer(catalogue, "test")[0]
        rows = {name: catalogue.db.execute("FROM query_table(?)", [_quoted(name)]).fetchall() for name in model.tables}
        return model, rows, catalogue


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'
