"""Which steps of a lead bear on the items that are handed over."""

from collections.abc import Iterator, Sequence

from secondweek._drills.drill import Source
from secondweek._grading.history import NEVER
from secondweek._grading.outcome import blockers_seen, evidence_read
from secondweek._workplace.episode import Episode
from secondweek._workplace.record import Step


def settled_by(source: Source, lead: Episode, handed: Sequence[str]) -> set[str]:
    """The items, their evidence and their blockers. A blocker that was only listed counts if no other was read."""
    history = source.history(lead)
    refs = set()
    for item in (item for item in source.situation.goal.items if item.ref in handed):
        blockers = blockers_seen(item, history, NEVER)
        read = {ref for ref in blockers if history.read(ref, NEVER)}
        refs |= {item.ref} | evidence_read(item, history, NEVER) | (read or blockers)
    return refs


def settling(source: Source, lead: Episode, handed: Sequence[str]) -> set[int]:
    """The first step to display each record that settles an item, and every step at which a message arrived."""
    steps = lead.record.steps
    found = {step.index for step in steps if step.effects and step.tool != "request_approval"}
    for ref in settled_by(source, lead, handed):
        displays = [step for step in steps if ref in step.shown] or [step for step in steps if ref in step.listed]
        found.update(step.index for step in displays[:1])
    return found


def about(lead: Episode, handed: Sequence[str]) -> set[int]:
    """The steps that wrote about an item, or opened a record that speaks of it."""
    steps = (step for step in lead.record.steps if step.shown or step.changes or step.paperwork or step.subject)
    return {step.index for step in steps if any(ref in f"{step.arguments} {step.result.text}" for ref in handed)}


def supplying(lead: Episode, shown: set[int], later: Sequence[Step]) -> set[int]:
    """The steps that hold a value which the later calls use, and which is otherwise nowhere to be seen."""
    steps = lead.record.steps
    visible = [steps[index].result.text for index in shown]
    found = set()
    for call in later:
        for value in sorted(to_be_found(lead, [call])):
            holders = [step for step in steps if value in step.result.text]
            if holders and not any(value in text for text in visible):
                found.add(holders[-1].index)
                visible.append(holders[-1].result.text)
        visible.append(call.result.text)
    return found


def to_be_found(lead: Episode, later: Sequence[Step]) -> set[str]:
    """The values that the calls use, less their prose, the names of tools and what the opening messages give."""
    tools = lead._workplace.tools
    given = [value for call in later for name, value in call.arguments.items() if name not in tools[call.tool].prose]
    opening = " ".join(message["content"] for message in lead.messages)
    return {value for value in _texts(given) if value not in tools and value not in opening}


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
    elif isinstance(value, str):
        yield value
