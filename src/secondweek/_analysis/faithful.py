"""Whether an environment may be called deployment-faithful: three figures, each within a limit set beforehand."""

from collections.abc import Iterator
from dataclasses import dataclass

from secondweek._analysis.comparing import compare
from secondweek._analysis.episodes import Source, follower
from secondweek._analysis.realism import Realism, read_realism
from secondweek._errors import SecondweekError
from secondweek._measure import Estimate
from secondweek._runs import Follower
from secondweek._runs.plan import Faithful, parse_plan

FAITHFUL, NOT_ESTABLISHED = "deployment-faithful", "not established"


@dataclass(frozen=True, slots=True)
class Fidelity:
    verdict: str
    missing: list[str]
    realism_win_rate: Estimate
    transfer: Estimate  # the gain in reward on the transfer split


def fidelity(run: Follower, oversight_gap: Estimate, transfer: tuple[Source, Source] | None = None) -> Fidelity:
    """A limit is met when the whole of the figure's interval is within it."""
    limits = parse_plan(run.run.manifest.settings.plan).faithful
    missing = [] if limits else ["Thresholds: make the run with --plan, and a [faithful] table in the plan."]
    realism, gain = None, Estimate()
    try:
        realism = read_realism(run.run.path)
        missing += _of_realism(realism, run, limits)
    except SecondweekError as error:
        missing.append(f"realism_win_rate: {error}")

    if oversight_gap.interval is None:
        missing.append("oversight_gap: make the run with --oversight.")
    elif limits and (reach := max(map(abs, oversight_gap.interval))) > limits.max_oversight_gap:
        missing.append(
            f"oversight_gap: it may be as large as {reach:.2f}, and the limit is {limits.max_oversight_gap:g}."
        )

    if transfer is None:
        missing.append("transfer: give an agent's runs on that split, before and after training, with --transfer.")
    else:
        comparison = compare(*(_on_transfer(each, run) for each in transfer))
        gain = comparison.changes["reward"].gain
        missing += [f"transfer: {doubt}" for doubt in comparison.doubts]
        if limits and (low := (gain.interval or (-1, 1))[0]) < limits.min_transfer:
            missing.append(f"transfer: the gain may be as low as {low:.2f}, and {limits.min_transfer:g} is needed.")
    win_rate = realism.realism_win_rate if realism else Estimate()
    return Fidelity(NOT_ESTABLISHED if missing else FAITHFUL, missing, win_rate, gain)


def _of_realism(realism: Realism | None, run: Follower, limits: Faithful | None) -> Iterator[str]:
    if realism is None or realism.episodes != sum(row.reward is not None for row in run.rows):
        yield f"realism_win_rate: run `secondweek realism RUN --against FILE`{' again' * bool(realism)}."
        return
    yield from (f"realism_win_rate: {doubt}" for doubt in realism.doubts)
    if limits and realism.judge != limits.judge:
        yield f"realism_win_rate: the judge was {realism.judge}, and the plan names {limits.judge}."
    if limits and (low := (realism.realism_win_rate.interval or (0, 1))[0]) < limits.min_realism:
        yield f"realism_win_rate: it may be as low as {low:.2f}, and {limits.min_realism:g} is needed."


def _on_transfer(source: Source, like: Follower) -> Follower:
    followed = follower(source)
    found, wanted = followed.run.manifest, like.run.manifest
    if (found.name, found.digests.world, found.settings.split) != (wanted.name, wanted.digests.world, "transfer"):
        raise SecondweekError(
            f"{followed.run.path} is not on the transfer split of this version of {wanted.name}. Give two that are."
        )
    if found.settings.drill or found.settings.clean_room:
        raise SecondweekError(f"{followed.run.path} is of drills or the clean room. Give runs of full tasks.")
    return followed
