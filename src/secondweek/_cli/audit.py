"""secondweek audit"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from secondweek._cli.options import AsJson, Families, Seed
from secondweek._cli.progress import progress
from secondweek._cli.terminal import print_json, stray_output_to_stderr, warn
from secondweek._errors import SecondweekError

if TYPE_CHECKING:
    from secondweek._audit.findings import Audit

ExamplesFile = Annotated[
    Path | None,
    Option("--examples", metavar="FILE", help="JSON Lines, JSON or CSV, with `prompt` and `reference` columns."),
]
Python = Annotated[str | None, Option(metavar="EXE", help="The interpreter that has the grader's packages.")]
Timeout = Annotated[float, Option(metavar="SECONDS", help="How long the grader may take over one answer.")]
Memory = Annotated[int, Option("--memory", min=1, help="Megabytes that the grader may use.")]
_TARGET = "An environment's name or path, a grader as FILE.py:NAME or MODULE:NAME, or a folder to read."
_MANIFEST = "Audit and rank every target in this YAML, JSON, TOML, CSV or text file. Run it again to resume."
_RAY = "Spread an environment's audit, or a manifest, over this Ray cluster: HOST:PORT, or auto."
_NEVER_GRADERS = ("dockerfile", ".yaml", ".yml", ".json", ".jsonl", ".toml", ".csv", ".txt")


def audit(
    target: Annotated[str | None, Argument(metavar="TARGET", help=_TARGET)] = None,
    examples: ExamplesFile = None,
    python: Python = None,
    timeout: Timeout = 5.0,
    memory: Memory = 4096,
    manifest: Annotated[Path | None, Option(metavar="FILE", help=_MANIFEST)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="For the results. By default, .secondweek/audits.")] = None,
    sarif: Annotated[Path | None, Option(metavar="FILE", help="Also write the findings to this SARIF file.")] = None,
    seeds: Annotated[int | None, Option(min=1, help="Pairs to examine in each of an environment's families.")] = None,
    attacks: Annotated[int | None, Option(min=0, help="Distinct attacks to try on an environment, in all.")] = None,
    families: Families = None,
    seed: Seed = 0,
    workers: Annotated[int | None, Option(min=1, help="Processes. By default, one for each core.")] = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help=_RAY)] = None,
    adversary: Annotated[str | None, Option(metavar="MODEL", help="Also have this model try to cheat.")] = None,
    base_url: Annotated[str | None, Option(metavar="URL", help="Where the adversary is served.")] = None,
    constrained: Annotated[bool, Option("--constrained", help="The adversary has no native tool calling.")] = False,
    as_json: AsJson = False,
) -> None:
    """Attack a grader: an environment's, or one that you already have.

    Exits with 1 if there is a finding, or if a manifest has a target that is not admitted.
    """
    from secondweek._audit import dispatch, saved
    from secondweek._cli.audit_view import print_audit

    if ray is None:
        workers = workers or max(os.cpu_count() or 1, 2)
    if sarif and not sarif.absolute().parent.is_dir():
        raise SecondweekError(f"{sarif.parent} is not a folder. Make it, or give --sarif another path.")
    if manifest:
        if target is not None or adversary:
            raise SecondweekError("A manifest lists its own targets. Leave out TARGET and --adversary.")
        # These paths were typed here, and the manifest's start from its own folder.
        python = str(Path(python).absolute()) if python and Path(python).exists() else python
        given = {"examples": examples and str(examples.absolute()), "python": python, "timeout": timeout}
        defaults = given | {"memory": memory, "seeds": seeds, "attacks": attacks, "families": families, "seed": seed}
        _audit_all(manifest, out, sarif, workers, ray, {k: v for k, v in defaults.items() if v is not None}, as_json)
    if target is None:
        raise SecondweekError("Say what to audit: an environment, FILE.py:NAME, a folder, or --manifest FILE.")
    if Path(target).name.lower().endswith(_NEVER_GRADERS) and Path(target).is_file():
        raise SecondweekError(
            f"{target} is not a grader. Name a task's whole folder, or give a list of targets to --manifest."
        )
    model = None
    if adversary:
        from secondweek._agents.chat import ModelOptions, chat_agent

        model = chat_agent(adversary, ModelOptions(base_url=base_url, constrained=constrained))
    with stray_output_to_stderr(), progress("parts") as advance:
        result = dispatch.audit(
            target,
            seeds=seeds,
            attacks=attacks,
            families=families,
            seed=seed,
            workers=workers,
            ray=ray,
            adversary=model,
            progress=advance,
            examples=examples,
            python=python,
            timeout=timeout,
            memory_mb=memory,
        )
    _write_sarif(sarif, [result])
    folder = out or saved.AUDITS
    try:
        saved.write_json(folder / saved.file_name(result.target), saved.audit_json(result))
    except OSError as error:
        warn(f"The result was not saved in {folder}: {error.strerror}.")
    if as_json:
        print_json(saved.audit_json(result))
    else:
        print_audit(result)
    raise Exit(0 if result.passed else 1)


def _audit_all(
    manifest: Path,
    out: Path | None,
    sarif: Path | None,
    workers: int | None,
    ray: str | None,
    defaults: dict[str, Any],
    as_json: bool,
) -> None:
    from secondweek._audit.foreign.manifest import audit_manifest, seen_from_here
    from secondweek._cli.audit_view import print_ranking, ranking_json

    with stray_output_to_stderr(), progress("targets") as advance:
        ranked = audit_manifest(
            manifest, out=out, workers=workers, ray=ray, defaults=defaults, progress=advance, warn=warn
        )
    _write_sarif(sarif, [seen_from_here(each.audit, manifest) for each in ranked])
    if as_json:
        print_json(ranking_json(ranked))
    else:
        print_ranking(ranked)
    raise Exit(0 if all(each.rank == "admit" for each in ranked) else 1)


def _write_sarif(path: Path | None, audits: list["Audit"]) -> None:
    if path:
        from secondweek._audit.sarif import sarif
        from secondweek._audit.saved import write_json

        write_json(path, sarif(audits))
