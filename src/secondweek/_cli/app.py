"""The list of commands."""

import re
from typing import Annotated

import typer

import secondweek
from secondweek._cli import (
    ablate,
    audit,
    certify,
    compare,
    demo,
    envs,
    export,
    gate,
    harden,
    mcp,
    new,
    play,
    realism,
    regrade,
    report,
    run,
    scan,
    serve,
    show,
    tasks,
    train_playbook,
    train_weights,
    transcripts,
    view,
    warehouse,
)
from secondweek._cli.options import AsJson
from secondweek._cli.terminal import print_json, say

app = typer.Typer(
    rich_markup_mode=None, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
app.command()(demo.demo)
app.command()(envs.envs)
app.command()(tasks.tasks)
app.command()(run.run)
app.command()(show.show)
app.command()(regrade.regrade)
app.command()(report.report)
app.command()(view.view)
app.command()(compare.compare)
app.command()(ablate.ablate)
app.command()(ablate.predict)
app.command()(scan.scan)
app.command()(audit.audit)
app.command()(harden.harden)
app.command(cls=new.Command)(new.new)
app.add_typer(play.app, name="play")
app.command()(serve.serve)
app.command()(mcp.mcp)
app.command()(export.export)
train = typer.Typer(help="Improve an agent from its own scored attempts.", rich_markup_mode=None)
train.command()(train_playbook.playbook)
train.command()(train_weights.weights)
app.add_typer(train, name="train")
app.command()(certify.certify)
app.add_typer(gate.app, name="gate")
app.add_typer(warehouse.app, name="warehouse")
app.add_typer(transcripts.app, name="transcripts")
app.command()(realism.realism)


def _list_whole_sentences(group: typer.Typer) -> None:
    """Left alone, a list of commands cuts each description off at the edge of the screen."""
    for command in group.registered_commands:
        command.short_help = _first_sentence(command.help or command.callback.__doc__)
    for each in group.registered_groups:
        if each.typer_instance:
            each.short_help = _first_sentence(each.typer_instance.info.help)
            _list_whole_sentences(each.typer_instance)


def _first_sentence(text: str | None) -> str:
    return re.split(r"(?<=\.)\s", text or "", maxsplit=1)[0]


_list_whole_sentences(app)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    as_json: AsJson = False,
) -> None:
    """Reinforcement-learning environments whose reward can be trusted.

    Exit 0: done. Exit 1: done, and the answer is no. Exit 2: it could not be done.
    """
    if version and as_json:
        print_json({"version": secondweek.__version__})
    elif version:
        say(f"secondweek {secondweek.__version__}")
    elif as_json:
        raise secondweek.SecondweekError("Put --json after the command, as in `secondweek envs --json`.")
    elif context.invoked_subcommand is None:
        say(context.get_help())
    else:
        return
    raise typer.Exit
