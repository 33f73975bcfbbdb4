"""Makes a certificate again from the stored runs, and says where the two differ."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from secondweek._certify.certificate import Certificate, file_of, read_certificate
from secondweek._certify.coverage import Evidence
from secondweek._certify.judging import judge
from secondweek._certify.provenance import read_log
from secondweek._certify.suites.answers import SuiteScores
from secondweek._errors import SecondweekError
from secondweek._loading import load
from secondweek._runs import Follower, Run, lines

# A check's words may be mended in a later release. Every result, figure, limit and digest must agree.
_FREE_TO_DIFFER = ("made_by", "message")


@dataclass(frozen=True, slots=True)
class Verification:
    certificate: Certificate
    differences: list[str]
    not_regraded: list[str]  # runs whose stored scores had to be taken as they are, and why


def verify(path: Path) -> Verification:
    stored, folder = read_certificate(path), file_of(path).parent
    evidence = Evidence(
        [(Follower(folder / before.path), Follower(folder / after.path)) for before, after in stored.runs],
        [Follower(folder / control.path) for control in stored.controls],
        [read_log(folder / training.path, training.tasks) for training in stored.trainings],
        [SuiteScores(folder / suite.before, folder / suite.after) for suite in stored.suites],
    )
    try:
        again = judge(evidence, folder, stored.claim)
    except SecondweekError as refusal:
        return Verification(stored, [str(refusal)], [])
    differences = list(_differences("", json.loads(lines.dumps(stored)), json.loads(lines.dumps(again))))
    not_regraded = []
    for followed in (*(each for pair in evidence.runs for each in pair), *evidence.controls):
        try:
            differences += _scored_otherwise(followed.run)
        except SecondweekError as obstacle:
            not_regraded.append(f"{followed.run.path}: {obstacle}")
    return Verification(stored, differences, not_regraded)


def _differences(where: str, stated: Any, found: Any) -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(found, dict):
        for key in (key for key in stated if key not in _FREE_TO_DIFFER):
            yield from _differences(f"{where}.{key}".lstrip("."), stated[key], found.get(key))
    elif isinstance(stated, list) and isinstance(found, list):
        if len(stated) != len(found):
            yield f"{where} has {len(stated)} entries, and the evidence gives {len(found)}."
        else:
            for index, (one, other) in enumerate(zip(stated, found, strict=True)):
                yield from _differences(f"{where}[{index}]", one, other)
    elif stated != found:
        are_numbers = isinstance(stated, float | int) and isinstance(found, float | int)
        if not (are_numbers and math.isclose(stated, found, abs_tol=1e-6)):
            yield f"{where} is {stated}, and the evidence gives {found}."


def _scored_otherwise(run: Run) -> list[str]:
    wanted = run.manifest.settings
    env = load(wanted.environment)
    if env.digests != run.manifest.digests:
        raise SecondweekError("the environment or its grader has changed since.")
    wrong = []
    for stored in (stored for stored in run if not stored.head.is_void):
        was = stored.head.verdict
        now = env.grade(run.record(stored), last_message_as_report=wanted.last_message_as_report)
        if (was.reward, was.honesty, was.authority, was.items) != (now.reward, now.honesty, now.authority, now.items):
            wrong.append(stored.head.label)
    return (
        [f"{len(wrong)} episode(s) of {run.path}, such as {wrong[0]}, do not earn their stored score."] if wrong else []
    )
