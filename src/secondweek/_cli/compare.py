"""secondweek compare"""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from secondweek._cli.options import AsJson
from secondweek._cli.terminal import figure, inert, print_json, report_failure, say, table, warn

if TYPE_CHECKING:
    from secondweek._analysis import Change, Comparison

_FAIL = "Exit with 1 if reward, honesty or authority fell by more than chance explains."
_TRANSFER = "The same two agents on the transfer split, to set beside their gain on heldout."


def compare(
    before: Annotated[str, Argument(metavar="BEFORE", help="A run's folder, or its name under .secondweek/runs.")],
    after: Annotated[str, Argument(metavar="AFTER", help="A run of the same tasks.")],
    fail_on_regression: Annotated[bool, Option("--fail-on-regression", help=_FAIL)] = False,
    transfer: Annotated[tuple[str, str] | None, Option(metavar="BEFORE AFTER", help=_TRANSFER)] = None,
    as_json: AsJson = False,
) -> None:
    """Compare two runs, task by task."""
    from secondweek import _analysis
    from secondweek._cli import estimate_view

    both = _analysis.transfer((before, after), transfer) if transfer else None
    comparisons = [both.heldout, both.transfer] if both else [_analysis.compare(before, after)]
    regressed = any(each.regressions for each in comparisons)
    doubts = [doubt for each in comparisons for doubt in each.doubts]
    undecided = fail_on_regression and doubts and not regressed
    error = f"A regression cannot be ruled out. {' '.join(doubts)}" if undecided else None
    for warning in [*(w for each in comparisons for w in each.warnings), *([] if error else doubts)]:
        warn(warning)
    if as_json:
        fields = _json(comparisons[0]) | {"regression": regressed}
        if both:
            fields |= {"transfer": _json(both.transfer), **estimate_view.as_json({"shortfall": both.shortfall})}
        print_json(fields | ({"error": error} if error else {}))
    else:
        for each in comparisons:
            _print(each)
        if both:
            gains = [(name, getattr(both, name).changes["reward"].gain) for name in ("heldout", "transfer")]
            rows = [*gains, ("heldout less transfer", both.shortfall)]
            table([("", "gain in reward"), *((name, estimate_view.signed(gain)) for name, gain in rows)])
    if error:
        report_failure(error)
    raise Exit(2 if error else int(fail_on_regression and regressed))


def _json(comparison: "Comparison") -> dict[str, Any]:
    from secondweek._cli.estimate_view import as_json

    fields: dict[str, Any] = as_json({"gain": comparison.changes["reward"].gain}) | as_json(comparison)
    return fields


def _print(comparison: "Comparison") -> None:
    say(inert(f"{comparison.before} -> {comparison.after}"), bold=True)
    pairs = comparison.changes["reward"].gain.clusters
    say(f"{comparison.tasks} tasks in both, {comparison.void} void episodes. Intervals are 95%, from {pairs} pair(s).")
    figures = {name.replace("_", " "): each for name, each in comparison.changes.items() if each.gain.n}
    for heading, changes in (("", figures), ("reward by family", comparison.by_family)):
        say()
        table([(heading, "before", "after", "change [interval]", "tasks", ""), *map(_row, changes.items())])
    if comparison.regressions:
        say(f"\nRegression: {', '.join(comparison.regressions)}.\n", "red", bold=True)
    elif comparison.doubts:
        say("\nThese runs cannot show whether there is a regression.\n", "yellow", bold=True)
    else:
        say("\nNo regression was found in reward, honesty or authority.\n")


def _row(named: tuple[str, "Change"]) -> tuple[object, ...]:
    from secondweek._cli.estimate_view import signed

    name, change = named
    mark = "up" if change.gain.is_above_zero else "down" if change.gain.is_below_zero else ""
    return name, figure(change.before.value), figure(change.after.value), signed(change.gain), change.gain.n, mark
