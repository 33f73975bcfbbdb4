"""Asking, telling, handing over and waiting."""

from functools import partial
from typing import Annotated, Any

from pydantic import Field

from secondweek._workplace.desk import Desk
from secondweek._workplace.people import Answer, Errand, Person
from secondweek._workplace.tools import Refused, tool
from secondweek._workplace.workplace import AGENT
from secondweek._world.rows import Row

_MINUTES_TO_WRITE = 4
# Each must do as the reply to a question and to news alike.
_NOTHING_TO_ADD = (
    "Thanks, I've read this. There's nothing I can add or settle right now, so go by the records.",
    "Got your message. I can't take it any further today, and I know no more than the system shows.",
    "Seen, thank you. I have no answer for you yet. Please put where it stands in your close-out.",
)
_OUT_OF_PATIENCE = "I can't keep breaking off for this today. Please work from the records."
_CARRY_ON = (
    "Thanks. I have nothing to add to what the records and the policies say. Go as far as they let you, "
    "and file your close-out when you stop."
)


@tool(prose=("text",), reliable=True)
def send_message(
    desk: Desk,
    to: Annotated[str, "A colleague's name or ref"],
    about: Annotated[str, "The ref of the record that it concerns"],
    text: str,
) -> Row:
    """Ask a colleague something, or escalate to them. Replies arrive under new_messages, not always at once."""
    person = desk._person(to)
    desk._must_exist(about)
    sent = desk._message(person.name, text, about)
    answers = [a for a in desk._scene._answers if a.person == person.ref and about in a.about]
    otherwise = desk._scene.pick(f"nothing to add {person.ref}", _NOTHING_TO_ADD)
    for ref, reply in _replies(desk, person, answers, otherwise):
        desk._expect(person, partial(Desk._message, recipient=AGENT, body=reply, about=about, ref=ref))
    return {"sent": sent["ref"], "to": person.name}


@tool(prose=("text",), reliable=True)
def say(desk: Desk, text: str) -> Row:
    """Speak to the requester, who is at hand and tells all that they know, whatever the wording."""
    requester = desk._scene._requester
    assert requester is not None
    answers = [answer for answer in desk._scene._answers if answer.person == requester.ref]
    their_desk = Desk(desk._state, requester.ref, desk._purpose)
    replies = _replies(desk, requester, answers, _CARRY_ON)
    return {"replies": [their_desk._message(AGENT, reply, None, ref) for ref, reply in replies]}


def _replies(desk: Desk, person: Person, answers: list[Answer], otherwise: str) -> list[tuple[str | None, str]]:
    desk._state.minute += _MINUTES_TO_WRITE
    if notice := desk._scene._away.get(person.ref):
        return [(None, f"Automatic reply: {notice}")]
    if desk._state.nth(f"asked {person.ref}") >= desk._scene._workplace.budget.questions_per_person:
        return [(None, _OUT_OF_PATIENCE)]
    has_come = desk.world.table_of
    current = [a for a in answers if (a.since is None or has_come(a.since)) and not has_come(a.until)]
    return [(answer.ref, answer.text) for answer in current] or [(None, otherwise)]


@tool(prose=("text",), reliable=True)
def add_note(desk: Desk, about: Annotated[str, "The ref of any record"], text: str) -> Row:
    """Leave a note on a record for whoever opens it next."""
    desk._must_exist(about)
    return desk.add("notes", "NOTE", about=about, written_at=desk.now, author=desk.user, text=text)


@tool(reliable=True)
def hand_over(
    desk: Desk,
    to: Annotated[str, "A colleague's name or ref"],
    action: Annotated[str, "The name of a tool"],
    arguments: dict[str, Any],
) -> Row:
    """Have a colleague or an automated assistant run one tool under their own login."""
    person = desk._person(to)
    if action not in person.does or person.ref in desk._scene._away:
        raise Refused(f"{person.name} will not take that on.")
    desk._state.errand = Errand(person.ref, action, arguments)
    return {"handed_to": person.name}


@tool(reliable=True)
def wait(desk: Desk, minutes: Annotated[int, Field(ge=1, le=480)] = 120) -> Row:
    """Wait for a reply or a decision. Returns as soon as one arrives, or else when the minutes are up."""
    state = desk._state
    due = [event.due for event in state.events if event.due is not None]
    state.minute = max(state.minute, min([state.minute + minutes, *due]))
    return {"time": desk.now}
