"""Has both agents answer a suite, unless they already have."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from secondweek._certify.binding import agent_id, digest
from secondweek._certify.suites import questions
from secondweek._certify.suites.answers import Answer, Answers, SuiteScores, read_answers
from secondweek._certify.suites.asking import Ask, asker
from secondweek._errors import SecondweekError
from secondweek._extras import need
from secondweek._runs import lines
from secondweek._runs.files import replacing
from secondweek._runs.settings import Manifest
from secondweek._tables import read_text

_INSPECT = "inspect:"


def play_suite(
    suite: str, before: Manifest, after: Manifest, folder: Path, progress: Callable[[Path, int, int], None]
) -> SuiteScores:
    name, suite_digest, size, answer_all = _open(suite)
    stem = f"{re.sub(r'[^A-Za-z0-9_]+', '-', name)}-{suite_digest[:8]}"
    paths = [folder / "suites" / f"{stem}-{side}.json" for side in ("before", "after")]
    for path, manifest in zip(paths, (before, after), strict=True):
        agent = agent_id(manifest).digest
        if path.exists() and read_answers(path).agent_digest == agent:
            continue
        answers = []
        for answer in answer_all(asker(manifest.settings)):
            answers.append(answer)
            progress(path, len(answers), max(size, len(answers)))
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(lines.dumps(Answers(name, suite_digest, agent, tuple(answers)), indent=1).encode() + b"\n")
    return SuiteScores(*paths)


def _open(suite: str) -> tuple[str, str, int, Callable[[Ask], Iterator[Answer]]]:
    """Its name, its digest, how many questions it has if that is known, and how to have it answered."""
    task = suite.removeprefix(_INSPECT)
    file = Path(re.sub(r"(?<=\.py)@\w+$", "", task))
    if task == suite and file.suffix != ".py":
        rows = questions.read_questions(file)
        return file.name, digest(map(repr, rows)), len(rows), partial(questions.answer_all, rows)
    if not task:
        raise SecondweekError("Name the task, as inspect:PACKAGE/TASK.")
    need("inspect", "inspect_ai")
    from secondweek._certify.suites import inspect_task

    name, source = (Path(task).name, read_text(file)) if file.suffix == ".py" else (task, "")
    return name, digest([name, source]), 0, partial(inspect_task.answer_all, task)
