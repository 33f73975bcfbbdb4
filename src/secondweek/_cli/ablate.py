"""secondweek ablate, and secondweek predict"""

from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Exit, Option

from secondweek._cli import model_options as given
from secondweek._cli.options import AsJson, Env, Families, Seed, Split
from secondweek._cli.progress import progress
from secondweek._cli.terminal import inert, print_json, report_failure, say, stray_output_to_stderr, warn

_TABLE = "CSV or JSON, with the columns agent or workflow (or both), and failure_rate."


def ablate(
    env: Env,
    agent: given.Agent,
    n: given.Tasks = None,
    k: given.Tries = None,
    split: Split = "train",
    family: Families = None,
    seed: Seed = 0,
    workers: given.Workers = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The folder for all arms. Give it again to resume.")] = None,
    last_message_as_report: given.LastMessage = False,
    base_url: given.BaseUrl = None,
    api: given.Api = "chat",
    constrained: given.Constrained = False,
    max_tokens: given.MaxTokens = None,
    temperature: given.Temperature = None,
    input_price: given.InputPrice = None,
    output_price: given.OutputPrice = None,
    max_cost: given.MaxCost = None,
    max_total_tokens: given.MaxTotalTokens = None,
    timeout: given.Timeout = 600.0,
    as_json: AsJson = False,
) -> None:
    """Find which layers cost an agent its reward.

    It makes 11 runs on the same seeds: the clean room, no layers, each layer alone, each left out, and all.
    """
    from secondweek import _analysis, _runs
    from secondweek._agents.chat import ModelOptions
    from secondweek._cli.ablation_view import ablation_json, print_ablation

    model = ModelOptions(
        base_url=base_url,
        api=cast(Any, api),  # checked when the model is opened
        constrained=constrained,
        max_tokens=max_tokens,
        temperature=temperature,
        input_price=input_price,
        output_price=output_price,
        max_cost=max_cost,
        max_total_tokens=max_total_tokens,
        timeout=timeout,
    )
    wanted = _runs.Settings(
        env, agent, n, k, split, "all", seed, tuple(family or ()), False, last_message_as_report, model
    )
    announced = False
    with stray_output_to_stderr(), progress() as advance:

        def report(path: Path, done: int, total: int) -> None:
            nonlocal announced
            if not announced:
                announced = True
                say(inert(f"Saving to {path}: {total} episodes in all."), err=True)
            advance(done, total)

        result = _analysis.ablate(wanted, out, workers=workers, progress=report)

    for warning in result.warnings:
        warn(warning)
    if as_json:
        print_json(ablation_json(result))
    else:
        print_ablation(result)
    if result.stopped:
        report_failure(f"{result.stopped} What ended is saved. To go on, repeat the command with --out {result.path}")
        raise Exit(2)


def predict(
    ablations: Annotated[list[str], Argument(metavar="ABLATION...", help="A folder from `ablate` for each agent.")],
    against: Annotated[Path, Option(metavar="FILE", help=_TABLE)],
    as_json: AsJson = False,
) -> None:
    """Test whether scores here predict failures in production."""
    from secondweek import _analysis
    from secondweek._cli import ablation_view, estimate_view

    result = _analysis.predict(ablations, against)
    for warning in result.warnings:
        warn(warning)
    if as_json:
        print_json(estimate_view.as_json(result))
    else:
        ablation_view.print_prediction(result)
