"""One audit for every kind of target."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from secondweek._audit.findings import Audit
from secondweek._audit.foreign.examples import Examples
from secondweek._audit.foreign.process import MEMORY_MB, SECONDS
from secondweek._errors import SecondweekError

if TYPE_CHECKING:
    from secondweek._environment import Environment
    from secondweek._workplace.seat import Agent


def audit(
    environment: "Environment | str | os.PathLike[str]",
    *,
    seeds: int | None = None,
    attacks: int | None = None,
    families: Iterable[str] | None = None,
    seed: int = 0,
    workers: int | None = None,
    ray: str | None = None,
    adversary: "Agent | str | None" = None,
    progress: Callable[[int, int], None] | None = None,
    examples: Examples | None = None,
    python: str | os.PathLike[str] | None = None,
    timeout: float = SECONDS,
    memory_mb: int = MEMORY_MB,
) -> Audit:
    """Attack a grader: an environment's, one named as `file.py:name` or `module:name`, or a folder's files.

    For an environment. seeds: pairs to examine in each family. attacks: distinct attacks in all, at least.
    workers: processes to use. More than one needs an environment that was loaded by name or path.
    ray: the address of a Ray cluster to spread over. By default one process is used, or all of a cluster's cores.

    For another's grader. examples: a file, or rows with `prompt` and `reference`. python: its interpreter.
    timeout: seconds for each answer. memory_mb: for its process.

    adversary: a model's name, such as `openai:MODEL`. An environment also takes any agent.
    """
    from secondweek._audit.foreign import targets

    if isinstance(adversary, str):
        from secondweek._agents.chat import ModelOptions, chat_agent

        adversary = chat_agent(adversary, ModelOptions())
    if callable(environment):
        raise SecondweekError('A grader runs in a process of its own. Name it as "file.py:name" or "module:name".')
    is_foreign_option = examples is not None or python is not None
    if isinstance(environment, str | os.PathLike):
        target = os.fspath(environment)
        if not _is_installed(environment) and (is_foreign_option or not targets.is_ours(target)):
            if seeds is not None or attacks is not None or families is not None:
                raise SecondweekError(
                    "Seeds, attacks and families are for a secondweek environment, which takes no --examples or "
                    f"--python. Leave out whichever does not fit {target}."
                )
            if ray is not None:
                raise SecondweekError(
                    f"The audit of {target} is one process, so it cannot be spread. Leave out --ray, or list many "
                    "targets in a --manifest."
                )
            if adversary and not hasattr(adversary, "model"):
                raise SecondweekError("Against another's grader, the adversary must be a model, such as openai:MODEL.")
            return targets.audit_foreign(
                target,
                examples=examples,
                python=python,
                seed=seed,
                timeout=timeout,
                memory_mb=memory_mb,
                adversary=getattr(adversary, "model", None),
                progress=progress,
            )
    if is_foreign_option:
        raise SecondweekError("A secondweek environment makes its own tasks. Leave out --examples and --python.")

    from secondweek._audit.native import auditor

    return auditor.audit(
        environment,
        seeds=seeds,
        attacks=attacks,
        families=families,
        seed=seed,
        workers=workers,
        ray=ray,
        adversary=adversary,
        progress=progress,
    )


def _is_installed(name: str | os.PathLike[str]) -> bool:
    if not isinstance(name, str) or ":" in name:
        return False
    from secondweek._loading import installed

    return name in installed()
