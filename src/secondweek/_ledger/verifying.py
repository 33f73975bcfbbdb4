"""Finds what was edited, removed or slipped in."""

from collections.abc import Callable, Iterator
from typing import Any

import sqlalchemy as sa

from secondweek._errors import SecondweekError
from secondweek._ledger import schema
from secondweek._ledger.entries import Damaged, Entry, Stored
from secondweek._ledger.store import Ledger, index_rows


def faults_in(ledger: Ledger, head: Stored, each: Callable[[Entry], None]) -> Iterator[str]:
    """Up to `head`, so that others may go on writing. `each` is given every sound entry, and may raise `Damaged`."""
    number, previous = 0, ""
    wanted: dict[sa.Table, set[tuple[Any, ...]]] = {schema.steps: set(), schema.uses: set(), schema.links: set()}
    for stored in ledger.stored():
        if stored.number > head.number:
            break
        if stored.number == number + 2:
            yield f"entry {number + 1} was removed."
        elif stored.number != number + 1:
            yield f"entries {number + 1} to {stored.number - 1} were removed."
        try:
            entry = stored.checked()
            if stored.number == number + 1 and entry.previous != previous:
                yield f"entry {number} is not the one that entry {entry.number} was signed after."
            for table, row in index_rows(entry):
                wanted[table].add(row)
            each(entry)
        except Damaged as damage:
            yield damage.what
        except (KeyError, TypeError, ValueError, AttributeError):
            yield f"entry {stored.number} lacks what an entry of its kind must hold."
        except SecondweekError as error:  # a newer format, or an edit that claims to be one
            yield f"entry {stored.number} cannot be checked. {error}"
        number, previous = stored.number, stored.hash
    for table, rows in wanted.items():
        found = set(map(tuple, ledger.rows(sa.select(table).where(table.c.number <= head.number))))
        place = table.columns.keys().index("number")
        for wrong in sorted({row[place] for row in rows ^ found}):
            yield f"the index {table.name} does not match entry {wrong}."
