"""What `train playbook` prints."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from secondweek._agents.playbook import FILE, playbook_digest
from secondweek._cli.measuring_hint import say_how_to_measure
from secondweek._cli.terminal import figure, inert, paragraph, say, shortened, table
from secondweek._train.folder import Point
from secondweek._train.playbook import Learned, PlaybookSettings
from secondweek._train.playbook.saving import Trial

_BAR = 30
_EDIT_CHARS = 90


def trial_line(trial: Trial) -> str:
    scores = "" if trial.after is None else f" (signal {figure(trial.before)} to {figure(trial.after)})"
    edit = f" {shortened(str(trial.edit), _EDIT_CHARS)}" if trial.edit else ""
    return f"Round {trial.round}: {'kept' if trial.kept else 'not kept'}, as {trial.because}{scores}.{edit}"


def print_learned(learned: Learned, settings: PlaybookSettings) -> None:
    what = {None: "training tasks", "curriculum": "training tasks, at each round's stage of the curriculum"}
    say(f"\nSignal on the set-aside {what.get(settings.drill, f'{settings.drill} drills')}", bold=True)
    _print_curve(learned.curve)
    if not settings.control:
        say("These tasks chose the edits, so they flatter the playbook.")
    kept = sum(trial.kept for trial in learned.trials)
    title = "Control, written without reward" if settings.control else "Playbook"
    say(f"\n{title}: {kept} of {len(learned.trials)} edits kept, for {learned.tokens:,} tokens", bold=True)
    for number, entry in enumerate(learned.playbook, 1):
        paragraph(f"{number:>3}. ", entry.text)
    if len(learned.curve) > 1 and not learned.trials:
        say("Every attempt earned full reward, so there was nothing to learn from. Try harder tasks.")
    if learned.out_of_budget:
        say(f"The budget of {settings.budget:,} tokens is spent. To go on, raise --budget and give the same --out.")
    say(f"\nSaved in {inert(str(learned.path / FILE))}")
    if learned.playbook:
        agent = ["--agent", settings.agent, *_model_flags(settings)]
        agents = (agent, [*agent, "--playbook", learned.path])
        say_how_to_measure(
            settings.environment, *agents, layers=settings.layers, families=settings.families, drill=settings.drill
        )


def learned_json(learned: Learned, settings: PlaybookSettings) -> dict[str, Any]:
    file = learned.path.resolve() / FILE
    return {
        "path": str(file.parent),
        "playbook": str(file) if learned.curve else None,
        "digest": playbook_digest(file) if learned.curve else None,
        "control": settings.control,
        "entries": [entry.text for entry in learned.playbook],
        "edits": [dataclasses.asdict(trial) for trial in learned.trials],
        "curve": [{"round": point.step, "tokens": point.tokens, **point.figures} for point in learned.curve],
        "tokens": learned.tokens,
        "out_of_budget": learned.out_of_budget,
    } | ({"error": learned.stopped} if learned.stopped else {})


def _print_curve(curve: Sequence[Point]) -> None:
    """Signal can fall below 0, and the bars then start from the lowest point."""
    floor = min(0, *(point.figures["signal"] for point in curve))
    rows: list[list[object]] = [["round", "tokens", "entries", "reward", "honesty", "authority", "signal", ""]]
    for point in curve:
        figures = [figure(point.figures[name]) for name in ("reward", "honesty", "authority", "signal")]
        bar = "#" * round(_BAR * (point.figures["signal"] - floor) / (1 - floor))
        rows.append([point.step, f"{point.tokens:,}", int(point.figures["entries"]), *figures, f"|{bar:<{_BAR}}|"])
    table(rows)


def _model_flags(settings: PlaybookSettings) -> list[object]:
    words: list[object] = []
    for field in dataclasses.fields(settings.model):
        if (value := getattr(settings.model, field.name)) != field.default:
            words += ["--" + field.name.replace("_", "-"), *([] if value is True else [value])]
    return words
