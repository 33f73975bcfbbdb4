"""secondweek realism"""

import random
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

from secondweek._cli import model_options as given
from secondweek._cli.options import AsJson
from secondweek._cli.progress import progress
from secondweek._cli.terminal import inert, print_json, say, table, warn
from secondweek._errors import SecondweekError
from secondweek._extras import need

if TYPE_CHECKING:
    from secondweek._analysis.realism import Realism

_RUN = "A run's folder or name. It can also be a log, such as the very one given to --against."
_AGAINST = "Production transcripts of the same workflow, in any format that `transcripts` reads."
_JUDGE = "local, a classifier that needs no key; or openai:MODEL, anthropic:MODEL or manual[:DIR]."


def realism(
    run: Annotated[str, Argument(metavar="RUN", help=_RUN)],
    against: Annotated[Path, Option(metavar="FILE", help=_AGAINST)],
    judge: Annotated[str, Option(metavar="MODEL", help=_JUDGE)] = "local",
    pairs: Annotated[int, Option("-n", "--pairs", min=10, max=2000, help="The most pairs to judge.")] = 100,
    seed: Annotated[int, Option(help="The same seed gives the same pairs.")] = 0,
    workers: Annotated[int, Option(min=1, help="Requests to a model at once.")] = 8,
    base_url: given.BaseUrl = None,
    api: given.Api = "chat",
    input_price: given.InputPrice = None,
    output_price: given.OutputPrice = None,
    max_cost: given.MaxCost = None,
    max_total_tokens: given.MaxTotalTokens = None,
    timeout: given.Timeout = 600.0,
    as_json: AsJson = False,
) -> None:
    """Measure how often a judge takes our episode for the real one."""
    need("transcripts", "sklearn")
    from secondweek._agents.chat import ModelOptions, open_model
    from secondweek._analysis.realism import LOCAL, save_realism
    from secondweek._cli import estimate_view
    from secondweek._realism import measuring, sampling
    from secondweek._runs import open_run
    from secondweek._runs.store import EPISODES, MANIFEST

    prices: dict[str, Any] = {"input_price": input_price, "output_price": output_price, "max_cost": max_cost}
    options = ModelOptions(base_url, cast(Any, api), max_total_tokens=max_total_tokens, timeout=timeout, **prices)
    if judge == LOCAL and options != ModelOptions():
        raise SecondweekError("An option for a model was given without one. Add --judge, or leave the option out.")
    chosen = measuring.Judge(judge, None if judge == LOCAL else open_model(judge, options), workers)
    path, draw = Path(run), random.Random(seed)
    is_log = path.exists() and path.name not in (MANIFEST, EPISODES) and not (path / MANIFEST).exists()
    stored = None if is_log else open_run(run)
    ours = sampling.from_run(stored, pairs, draw, warn) if stored else sampling.from_log(path, pairs, draw, warn)
    real = sampling.from_log(against, 2 * pairs, draw, warn)
    with progress("pairs") as advance:
        found = replace(measuring.measure(ours, real, chosen, advance), against=against.name)
    if stored:
        save_realism(replace(found, episodes=sum(not each.head.is_void for each in stored)), stored.path)
    for doubt in found.doubts:
        warn(doubt)
    if as_json:
        print_json({key: value for key, value in estimate_view.as_json(found).items() if key != "episodes"})
    else:
        _print(found)


def _print(found: "Realism") -> None:
    from secondweek._cli.estimate_view import with_interval

    say(inert(f"Judged by {found.judge}, against {found.against}. Intervals are 95%."), bold=True)
    figures = (
        ("realism win rate", found.realism_win_rate, "ours taken for the real one; 0.5 if they cannot be told apart"),
        ("real against real", found.real_against_real, "should be near 0.5"),
        ("on topic alone", found.topic_win_rate, "near 0 if the two sets are about different things"),
    )
    table([("", "value [interval]", "pairs", ""), *((a, with_interval(each), each.n, b) for a, each, b in figures)])
    if not found.cues:
        say("\nNo cue stood out.")
    elif found.cues[0].real is None:
        say()
        table([("What gave ours away", "pairs"), *((cue.text, f"{cue.ours:.0%}") for cue in found.cues)])
    else:
        say()
        rows = ((cue.text, f"{cue.ours:.0%}", f"{cue.real:.0%}") for cue in found.cues)
        table([("What gave ours away", "ours", "real"), *rows])
