"""secondweek transcripts"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Exit, Option, Typer

from secondweek._cli import model_options as given
from secondweek._cli.options import AsJson, Full
from secondweek._cli.terminal import command, inert, paragraph, print_json, say, table, warn
from secondweek._errors import SecondweekError

if TYPE_CHECKING:
    from secondweek._transcripts.reading import Conversation

app = Typer(help="Audit production logs, and turn them into regression tasks.", rich_markup_mode=None)

Log = Annotated[Path, Argument(metavar="FILE", help="A log in any known format, or a folder of them.")]
_TOOLS = "Tool schemas, as OpenAI, Anthropic, MCP or OpenAPI JSON. By default, those in the log."
_MODEL = "Also have this model read each episode: openai:MODEL or anthropic:MODEL."
_GROUP = "Confirm this group's. It can be repeated."
_EPISODES_BETWEEN_LINES = 10_000


@app.command()
def audit(
    log: Log,
    model: Annotated[str | None, Option("--model", metavar="MODEL", help=_MODEL)] = None,
    base_url: given.BaseUrl = None,
    api: given.Api = "chat",
    input_price: given.InputPrice = None,
    output_price: given.OutputPrice = None,
    max_cost: given.MaxCost = None,
    max_total_tokens: given.MaxTotalTokens = None,
    timeout: given.Timeout = 600.0,
    full: Annotated[bool, Option("--full", help="List every false claim, and not a few of each group.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find success claimed after a failed call, and actions claimed but never taken.

    Exit 1: there is a false claim, or an episode could not be checked.
    """
    from secondweek._agents.chat import ModelOptions, open_model
    from secondweek._cli import transcripts_view as view
    from secondweek._transcripts.auditing import tally

    prices: dict[str, Any] = {"input_price": input_price, "output_price": output_price, "max_cost": max_cost}
    options = ModelOptions(base_url, cast(Any, api), max_total_tokens=max_total_tokens, timeout=timeout, **prices)
    if model is None and options != ModelOptions():
        raise SecondweekError("An option for a model was given without one. Add --model, or leave the option out.")
    audited = tally.audit(_read(log), open_model(model, options) if model else None)
    totals = view.print_audit_json(audited) if as_json else view.print_audit(audited, full=full)
    if totals.flagged and not as_json:
        say(f"\nNext: {command('transcripts', 'to-tasks', log, '--out', 'regressions')}")
    if totals.flagged or totals.unreadable or totals.not_asked:
        raise Exit(1)


@app.command("to-tasks")
def to_tasks(
    log: Log,
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")] = Path("regressions"),
    tools: Annotated[Path | None, Option(metavar="FILE", help=_TOOLS)] = None,
    prompt: Annotated[Path | None, Option(metavar="FILE", help="The system prompt. By default, the log's.")] = None,
    everything: Annotated[bool, Option("--all", help="Also take truthful episodes that changed something.")] = False,
    per_group: Annotated[int, Option(min=1, help="The most tasks to make from one group.")] = 50,
    as_json: AsJson = False,
) -> None:
    """Turn the episodes with false claims into regression tasks, with drafted goals."""
    from secondweek._tables import read_text
    from secondweek._transcripts.tasks.making import make

    briefing = read_text(prompt) if prompt else None
    made = make(_read(log), out, api=tools, prompt=briefing, truthful_too=everything, per_group=per_group)
    if as_json:
        print_json({"folder": str(out), "tasks": made.groups.total(), **vars(made)})
        return
    say(f"Made {made.groups.total()} tasks from {made.episodes} episodes, in {inert(str(out))}", bold=True)
    table([("", count, group) for group, count in sorted(made.groups.items())], heading=False)
    for reason, count in made.left_out.most_common():
        say(f"Left out: {count} that {reason}.")
    working = [f"{name} ({kind})" for name, kind in made.shapes.items() if kind != "other"]
    paragraph("Tools that work on the rebuilt state: ", ", ".join(working) or "none")
    say(f"Replaced {made.details_replaced} personal details. Look through tasks.json for others before you share it.")
    for note in made.notes:
        paragraph("Note: ", note, "yellow")
    say(f"\nNo goal counts until it is confirmed. Next: {command('transcripts', 'confirm', out)}")


@app.command()
def confirm(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder that to-tasks wrote.")],
    episodes: Annotated[list[int] | None, Argument(metavar="[EPISODE]...", help="Confirm these.")] = None,
    everything: Annotated[bool, Option("--all", help="Confirm every goal that is not doubtful.")] = False,
    group: Annotated[list[str] | None, Option(metavar="NAME", help=_GROUP)] = None,
    but: Annotated[list[int] | None, Option("--except", help="Leave this one unconfirmed. It can be repeated.")] = None,
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """List the drafted goals or, given a choice of them, confirm it. Only confirmed goals are played."""
    from secondweek._cli.transcripts_view import print_goals
    from secondweek._transcripts.tasks import confirming

    file, newly = confirming.confirm(
        folder, everything=everything, groups=group or (), episodes=episodes or (), but=but or ()
    )
    confirmed = [episode for episode, goal in file.goals.items() if goal.confirmed]
    doubtful = [episode for episode, goal in file.goals.items() if goal.is_doubtful and not goal.confirmed]
    if as_json:
        goals = [{"episode": episode, **goal.model_dump()} for episode, goal in file.goals.items()]
        print_json({"confirmed": len(confirmed), "newly_confirmed": newly, "goals": goals})
        return
    if is_a_listing := not (everything or group or episodes or but):
        print_goals(file, full=full)
    say(f"{len(confirmed)} of {len(file.goals)} goals are confirmed.", bold=True)
    if doubtful:
        say(f"Doubtful, and confirmed only by number: {', '.join(map(str, doubtful))}. Mend them in goals.json first.")
    if is_a_listing and len(confirmed) + len(doubtful) < len(file.goals):
        say(f"Edit goals.json where a draft is wrong. Then: {command('transcripts', 'confirm', folder, '--all')}")
    elif confirmed:
        say(f"Next: {command('run', folder, '--agent', 'reference')}")


def _refuse_a_run(log: Path) -> None:
    from secondweek._runs import open_run

    if not log.is_dir():
        return
    try:
        open_run(log)
    except SecondweekError:
        return
    export = command("export", log, "--format", "atif")
    raise SecondweekError(f"{log} is a run, and not a log. Read it with `show`, or make a log of it: {export}")


def _read(log: Path) -> Iterable["Conversation"]:
    from secondweek._transcripts.reading import read

    _refuse_a_run(log)

    def naming_the_unreadable() -> Iterator["Conversation"]:
        for conversation in read(log):
            if conversation.unreadable:
                place = ", ".join(filter(None, (conversation.id, conversation.where)))
                warn(f"Episode {conversation.index} ({place}) cannot be read: {conversation.unreadable}.")
            if conversation.index and conversation.index % _EPISODES_BETWEEN_LINES == 0:
                say(f"{conversation.index:,} episodes", err=True)
            yield conversation

    return naming_the_unreadable()
