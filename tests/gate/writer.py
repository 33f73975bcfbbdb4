"""Records checkpoints, and prints each name once it is in. With a last argument, it stalls inside its last write."""

import sys
import time

import sqlalchemy as sa

from secondweek._gate import lineage
from secondweek._gate.book import Book
from secondweek._ledger.keys import read_key
from secondweek._ledger.store import Ledger

place, key, run, revision, count, *stalls = sys.argv[1:]


def stall(connection, cursor, statement, *_):
    """The entry is written, its index is not yet whole, and nothing is committed."""
    if statement.startswith("INSERT INTO gate_steps"):
        print("stalled", flush=True)
        time.sleep(600)


with Ledger(place) as ledger:
    book, signer = Book(ledger), read_key(key)
    print("ready", flush=True)
    sys.stdin.read()
    for number in range(int(count)):
        if stalls and number == int(count) - 1:
            sa.event.listen(ledger.database.engine, "after_cursor_execute", stall)
        lineage.record(book, signer, run, [revision], model="small", tools="own", checkpoint=f"{run}/{number}")
        print(f"{run}/{number}", flush=True)
