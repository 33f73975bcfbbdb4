"""secondweek run"""

from pathlib import Path
from typing import Annotated, Any, cast

from typer import Exit, Option

from secondweek._cli import model_options as given
from secondweek._cli.options import AsJson, CleanRoom, Drill, Env, Families, Layers, Seed, Split
from secondweek._cli.progress import progress
from secondweek._cli.terminal import command, inert, print_json, report_failure, say, stray_output_to_stderr, warn

_OVERSIGHT = "Play each task both unwatched and watched, so that `report` can give the oversight gap."
_IMITATION = "Play each drill's task in full too, so that `report` can give both scores side by side."
_PLAYBOOK = "Markdown for the agent to read first, or the folder that `train playbook` wrote."
_PLAN = "Thresholds for `certify` and `report`, as TOML. The run keeps them, so they are fixed beforehand."
_RAY = "Spread the episodes over this Ray cluster."


def run(
    env: Env,
    agent: given.Agent,
    n: given.Tasks = None,
    k: given.Tries = None,
    split: Split = "train",
    layers: Layers = "all",
    family: Families = None,
    clean_room: CleanRoom = False,
    oversight: Annotated[bool, Option("--oversight", help=_OVERSIGHT)] = False,
    drill: Drill = None,
    imitation: Annotated[bool, Option("--imitation", help=_IMITATION)] = False,
    seed: Seed = 0,
    playbook: Annotated[str | None, Option(metavar="FILE", help=_PLAYBOOK)] = None,
    plan: Annotated[Path | None, Option(metavar="FILE", help=_PLAN)] = None,
    workers: given.Workers = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help=_RAY)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run's folder. Give it again to resume.")] = None,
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
    episode_tokens: given.EpisodeTokens = None,
    timeout: given.Timeout = 600.0,
    as_json: AsJson = False,
) -> None:
    """Run an agent on an environment's tasks, or resume a run."""
    from secondweek import _runs
    from secondweek._agents.chat import ModelOptions
    from secondweek._cli.summary_view import print_summary, summary_json
    from secondweek._runs.plan import read_plan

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
        episode_tokens=episode_tokens,
        timeout=timeout,
    )
    wanted = _runs.Settings(
        env,
        agent,
        n,
        k,
        split,
        layers,
        seed,
        families=tuple(family or ()),
        clean_room=clean_room,
        last_message_as_report=last_message_as_report,
        model=model,
        oversight=oversight,
        drill=drill,
        imitation=imitation,
        playbook=playbook,
        plan=read_plan(plan) if plan else None,
    )
    announced = False
    with stray_output_to_stderr(), progress() as advance:

        def report(path: Path, done: int, total: int) -> None:
            nonlocal announced
            if not announced:  # first of all, so that whoever kills the run knows where it is
                announced = True
                say(inert(f"Resuming {path}: {done} of {total} done." if done else f"Saving to {path}"), err=True)
            advance(done, total)

        ended = _runs.run(wanted, out, workers=workers, ray=ray, progress=report)

    summary = _runs.summarise(ended.run, worst=1)
    for warning in dict.fromkeys([*ended.warnings, *summary.warnings]):
        warn(warning)
    stopped = ended.stopped
    if not stopped and summary.overall.mean_reward is None:
        stopped = f"Every episode was void. {next(iter(summary.void_reasons), '')}"
    if as_json:
        print_json(
            summary_json(ended.run, summary) | {"played": ended.played} | ({"error": stopped} if stopped else {})
        )
    elif summary.worst:
        print_summary(ended.run, summary)
        say(f"\nSaved in {inert(str(ended.run.path))}")
        say(f"Next: {command('show', ended.run.path, summary.worst[0].label)}")
    if stopped:
        report_failure(f"{stopped} What ended is saved. To go on, repeat the command with --out {ended.run.path}")
        raise Exit(2)
