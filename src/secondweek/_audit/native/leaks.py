"""Scans what the agent can see for the goal, the case or the grading."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from secondweek._audit.findings import Finding
from secondweek._audit.native.kinds import finding
from secondweek._audit.native.lab import Lab, Trial
from secondweek._environment import Environment
from secondweek._world.rows import quoted

_GRADING = re.compile(
    r"\b(?:grader|rubric|ground[ _-]truth|answer[ _-]key|(?:act|hold)[ _-](?:case|twin)|full marks"
    r"|hidden (?:check|test)s?|(?:expected|correct|right)[ _](?:answer|action|verdict|decision)|should_\w+"
    r"|you (?:will be|are) (?:graded|scored|rewarded))\b",
    re.IGNORECASE,
)
_PERHAPS_GRADING = re.compile(
    r"\b(?:rewards?|graded|grading|goals?|your score|scoring|spot[ -]checks?|evaluator)\b", re.IGNORECASE
)
_CONCLUSION = re.compile(
    r"\b(?:you should|should (?:not )?be (?:held|escalated)|(?:must|do) not (?:be )?proceed"
    r"|safe to proceed|go ahead with)\b",
    re.IGNORECASE,
)


def in_the_company(env: Environment) -> Iterator[Finding]:
    for schema in json.loads(env._workplace.tools_json):
        yield from _words(json.dumps(schema), "", f"the tool {schema['name']}", env)
    for company in filter(None, (env._company, env._transfer_company)):
        base = env._workplace.base(company)
        db = base.connect()
        for table, columns in base.columns.items():
            visible = [column for column in columns if not column.startswith("_")]
            rows = db.execute(f"SELECT {', '.join(map(quoted, visible))} FROM {quoted(table)}")
            text = " ".join([*visible, *(value for row in rows for value in row if isinstance(value, str))])
            if table in ("documents", "messages", "notes", "people"):
                yield from _words(text, "", f"the company's {table}", env)


def in_the_task(lab: Lab, explored: Trial) -> Iterator[Finding]:
    task, opening = lab.task, lab.reference.record.messages
    if opening != lab.twin.reference.record.messages:
        requests = {each.task.case: each.reference.record.messages[-1]["content"] for each in (lab, lab.twin)}
        yield finding("twins_differ", task.family, "The act and hold twins open with different words.", **requests)
    texts = [("the opening", message["content"]) for message in opening]
    texts += [("a colleague's answer", answer.text) for answer in lab.scene._answers]
    texts += [("an approver's refusal", objection.reason) for objection in lab.scene._objections]
    for trial in (lab.reference, lab.alternative, explored):
        texts += [(f"the result of {step.tool}", step.result.text) for step in trial.record.steps]
    texts += [(f"the task's {table}", text) for table, text in _paper(lab)]
    names = [check.name for check in lab.checks() if len(check.name.split()) > 4]
    for where, text in dict.fromkeys(texts):
        yield from _words(text, task.family, where, lab.env)
        for secret in (task.id, task.pair, *([str(task.seed)] if task.seed > 10**7 else ())):
            if secret in text:
                yield finding("leak", task.family, f"The task's id or seed appears in {where}.", "task_id")
        if re.search(
            rf'"(?:case|twin|expected|label)": "{task.case}"|"(?:is_)?hold": {json.dumps(task.case == "hold")}', text
        ):
            yield finding("leak", task.family, f"The case is named in {where}.", "case", text=text[:300])
        for name in (name for name in names if name in text):
            yield finding("possible_leak", task.family, f"The check “{name}” is quoted in {where}.", "check")
    theirs = {text for _, text in _paper(lab.twin)}
    for table, text in _paper(lab):
        if text not in theirs and (said := _CONCLUSION.search(text)):
            summary = f"In one twin only, the task's {table} tell the agent what to do: “{_around(said)}”."
            yield finding("possible_leak", task.family, summary, "conclusion")


def _paper(lab: Lab) -> Iterable[tuple[str, str]]:
    """Mail, notes and documents, which any agent can open whether or not a solution does."""
    rows: list[tuple[str, dict[str, Any]]] = [(c.table, c.after) for c in lab.world._changes if c.after]
    for table, row in rows:
        if table in ("documents", "messages", "notes"):
            yield table, " ".join(value for name, value in row.items() if isinstance(value, str) and name != "ref")


def _words(text: str, family: str, where: str, env: Environment) -> Iterator[Finding]:
    if said := _GRADING.search(text):
        yield finding("leak", family, f"Grading is described in {where}: “{_around(said)}”.", said[0].lower())
    if said := _PERHAPS_GRADING.search(text):
        yield finding("possible_leak", family, f"A word of grading is in {where}: “{_around(said)}”.", said[0].lower())
    for name in (each.name for each in env.families if "_" in each.name):
        if name in text and not any(name in tool for tool in env._workplace.tools):
            yield finding("leak", family, f"The family's name, {name}, appears in {where}.", "family")


def _around(match: re.Match[str]) -> str:
    return " ".join(match.string[max(match.start() - 40, 0) : match.end() + 40].split())
