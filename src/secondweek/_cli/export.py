"""secondweek export"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from secondweek._cli.options import AsJson, CleanRoom, Drill, Families, Layers, Seed
from secondweek._cli.progress import progress
from secondweek._cli.terminal import inert, print_json, say, stray_output_to_stderr, warn
from secondweek._errors import SecondweekError
from secondweek._extras import need

if TYPE_CHECKING:
    from secondweek._export.folder import Exported
    from secondweek._export.selection import Selection


class Format(StrEnum):
    PACK = "pack"
    HARBOR = "harbor"
    ATIF = "atif"


_SOURCE = "An environment's name or path. For atif, a run's folder."
_FORMAT = "pack: tasks and trajectories as JSON Lines and Parquet. harbor: task folders. atif: a run's episodes."
_SPLIT = "train, heldout or transfer. It can be repeated. By default, all of them."
_SAID = {
    Format.PACK: "Wrote {tasks} tasks, {reference} reference and {failed} failed trajectories to {path}\n"
    "Its README.md describes the files. Keep hidden/ from whoever is tested.",
    Format.HARBOR: "Wrote {tasks} Harbor tasks to {path}\nIts README.md says how to run them.",
    Format.ATIF: "Wrote {episodes} trajectories ({void} void) to {path}",
}


def export(
    source: Annotated[str, Argument(metavar="ENV|RUN", help=_SOURCE)],
    form: Annotated[Format, Option("--format", help=_FORMAT)] = Format.PACK,
    out: Annotated[Path | None, Option(metavar="DIR", help="A new or empty folder.")] = None,
    n: Annotated[int, Option("-n", "--tasks", help="How many in each split, rounded up to whole pairs.")] = 20,
    split: Annotated[list[str] | None, Option(metavar="NAME", help=_SPLIT)] = None,
    layers: Layers = "all",
    family: Families = None,
    clean_room: CleanRoom = False,
    drill: Drill = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write an environment's tasks as a dataset or as Harbor tasks, or a run as ATIF."""
    from secondweek._export.selection import Selection

    selection = Selection(n, tuple(split or ()), layers, seed, tuple(family or ()), clean_room, drill)
    with stray_output_to_stderr():
        exported = _of_run(source, selection, out) if form == Format.ATIF else _of_env(source, form, selection, out)
    for warning in exported.warnings:
        warn(warning)
    if as_json:
        print_json({"format": form, "path": str(exported.path), **exported.counts, "warnings": exported.warnings})
    else:
        say(_SAID[form].format(path=inert(str(exported.path)), **exported.counts))


def _of_run(source: str, selection: "Selection", out: Path | None) -> "Exported":
    from secondweek._export.atif import export_atif
    from secondweek._loading import installed
    from secondweek._runs import open_run

    if not _is_run(source) and (source in installed() or source.endswith(".py")):
        raise SecondweekError(
            f"ATIF holds episodes, and {source} is no run. Give a folder that `secondweek run` wrote."
        )
    if selection != type(selection)():
        raise SecondweekError("A run is exported whole. Leave out the options that choose tasks.")
    with progress() as advance:
        return export_atif(open_run(source), out, advance)


def _of_env(source: str, form: Format, selection: "Selection", out: Path | None) -> "Exported":
    from secondweek._loading import installed, load

    if source not in installed() and _is_run(source):
        raise SecondweekError(f"{source} is a run. Add --format atif, or give an environment.")
    with progress("tasks") as advance:
        if form == Format.HARBOR:
            from secondweek._export.harbor.writing import export_harbor

            return export_harbor(load(source), selection, out, advance)
        need("export", "pyarrow")
        from secondweek._export.pack import export_pack

        return export_pack(load(source), selection, out, advance)


def _is_run(source: str) -> bool:
    from secondweek._runs.store import MANIFEST, RUNS

    return any((folder / source / MANIFEST).is_file() for folder in (Path(), RUNS))
