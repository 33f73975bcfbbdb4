"""Review debt, in the terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from secondweek._cli.gate.views import counted
from secondweek._cli.terminal import inert, say, shortened, table
from secondweek._gate.needs import day, short

if TYPE_CHECKING:
    from secondweek._gate.owed import Debt, Repeated

_ROWS_SHOWN = 10


def print_repeated(repeated: Sequence["Repeated"]) -> None:
    for each in repeated:
        say(
            inert(f"Flagged: {each.team} has asked for {each.count} overrides of {each.kind}. Mend the cause."),
            "yellow",
        )


def print_debt(owed: "Debt") -> None:
    limits, standing = owed.limits, sum(each.state == "standing" for each in owed.overrides)
    rows: list[tuple[object, ...]] = [(e.environment, short(e.revision), e.author, e.days) for e in owed.unreviewed]
    _section(f"Unreviewed changes: {len(rows):,}, of {limits['unreviewed']:,} allowed", "author", "days", rows=rows)
    rows = [
        (
            e.environment,
            short(e.revision),
            e.number,
            shortened(", ".join(e.warnings), 40),
            e.owner,
            day(e.expires),
            e.state,
        )
        for e in owed.overrides
    ]
    heading = f"Standing overrides: {standing:,}, of {limits['overrides']:,} allowed"
    _section(heading, "entry", "warnings", "owner", "expires", "state", rows=rows)
    print_repeated(owed.repeated)
    good = [each for each in owed.environments if each.revision]
    rows = [
        (e.environment, short(e.revision or ""), e.days, "overdue " * e.overdue + "frozen" * e.frozen) for e in good
    ]
    oldest = max((each.days or 0 for each in good), default=0)
    heading = f"Days since certification: {oldest} at most, of {limits['recertify_days']} allowed"
    _section(heading, "days", "", rows=rows)
    rows = [(e.environment or "never submitted", short(e.revision), f"{e.hours:,.1f}", e.runs) for e in owed.ungated]
    heading = (
        f"Hours on ungated revisions: {owed.ungated_hours:,.1f}, of {limits['ungated_hours']:,g} allowed "
        f"({owed.hours:,.1f} were trained in {limits['window_days']} days)"
    )
    _section(heading, "hours", "runs", rows=rows)
    for need in owed.refusals:
        say(f"New training is refused. {need.why}", "red", bold=True)
    if overdue := sum(each.overdue for each in good):
        say(f"New training is refused on {counted(overdue, 'environment')}, until recertified.", "red", bold=True)
    elif not owed.refusals:
        say("Within the policy's limits.", "green", bold=True)


def _section(heading: str, *columns: str, rows: Sequence[Sequence[object]]) -> None:
    say(heading, bold=True)
    if rows:
        table(
            [("  environment", "revision", *columns), *((f"  {row[0]}", *row[1:]) for row in rows[:_ROWS_SHOWN])],
            heading=False,
        )
    if len(rows) > _ROWS_SHOWN:
        say(f"  and {len(rows) - _ROWS_SHOWN:,} more, which --json lists.")
