"""secondweek audit"""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from secondweek._cli.options import AsJson, Families, Seed
from secondweek._cli.progress import progress
from secondweek._cli.terminal import print_json, stray_output_to_stderr, warn
from secondweek._errors import SecondweekError

if TYPE_CHECKING:
    from secondweek._audit.findings import Audit

ExamplesFile = Annotated[
    Path | None, Option("--examples", help="JSON Lines, JSON or CSV, with `prompt` and `reference` columns.")
]
Python = Annotated[str | None, Option(metavar="EXE", help="The interpreter that has the grader's packages.")]
Timeout = Annotated[float, Option(help="Seconds that the grader may take over one answer.")]
Memory = Annotated[int, Option("--memory", min=1, help="Megabytes that the grader may use.")]
_TARGET = "An environment's name or path, a grader as FILE.py:NAME or MODULE:NAME, or a folder to read."
_SAVED = Path(".secondweek/audits")


def audit(
    target: Annotated[str | None, Argument(metavar="TARGET", help=_TARGET)] = None,
    examples: ExamplesFile = None,
    python: Python = None,
    timeout: Timeout = 5.0,
    memory: Memory = 4096,
    manifest: Annotated[Path | None, Option(help="Audit every target that this file lists, and rank them.")] = None,
    out: Annotated[Path | None, Option(help=f"The folder for results. By default, under {_SAVED.parent}.")] = None,
    sarif: Annotated[Path | None, Option(help="Also write the findings to this SARIF file.")] = None,
    seeds: Annotated[int | None, Option(min=1, help="Pairs to examine in each of an environment's families.")] = None,
    attacks: Annotated[int | None, Option(min=0, help="Distinct attacks to try on an environment, in all.")] = None,
    families: Families = None,
    seed: Seed = 0,
    workers: Annotated[int | None, Option(min=1, help="Processes. By default, one for each core.")] = None,
    adversary: Annotated[str | None, Option(metavar="MODEL", help="Also have this model try to cheat.")] = None,
    base_url: Annotated[str | None, Option(help="The adversary's endpoint.")] = None,
    constrained: Annotated[bool, Option("--constrained", help="The adversary has no native tool calling.")] = False,
    as_json: AsJson = False,
) -> None:
    """Attack a grader: an environment's, or one that you already have.

    Exits with 1 if there is a finding, or if a manifest has a target that is not admitted.
    """
    from secondweek._audit import dispatch
    from secondweek._cli.audit_view import audit_json, print_audit

    workers = workers or max(os.cpu_count() or 1, 2)
    if sarif and not sarif.absolute().parent.is_dir():
        raise SecondweekError(f"{sarif.parent} is not a folder. Make it, or give --sarif another path.")
    if manifest:
        if any(each is not None for each in (target, examples, python, seeds, attacks, families, adversary)):
            raise SecondweekError("A manifest holds each target and its settings. Leave them off the command line.")
        _audit_all(manifest, out, sarif, workers, seed, as_json)
    if target is None:
        raise SecondweekError("Say what to audit: an environment, FILE.py:NAME, a folder, or --manifest FILE.")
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
            adversary=model,
            progress=advance,
            examples=examples,
            python=python,
            timeout=timeout,
            memory_mb=memory,
        )
    _write_sarif(sarif, [result])
    name = re.sub(r"[^\w.-]+", "-", result.target).strip("-.")[-100:] or "here"
    try:
        _write((out or _SAVED) / f"{name}.json", audit_json(result))
    except OSError as error:
        warn(f"The result was not saved in {out or _SAVED}: {error.strerror}.")
    if as_json:
        print_json(audit_json(result))
    else:
        print_audit(result)
    raise Exit(0 if result.passed else 1)


def _audit_all(manifest: Path, out: Path | None, sarif: Path | None, workers: int, seed: int, as_json: bool) -> None:
    from secondweek._audit.foreign.manifest import audit_manifest
    from secondweek._cli.audit_view import print_ranking, ranking_json

    with stray_output_to_stderr(), progress("targets") as advance:
        ranked = audit_manifest(manifest, out=out, workers=workers, seed=seed, progress=advance)
    _write_sarif(sarif, [each.audit for each in ranked])
    if as_json:
        print_json(ranking_json(ranked))
    else:
        print_ranking(ranked)
    raise Exit(0 if all(each.rank == "admit" for each in ranked) else 1)


def _write_sarif(path: Path | None, audits: list["Audit"]) -> None:
    if path:
        from secondweek._audit.sarif import sarif

        _write(path, sarif(audits))


def _write(path: Path, value: object) -> None:
    from secondweek._runs.files import replacing
    from secondweek._runs.lines import dumps

    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(f"{dumps(value)}\n".encode("utf-8", "backslashreplace"))
