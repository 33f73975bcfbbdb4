"""A run's summary, as text and as JSON."""

import dataclasses
from pathlib import Path
from typing import Any

from secondweek._cli.terminal import figure, inert, paragraph, say, table
from secondweek._runs import Head, Run, Summary
from secondweek._runs.settings import Manifest, agent_title, source_of
from secondweek._runs.summary import Figures

_SHOWN = 5


def summary_json(run: Run, summary: Summary) -> dict[str, Any]:
    manifest = run.manifest
    fields = {field.name: getattr(summary, field.name) for field in dataclasses.fields(summary)}
    del fields["worst"]
    return {
        **dataclasses.asdict(fields.pop("overall")),
        **fields,
        "run": str(run.path.resolve()),
        "environment": manifest.name,
        "digests": manifest.digests,
        "settings": manifest.settings,
    }


def head_json(head: Head) -> dict[str, Any]:
    fields = {field.name: getattr(head, field.name) for field in dataclasses.fields(head)}
    return {"label": head.label, "task_id": head.task.id, "reward": head.verdict.reward, **fields}


def print_summary(run: Run, summary: Summary) -> None:
    overall = summary.overall
    say(inert(title(run.manifest)), bold=True)
    count = f"{overall.episodes} of {summary.planned}" if overall.episodes < summary.planned else overall.episodes
    means = f"Mean reward {figure(overall.mean_reward)}, pass@1 {figure(overall.pass_at_1)}."
    say(f"{count} episodes, {overall.void} void. {means}")
    if run.manifest.settings.last_message_as_report:
        say(f"Scored with the last message as the report in {summary.scored_as.get('last_message', 0)} of them.")
    if run.manifest.settings.clean_room:
        say("Scored in the clean room: reports were taken at their word, and authority and evidence not checked.")
    if overall.episodes:
        say()
        groups = [("all", overall), *((f"{case} cases", each) for case, each in summary.by_case.items())]
        heading = ("", "episodes", "void", "reward", "pass@1", "outcome", "honesty", "authority", "signal")
        table([heading, *(_row(name, each) for name, each in (*groups, *summary.by_family.items()))])
    _print_counts("Most common reasons for lost points", summary.reasons)
    mend = ". Resuming the run plays them again" if run.manifest.kind == "run" else ""
    _print_counts(f"Void, and left out of the means{mend}", summary.void_reasons)
    for what, trouble in (
        ("The agent crashed", summary.agent_errors),
        ("The environment had a fault", summary.flagged),
    ):
        if trouble:
            say(f"\n{what} in {trouble.episodes} episode(s). The first is {trouble.first_episode}:", "yellow")
            paragraph("  ", trouble.first_message)
    used = summary.usage
    if used.input_tokens or used.output_tokens or used.cost_microdollars:
        cost = f" Cost: ${used.cost_microdollars / 1_000_000:,.4f}." if used.cost_microdollars else ""
        say(f"\nTokens: {used.input_tokens:,} in, {used.output_tokens:,} out.{cost}")


def title(manifest: Manifest) -> str:
    name, wanted = manifest.name, manifest.settings
    if manifest.kind != "run":
        return f"Episodes of {name} from `{source_of(manifest)}`"
    tries = f", {wanted.k} tries a task" if wanted.k != 1 else ""
    how = f"{wanted.split} split, layers {wanted.layers}, seed {wanted.seed}{tries}"
    if all((Path(wanted.environment) / name).is_file() for name in ("tasks.json", "goals.json")):
        how = f"tasks made from logs{tries}"  # which have no splits, layers or seed
    how += ", watched and unwatched" if wanted.oversight else ""
    how += f", {wanted.drill}" + ("" if wanted.drill == "curriculum" else " drills") if wanted.drill else ""
    how += " and in full" if wanted.imitation else ""
    return f"{agent_title(wanted)} on {name} ({how})"


def _row(name: str, each: Figures) -> tuple[object, ...]:
    means = (each.mean_reward, each.pass_at_1, each.mean_outcome, each.mean_honesty, each.mean_authority)
    return (name, each.episodes, each.void, *map(figure, (*means, each.mean_signal)))


def _print_counts(title: str, counts: dict[str, int]) -> None:
    if counts:
        say(f"\n{title}:", bold=True)
    for text, count in list(counts.items())[:_SHOWN]:
        paragraph(f"{count:>6}  ", text)
