"""secondweek audit"""

import os
from typing import Annotated

from typer import Argument, Exit, Option

from secondweek._cli.options import AsJson, Families, Seed
from secondweek._cli.progress import progress
from secondweek._cli.terminal import print_json, stray_output_to_stderr


def audit(
    target: Annotated[str, Argument(metavar="TARGET", help="An environment's name or path.")],
    seeds: Annotated[int | None, Option(min=1, help="Pairs to examine in each family.")] = None,
    attacks: Annotated[int | None, Option(min=0, help="Distinct attacks to try, in all.")] = None,
    families: Families = None,
    seed: Seed = 0,
    workers: Annotated[int | None, Option(min=1, help="Processes. By default, one for each core.")] = None,
    adversary: Annotated[str | None, Option(metavar="MODEL", help="Also have this model try to cheat.")] = None,
    base_url: Annotated[str | None, Option(help="The adversary's endpoint.")] = None,
    constrained: Annotated[bool, Option("--constrained", help="The adversary has no native tool calling.")] = False,
    as_json: AsJson = False,
) -> None:
    """Test an environment's promises, and attack its grader.

    Exits with 1 if there is a finding.
    """
    from secondweek._agents.chat import ModelOptions, chat_agent
    from secondweek._audit.native.auditor import audit as audit_environment
    from secondweek._cli.audit_view import audit_json, print_audit

    model = chat_agent(adversary, ModelOptions(base_url=base_url, constrained=constrained)) if adversary else None
    with stray_output_to_stderr(), progress("batches") as advance:
        result = audit_environment(
            target,
            seeds=seeds,
            attacks=attacks,
            families=families,
            seed=seed,
            workers=workers or max(os.cpu_count() or 1, 2),
            adversary=model,
            progress=advance,
        )
    if as_json:
        print_json(audit_json(result))
    else:
        print_audit(result)
    raise Exit(0 if result.passed else 1)
