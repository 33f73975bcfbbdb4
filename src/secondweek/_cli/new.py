"""secondweek new"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from secondweek._cli.options import AsJson
from secondweek._cli.terminal import command, inert, paragraph, print_json, say


class Command(TyperCommand):
    """Lets `--table a.csv b.csv`, and so `--table *.csv`, stand for the option repeated."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        for word in args:
            option = spelt_out[-2] if len(spelt_out) > 1 else None
            if option in ("--tools", "--policy", "--table") and Path(word).suffix and not Path(word).is_dir():
                is_another = Path(word).exists() or (not word.startswith("-") and not args[0].startswith("-"))
                spelt_out += [option] * is_another
            spelt_out.append(word)
        return super().parse_args(ctx, spelt_out)


def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    prompt: Annotated[Path | None, Option(metavar="FILE", help="Your system prompt.")] = None,
    tools: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Tool schemas: OpenAI, Anthropic, MCP or OpenAPI JSON.")
    ] = None,
    policy: Annotated[list[Path] | None, Option(metavar="FILE", help="Text or Markdown. One or more.")] = None,
    table: Annotated[
        list[Path] | None, Option(metavar="FILE", help="CSV, TSV, JSON or JSON Lines. One or more.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Start an environment of your own.

    Alone, it writes a small one that passes its audit. Given your files, it turns them into starting files,
    and marks each part that is still to be written.
    """
    from secondweek._scaffold.project import Sources, create

    project = create(folder, Sources(prompt, tools or (), policy or (), table or ()))
    if as_json:
        made = {"folder": str(folder), "name": project.name, "files": sorted(project.files)}
        print_json(made | {"unfinished": project.unfinished, "notes": project.notes})
        return
    for note in project.notes:
        paragraph("Note: ", inert(note))
    say(inert(f"Made the environment {project.name} in {folder}:"), bold=True)
    say("\n".join(f"  {name}" for name in sorted(project.files)))
    if project.unfinished:
        say(f"{project.unfinished} parts are marked as still to be written. The audit lists them.")
    # A bare name would be taken for an installed environment's, if there is one.
    say(f"\nNext: {command('audit', folder if folder.is_absolute() or not folder.name else f'./{folder}')}")
