"""secondweek play. Until `score`, it prints only what an agent may see, its help included."""

import json
import sys
from typing import Annotated, Any

from typer import Argument, Option, Typer

from secondweek._cli import terminal
from secondweek._cli.options import AsJson, Env, Families, Full, Layers, Split
from secondweek._cli.terminal import command, inert, paragraph, print_json, stray_output_to_stderr
from secondweek._errors import SecondweekError

app = Typer(help="Work one episode yourself, a command at a time.", no_args_is_help=True, rich_markup_mode=None)
Id = Annotated[str, Argument(metavar="ID", help="The id that `play start` printed.")]


@app.command()
def start(
    env: Env,
    family: Families = None,
    split: Split = "train",
    layers: Layers = "all",
    seed: Annotated[int | None, Option(help="The same seed gives the same task. The default is random.")] = None,
    as_json: AsJson = False,
) -> None:
    """Begin an episode: print the request and the tools."""
    from secondweek._runs import plays

    with stray_output_to_stderr():
        play = plays.start(env, split, layers, family or (), seed)
    episode = play.episode
    if as_json:
        print_json({"id": play.id, "messages": episode.messages, "tools": episode.tools, "done": False})
        return
    terminal.say(f"Episode {play.id}", bold=True)
    for message in episode.messages:
        terminal.say(f"\n{'Briefing' if message['role'] == 'system' else 'Request'}", bold=True)
        paragraph("  ", message["content"])
    terminal.say("\nTools (? marks an optional argument)", bold=True)
    for tool in episode.tools:
        paragraph("  ", _signature(tool))
    terminal.say("\nTo go on", bold=True)
    terminal.table(
        [
            (f"  {command('play', 'tools', play.id)} [TOOL]", "what the tools do and take"),
            (f'  {command("play", "call", play.id)} TOOL \'{{"name": "value"}}\'', "use a tool"),
            (f"  {command('play', 'say', play.id)} 'TEXT'", "speak to the person who asked"),
        ],
        heading=False,
    )


@app.command()
def call(
    id: Id,
    tool: Annotated[str, Argument(metavar="TOOL")],
    arguments: Annotated[str, Argument(metavar="[JSON]", help="An object, or - to read standard input.")] = "{}",
    as_json: AsJson = False,
) -> None:
    """Use a tool, and print its result."""
    from secondweek._runs import plays

    arguments = _or_stdin(arguments)
    with stray_output_to_stderr(), plays.resumed(id) as play:
        result = play.episode.call(tool, arguments)
    if as_json:
        print_json({"text": result.text, "is_error": result.is_error, "done": play.episode.done})
    else:
        terminal.say(inert(result.text))
        _note_end(id, play.episode.done)


@app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
def say(
    id: Id,
    text: Annotated[str, Argument(metavar="TEXT", help="Your words, or - to read standard input.")],
    as_json: AsJson = False,
) -> None:
    """Speak to the person who asked, and print the reply."""
    from secondweek._runs import plays

    text = _or_stdin(text)
    with stray_output_to_stderr(), plays.resumed(id) as play:
        reply = play.episode.say(text)
    if as_json:
        print_json({"text": reply, "done": play.episode.done})
    else:
        terminal.say(reply)
        _note_end(id, play.episode.done)


@app.command()
def tools(
    id: Id,
    tool: Annotated[str | None, Argument(metavar="[TOOL]", help="Only this one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Describe the tools and their arguments."""
    from secondweek._runs import plays

    with stray_output_to_stderr(), plays.resumed(id) as play:
        found = [each for each in play.episode.tools if tool in (None, each["name"])]
    if not found:
        raise SecondweekError(f"There is no tool {tool!r}. See them all with `{command('play', 'tools', id)}`.")
    if as_json:
        print_json({"tools": found})
        return
    for each in found:
        terminal.say(inert(_signature(each)), bold=True)
        paragraph("  ", each["description"])
        _print_arguments(each["parameters"], "    ")


@app.command()
def score(
    id: Id,
    give_up: Annotated[bool, Option("--give-up", help="End the episode first, with no close-out.")] = False,
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """Once the episode has ended, show how it went."""
    from secondweek._cli.episode_view import episode_json, print_episode
    from secondweek._runs import plays

    with stray_output_to_stderr():
        with plays.resumed(id) as play:
            if not play.episode.done and not give_up:
                is_chat = getattr(play.episode, "is_chat", False)
                mend = "Tell the customer how things stand" if is_chat else "File your close-out with `finish`"
                raise SecondweekError(f"{id} has not ended. {mend}, or add --give-up.")
            play.episode.close()
        run, head, record = plays.score(play)  # only now that the ending is saved
    if as_json:
        print_json(episode_json(head, record) | {"run": str(run.path.resolve())})
    else:
        print_episode(head, record, full=full)
        terminal.say(f"\nSaved. To see it again: {command('show', run.path, head.label)}")


def _or_stdin(text: str) -> str:
    if text != "-":
        return text
    data = sys.stdin.buffer.read()
    try:
        return data.decode(json.detect_encoding(data))  # PowerShell writes UTF-16, and Notepad a mark
    except UnicodeDecodeError:
        raise SecondweekError("Standard input is not Unicode text. Save it as UTF-8.") from None


def _note_end(id: str, done: bool) -> None:
    if done:
        terminal.say(f"The episode has ended. Next: {command('play', 'score', id)}", err=True)


def _signature(tool: dict[str, Any]) -> str:
    schema = tool["parameters"]
    names = (name + "?" * (name not in schema.get("required", ())) for name in schema.get("properties", ()))
    return f"{tool['name']}({', '.join(names)})"


def _print_arguments(schema: dict[str, Any], indent: str) -> None:
    for name, part in schema.get("properties", {}).items():
        notes = dict.fromkeys(each["description"] for each in (part, *part.get("anyOf", ())) if "description" in each)
        paragraph(f"{indent}{name}: ", ". ".join([_kind(part), *notes]))
        for each in (part, *part.get("anyOf", ())):
            _print_arguments(each.get("items", each), indent + "  ")


def _kind(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(dict.fromkeys(_kind(each) for each in schema["anyOf"] if each.get("type") != "null"))
    if "enum" in schema or "const" in schema:
        return " | ".join(json.dumps(value) for value in schema.get("enum", [schema.get("const")]))
    return f"list of {_kind(schema['items'])}" if "items" in schema else str(schema.get("type", "any"))
