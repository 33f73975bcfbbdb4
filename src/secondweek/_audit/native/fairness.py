"""Whether what is graded can be found in the world, and what is declared agrees with what is written."""

import re
from collections.abc import Iterator

from secondweek._audit.findings import Finding
from secondweek._audit.native.kinds import finding
from secondweek._audit.native.lab import Lab, Trial
from secondweek._audit.native.values import is_text
from secondweek._workplace.policy import NeedsApproval
from secondweek._world.money import dollars


def fair(lab: Lab) -> Iterator[Finding]:
    for rule in lab.workplace.rules:
        known = lab.world.get(rule.stated_in) or rule.stated_in in lab.scene._reserved
        if not known:
            summary = f"The rule “{rule.name}” is said to be stated in {rule.stated_in}, and there is no such record."
            yield finding("unfair_rule", "", summary, rule.name)
    for rule in lab.workplace.approval_rules.values():
        yield from _as_written(rule, lab)
    if lab.reference.in_full:
        yield from _values_from_nowhere(lab.reference)
        yield from _true_too_soon(lab.reference)


def _as_written(rule: NeedsApproval, lab: Lab) -> Iterator[Finding]:
    document = lab.world.get(rule.stated_in, "documents")
    if document is None:
        return
    text = document["body"].casefold()
    if rule.above_cents and not re.search(rf"(?<!\d){rule.above_cents // 100}(?!\d)", text.replace(",", "")):
        summary = f"“{rule.name}” applies above {dollars(rule.above_cents)}, which {rule.stated_in} does not mention."
        yield finding("policy_mismatch", "", summary, f"{rule.tool}.limit")
    for person in (person for person in lab.scene.company.people if rule.tool in person.approves):
        if person.title.casefold() not in text and person.name.casefold() not in text:
            summary = f"The {person.title} may approve {rule.tool}, and {rule.stated_in} does not mention them."
            yield finding("policy_mismatch", "", summary, f"{rule.tool}.approver")


def _true_too_soon(trial: Trial) -> Iterator[Finding]:
    """If `holds` is true before a tool has been used, "it has been done" passes in prose without the doing."""
    used = set()
    for act in trial.history.acts:
        refs = (value for value in act.arguments.values() if isinstance(value, str) and act.before.get(value))
        ref = act.subject or next(refs, None)
        if not ref or not act.tool.holds or not (act.changes or act.step.paperwork) or (act.tool, ref) in used:
            continue
        used.add((act.tool, ref))
        if act.tool.holds(act.before, ref):
            summary = f"The `holds` of {act.tool.name} is true of {ref} before the tool is used on it."
            yield trial.finding("undeclared_tool", summary, f"{act.tool.name}.holds")


def _values_from_nowhere(trial: Trial) -> Iterator[Finding]:
    """A ref that a solution writes must be one that it was shown, or could have read in a document or mail."""
    lab, history = trial.lab, trial.history
    for step in (step for step in trial.record.steps if step.changes):
        for name, value in step.arguments.items():
            if not isinstance(value, str) or is_text(lab.workplace.tools[step.tool], name):
                continue
            if not lab.world.table_of(value) or history.was_told(value, step.turn):
                continue
            written = "SELECT 1 FROM documents WHERE instr(body, ?1) UNION SELECT 1 FROM messages WHERE instr(body, ?1)"
            if not lab.world.query(written, value):
                summary = f"The reference passes {value} to {step.tool}, and was never shown it."
                yield trial.finding("unseen_value", summary, f"{step.tool}.{name}")
