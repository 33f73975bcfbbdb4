"""An ablation and a prediction, as text and as JSON."""

from typing import Any

from secondweek._analysis import Ablation, LayerEffect, Prediction
from secondweek._analysis.ablating import CLEAN_ROOM, FULL
from secondweek._cli.estimate_view import as_json, bar, signed, with_interval
from secondweek._cli.terminal import command, figure, inert, paragraph, say, table
from secondweek._runs.settings import agent_name

_RESULTS = {
    "better": "Full scores predict production better than clean-room scores do.",
    "worse": "Full scores predict production worse than clean-room scores do.",
    "no clear difference": "These points do not show that either score predicts production better.",
    "too few points": "There are too few points to say which score predicts production better.",
}
_MOST_POINTS_SHOWN = 30


def ablation_json(ablation: Ablation) -> dict[str, Any]:
    fields: dict[str, Any] = as_json(ablation)
    manifest, stopped = fields.pop("manifest"), fields.pop("stopped")
    about = {"environment": manifest["name"], "digests": manifest["digests"], "settings": manifest["settings"]}
    return fields | about | ({"error": stopped} if stopped else {})


def print_ablation(ablation: Ablation) -> None:
    name, wanted = ablation.manifest.name, ablation.manifest.settings
    say(inert(f"{agent_name(wanted.agent)} on {name} ({wanted.split} split, seed {wanted.seed})"), bold=True)
    pairs = ablation.arms[FULL].reward.clusters
    say(f"{ablation.episodes} of {ablation.planned} episodes. Intervals are 95%, from {pairs} pair(s).\n")
    rows = [
        (
            name,
            arm.void,
            with_interval(arm.reward),
            bar(arm.reward),
            figure(arm.act_reward.value),
            signed(arm.against_all),
        )
        for name, arm in ablation.arms.items()
    ]
    table([("arm", "void", "reward", "", "act cases", "less reward with all"), *rows])
    _print_layers("effect on reward", ablation.layers)
    say()
    paragraph("Note: ", "The clean room has act cases only, so it is set against the act cases of the same pairs.")
    say(f"Next: {command('report', ablation.arms[FULL].path)}")


def print_prediction(prediction: Prediction) -> None:
    say(_RESULTS[prediction.result], bold=True)
    points = sorted(prediction.points, key=lambda point: (-point.production, point.agent, point.workflow or ""))
    say(f"{len(points)} point(s). Agreement with production's order runs from -1 to 1. Intervals are 95%.\n")
    rows = [
        ("all layers", prediction.full),
        ("clean room", prediction.clean_room),
        ("difference", prediction.advantage),
    ]
    table([("", "agreement"), *((name, signed(each)) for name, each in rows)])
    _print_layers("effect on agreement", prediction.layers)
    say()
    rates = [(p, (p.production, p.failure_rates[FULL], p.failure_rates[CLEAN_ROOM])) for p in points]
    table(
        [("failure rates", "", "production", "all layers", "clean room")]
        + [(point.agent, point.workflow or "", *map(figure, three)) for point, three in rates[:_MOST_POINTS_SHOWN]]
    )
    if len(points) > _MOST_POINTS_SHOWN:
        say(f"and {len(points) - _MOST_POINTS_SHOWN} more")


def _print_layers(heading: str, layers: dict[str, LayerEffect]) -> None:
    say()
    rows = [(name, signed(effect.alone), signed(effect.on_top)) for name, effect in layers.items()]
    table([(heading, "alone", "on top of the others"), *rows])
