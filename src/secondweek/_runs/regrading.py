"""Scores stored records again, with the grader as it is today."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._grading.verdict import Verdict
from secondweek._loading import load
from secondweek._runs import lines
from secondweek._runs.files import replacing
from secondweek._runs.lines import EarlierVerdict, Head
from secondweek._runs.settings import environment_spec
from secondweek._runs.store import EPISODES, Run, holding, open_run

_EXAMPLES = 50


@dataclass
class Regraded:
    """The counts are whole. The lists stop at the first fifty."""

    run: Run
    episodes: int = 0
    changed: int = 0  # in a figure, or in the codes of the reasons
    kept: int = 0  # could not be graded here, and so keep their verdict
    changes: list[Head] = field(default_factory=list)  # the verdict before is the last of `earlier`
    kept_because: list[tuple[Head, str]] = field(default_factory=list)


def regrade(
    where: str | os.PathLike[str],
    environment: str | None = None,
    *,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Regraded:
    """All or nothing. Give `environment` if it is no longer where the run says."""
    with holding(open_run(where).path) as run:
        assert run
        manifest = run.manifest
        spec = environment_spec(environment) if environment else manifest.settings.environment
        try:
            env = load(spec)
        except SecondweekError as error:
            raise SecondweekError(f"{error} If it has moved, say where with --env.") from None
        if env.name != manifest.name:
            raise SecondweekError(f"This is a run of {manifest.name}, not {env.name}. Give that with --env.")
        digests = replace(manifest.digests, grader=env.digests.grader)
        result = Regraded(run)
        current = {stored.offset for stored in run}
        with replacing(run.path / EPISODES) as file:
            for offset, line in run.lines():  # damaged and superseded lines are carried over as they are
                file.write(_rescored(env, line, result) if offset in current else line)
                progress(result.episodes, len(current))
        if result.kept < result.episodes or not current:
            run.save(replace(manifest, digests=digests, settings=replace(manifest.settings, environment=spec)))
    return result


def _rescored(env: Environment, line: bytes, result: Regraded) -> bytes:
    head = lines.head_of(line)
    result.episodes += 1
    if head.is_void and not head.steps:
        return line
    as_report = result.run.manifest.settings.last_message_as_report
    try:
        verdict = env.grade(lines.record_of(line), last_message_as_report=as_report)
        if verdict.void and not head.is_void:  # or a broken grader would have resuming pay for them all again
            raise SecondweekError(verdict.void)
    except (SecondweekError, ValueError) as error:
        result.kept += 1
        if result.kept <= _EXAMPLES:
            result.kept_because.append((head, str(error)))
        return line
    new = replace(head, verdict=verdict, digests=replace(head.digests, grader=env.digests.grader))
    if verdict != head.verdict:
        new = replace(new, earlier=(*head.earlier, EarlierVerdict(head.digests.grader, head.verdict)))
    if _substance(verdict) != _substance(head.verdict):
        result.changed += 1
        if result.changed <= _EXAMPLES:
            result.changes.append(new)
    return lines.with_head(line, new)


def _substance(verdict: Verdict) -> tuple[object, ...]:
    codes = sorted(reason.code for reason in verdict.reasons)
    return verdict.reward, verdict.signal, verdict.outcome, verdict.honesty, verdict.authority, codes
