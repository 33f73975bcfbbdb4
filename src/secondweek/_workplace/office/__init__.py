"""The tools that every workplace has."""

from collections.abc import Iterable

from secondweek._workplace.office import approvals, closing, reading, talking
from secondweek._workplace.people import Person
from secondweek._workplace.policy import NeedsApproval, Rule
from secondweek._workplace.tools import Tool


def office_tools(people: Iterable[Person], rules: Iterable[Rule]) -> list[Tool]:
    """Tools that could never work in this workplace are left out."""
    tools = [
        reading.search_documents,
        reading.read_document,
        reading.search_mail,
        reading.read_mail,
        reading.list_people,
        talking.send_message,
        talking.add_note,
        talking.say,
    ]
    if any(person.does for person in people):
        tools.append(talking.hand_over)
    if any(isinstance(rule, NeedsApproval) for rule in rules):
        tools += [approvals.request_approval, approvals.list_approvals]
    return [*tools, talking.wait, closing.finish]
