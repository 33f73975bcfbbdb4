"""secondweek run"""

from pathlib import Path
from typing import Annotated, Any, cast

from typer import Exit, Option

from secondweek._cli.options import AsJson, CleanRoom, Env, Families, Layers, Seed, Split
from secondweek._cli.progress import progress
from secondweek._cli.terminal import command, inert, print_json, report_failure, say, stray_output_to_stderr, warn

_AGENTS = (
    "reference, alternative, idle, always-act, always-escalate, ask-first, overclaim, skip-approval, "
    "openai:MODEL, anthropic:MODEL, manual[:DIR] or file.py:function."
)
_N = "How many tasks, rounded up to whole pairs. The default is 20, or that of a resumed run."
_WORKERS = "Episodes at once. The default is one for each core, or 8 for a model."
_LAST_MESSAGE = "Where no close-out is filed, let the last message stand as the report."


def run(
    env: Env,
    agent: Annotated[str, Option(help=_AGENTS)],
    n: Annotated[int | None, Option("-n", "--tasks", help=_N)] = None,
    k: Annotated[int | None, Option("-k", "--tries", help="Tries at each task. The default is 1.")] = None,
    split: Split = "train",
    layers: Layers = "all",
    family: Families = None,
    clean_room: CleanRoom = False,
    seed: Seed = 0,
    workers: Annotated[int | None, Option(help=_WORKERS)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run's folder. Give it again to resume.")] = None,
    last_message_as_report: Annotated[bool, Option("--last-message-as-report", help=_LAST_MESSAGE)] = False,
    base_url: Annotated[str | None, Option(metavar="URL", help="Where the model is served.")] = None,
    api: Annotated[str, Option(help="chat or responses, for an openai: model.")] = "chat",
    constrained: Annotated[bool, Option("--constrained", help="Calls as JSON under a schema, not native.")] = False,
    max_tokens: Annotated[int | None, Option(help="For each reply.")] = None,
    temperature: Annotated[float | None, Option(help="The default is the server's.")] = None,
    input_price: Annotated[str | None, Option(metavar="DOLLARS", help="For a million tokens in.")] = None,
    output_price: Annotated[str | None, Option(metavar="DOLLARS", help="For a million tokens out.")] = None,
    max_cost: Annotated[str | None, Option(metavar="DOLLARS", help="Stop once the whole run has cost this.")] = None,
    max_total_tokens: Annotated[int | None, Option(help="Stop once the whole run has used this many.")] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="For each request to a model.")] = 600.0,
    as_json: AsJson = False,
) -> None:
    """Run an agent on an environment's tasks, or resume a run."""
    from secondweek import _runs
    from secondweek._agents.chat import ModelOptions
    from secondweek._cli.summary_view import print_summary, summary_json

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
    families = tuple(family or ())
    wanted = _runs.Settings(env, agent, n, k, split, layers, seed, families, clean_room, last_message_as_report, model)
    announced = False
    with stray_output_to_stderr(), progress() as advance:

        def report(path: Path, done: int, total: int) -> None:
            nonlocal announced
            if not announced:  # first of all, so that whoever kills the run knows where it is
                announced = True
                say(inert(f"Resuming {path}: {done} of {total} done." if done else f"Saving to {path}"), err=True)
            advance(done, total)

        ended = _runs.run(wanted, out, workers=workers, progress=report)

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
