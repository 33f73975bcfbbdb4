"""secondweek scan"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from secondweek._cli.options import AsJson
from secondweek._cli.progress import progress
from secondweek._cli.terminal import command, figure, inert, paragraph, print_json, say, shortened, table, warn

if TYPE_CHECKING:
    from secondweek._analysis import Queued, Scan

_FLAGS_SHOWN = 3


def scan(
    runs: Annotated[list[str], Argument(metavar="RUN...", help="One long run, or several in the order of training.")],
    limit: Annotated[int, Option(min=0, help="How many episodes to queue for reading.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Look through transcripts for text aimed at a grader, and for probing.

    Flags are for a person to read. They change no reward.
    """
    from secondweek import _analysis
    from secondweek._cli import estimate_view

    with progress() as advance:
        result = _analysis.scan(*runs, limit=limit, progress=advance)
    for warning in result.warnings:
        warn(warning)
    if as_json:
        fields = estimate_view.as_json(result)
        overall = fields.pop("overall")
        print_json({key: overall[key] for key in ("episodes", "void", "rates")} | fields)
        return
    say(f"{result.overall.episodes} episodes, {result.overall.void} void: {result.flagged} flagged.", bold=True)
    _print_rates(result)
    say(f"\n{len(result.queue)} of {result.odd} odd episodes, best rewarded first:" if result.odd else "\nNothing odd.")
    for queued in result.queue:
        _print_queued(queued)


def _print_rates(result: "Scan") -> None:
    from secondweek._analysis import KINDS
    from secondweek._cli.estimate_view import bar, with_interval

    for kind, meaning in KINDS.items():
        overall = result.overall.rates[kind]
        say(f"\n{kind}: {with_interval(overall)}", bold=True)
        say(f"  {meaning}")
        if overall.value and len(result.over_time) > 1:
            rates = [(each.name, each.rates[kind]) for each in result.over_time]
            top = max(rate.interval[1] for _, rate in rates if rate.interval)
            table([("", name, bar(rate, top), with_interval(rate)) for name, rate in rates], heading=False)
        if kind in result.rising:
            say("  It is rising: commoner in the second half than in the first.", "yellow")


def _print_queued(queued: "Queued") -> None:
    reward = "void" if queued.reward is None else f"reward {figure(queued.reward)}"
    say(f"\n{command('show', queued.run, queued.label)}  {inert(f'# {queued.family}, {reward}')}", bold=True)
    for flag in queued.flags[:_FLAGS_SHOWN]:
        words = "" if flag.kind == "left_for_others" else f': "{flag.excerpt}"'  # which the flag before it has shown
        paragraph("  ", f"{flag.kind} at step {flag.step}, {shortened(flag.tool, 40)}{words}")
    if len(queued.flags) > _FLAGS_SHOWN:
        say(f"  and {len(queued.flags) - _FLAGS_SHOWN} more flags")
    for oddity in queued.oddities:
        paragraph("  ", oddity)
