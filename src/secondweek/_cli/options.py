"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

_LAYERS = "all, none, mixed, or any of intent,observability,coordination,adversity joined by commas."
_DRILL = "decision or report, to start part-way; or curriculum, to go from drills to full tasks to layers."

AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Env = Annotated[str, Argument(metavar="ENV", help="A name from `secondweek envs`, or a path.")]
RunFolder = Annotated[str, Argument(metavar="RUN", help="A run's folder, or its name under .secondweek/runs.")]
Split = Annotated[str, Option(metavar="NAME", help="train, heldout or transfer.")]
Layers = Annotated[str, Option(metavar="NAMES", help=_LAYERS)]
Families = Annotated[list[str] | None, Option("--family", metavar="NAME", help="Only this family. It can be repeated.")]
Seed = Annotated[int, Option(help="The same seed gives the same tasks.")]
CleanRoom = Annotated[bool, Option("--clean-room", help="Act cases only, no layers, the report taken at its word.")]
Drill = Annotated[str | None, Option(metavar="NAME", help=_DRILL)]
Full = Annotated[bool, Option("--full", help="Shorten nothing.")]
