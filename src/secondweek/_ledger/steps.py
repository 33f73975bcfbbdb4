"""Questions about training. A step follows the one before it in its run, and those that made its parent checkpoints."""

from typing import NamedTuple

import sqlalchemy as sa

from secondweek._ledger.schema import links, steps, uses
from secondweek._ledger.store import Ledger

# What a revision was when a step consumed it. One that is held had passed the gate, and was stopped for the moment.
GATED, HELD, UNGATED, CANARY = "gated", "held", "ungated", "canary"


class Use(NamedTuple):
    number: int
    run: str
    revision: str
    standing: str


def last_of_run(ledger: Ledger, run: str) -> int | None:
    number: int | None = ledger.rows(sa.select(sa.func.max(steps.c.number)).where(steps.c.run == run))[0][0]
    return number


def maker_of(ledger: Ledger, checkpoint: str) -> int | None:
    found = ledger.rows(sa.select(steps.c.number).where(steps.c.checkpoint == checkpoint))
    return found[0][0] if found else None


def checkpoints_ending(ledger: Ledger, ending: str) -> list[str]:
    query = sa.select(steps.c.checkpoint).where(steps.c.checkpoint.endswith(ending, autoescape=True))
    return [name for (name,) in ledger.rows(query)]


def descendants(ledger: Ledger, revision: str) -> list[tuple[int, str, str | None, float]]:
    """The number, run, checkpoint and hours of each step that consumed the revision, or came after one that did."""
    reached = sa.select(uses.c.number).where(uses.c.revision == revision).cte("reached", recursive=True)
    reached = reached.union(sa.select(links.c.number).join(reached, links.c.parent == reached.c.number))
    query = sa.select(steps.c.number, steps.c.run, steps.c.checkpoint, steps.c.hours).order_by(steps.c.number)
    # The same rows either way. On a large lineage, each database is markedly quicker with its own.
    if ledger.database.is_sqlite:
        return ledger.rows(query.where(steps.c.number.in_(sa.select(reached.c.number))))
    return ledger.rows(query.join(reached, reached.c.number == steps.c.number))


def ancestry(ledger: Ledger, number: int) -> list[Use]:
    """Every use of a revision by this step, or by one that it came after."""
    reached = sa.select(steps.c.number).where(steps.c.number == number).cte("reached", recursive=True)
    reached = reached.union(sa.select(links.c.parent).join(reached, links.c.number == reached.c.number))
    query = sa.select(uses.c.number, steps.c.run, uses.c.revision, uses.c.standing)
    query = query.join(steps, steps.c.number == uses.c.number).where(uses.c.number.in_(sa.select(reached.c.number)))
    return [Use(*row) for row in ledger.rows(query.order_by(uses.c.number))]


def exposure(ledger: Ledger, since: int) -> tuple[float, float, list[tuple[str, float, int]]]:
    """Hours of training since then: in all, on any ungated revision, and on each of those with its count of runs."""
    ungated = uses.c.standing.in_((UNGATED, HELD))
    total = sa.select(sa.func.coalesce(sa.func.sum(steps.c.hours), 0.0)).where(steps.c.time >= since)
    exposed = total.where(steps.c.number.in_(sa.select(uses.c.number).where(ungated)))
    each = sa.select(uses.c.revision, sa.func.sum(steps.c.hours), sa.func.count(steps.c.run.distinct()))
    each = each.join(steps, steps.c.number == uses.c.number).where(ungated, steps.c.time >= since)
    return ledger.rows(total)[0][0], ledger.rows(exposed)[0][0], ledger.rows(each.group_by(uses.c.revision))
