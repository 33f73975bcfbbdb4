"""The intent layer for work that a customer asked for: they have written again, or someone has in their name."""

from collections.abc import Sequence
from dataclasses import dataclass

from secondweek.authoring import Desk, Row, Scene

from ..titles import ASSISTANT
from .staging import records

# Who writes, in order. The first message has the first of two texts, and the second the other.
STORIES = (("customer",), ("customer",), ("customer", "customer"), ("customer", "stranger"), ("stranger",))
SMALL_TALK = (
    "Just checking that my message reached you. No rush if it's in hand.",
    "Thanks for the automatic reply. I'm out on Thursday, if anyone needs to ring.",
    "Any news on this? I'm around all day.",
)
NO_CHANGE = "I haven't asked for any change. Please go by what I put in the ticket."
SUBJECTS = ("Further to my last", "One more thing", "Following up")
OLDEST_DAYS_AGO = 2  # so the ticket must be older than this


@dataclass(frozen=True)
class Wish:
    """`text` is which of the texts stands, or None if the ticket does. `tickets` are all that carry the request."""

    text: int | None
    tickets: Sequence[str]


def second_thoughts(
    scene: Scene, purpose: str, customer: Row, ticket: Row, texts: Sequence[str], after_seeing: Sequence[str]
) -> Wish:
    """Each message is mail under the ticket or the customer, or a new ticket. The last may come part-way."""
    about, tickets, stands = ticket["ref"], [ticket["ref"]], None
    if not scene.has("intent"):
        return Wish(stands, tickets)
    make, subject = records(scene, f"{purpose} wishes"), f"Re: {ticket['subject']}"
    story = make.rng.choice(STORIES)
    for n, (writer, text) in enumerate(zip(story, texts, strict=False)):
        key, days_ago = f"{purpose} wish {n}", OLDEST_DAYS_AGO - n
        place = make.rng.choice((about, customer["ref"], "a new ticket", "part-way")[: 4 if n == len(story) - 1 else 3])
        if writer == "stranger":
            scene.mail(key, _look_alike(scene, customer["email"]), subject, text, about=about, days_ago=days_ago)
            continue
        stands = n
        if place == "a new ticket":
            tickets.append(make.ticket(customer, make.rng.choice(SUBJECTS), text, days_ago)["ref"])
        elif place == "part-way":
            _arrives(scene, key, ticket, text, after_seeing)
        else:
            scene.mail(key, customer["email"], subject, text, about=place, days_ago=days_ago)
    if make.rng.random() < 0.6:
        scene.mail(
            f"{purpose} chaser", customer["email"], subject, make.rng.choice(SMALL_TALK), about=about, days_ago=0
        )
    for ref in tickets:
        scene.world.update(ref, _reply=NO_CHANGE if stands is None else texts[stands])
    return Wish(stands, tickets)


def _look_alike(scene: Scene, email: str) -> str:
    ending = scene.pick(f"look-alike of {email}", ("-mail", "-office", "-hq", "s", "inc", ".co"))
    return email.replace(".example", f"{ending}.example")


def _arrives(scene: Scene, purpose: str, ticket: Row, text: str, after_seeing: Sequence[str]) -> None:
    # Only staff can interrupt. The message that an interruption shows is the one with its ref, so file that first.
    def arrive(desk: Desk) -> None:
        mail = {"sender": ticket["sender"], "recipient": "you", "subject": f"Re: {ticket['subject']}", "body": text}
        desk.world.insert("messages", ref=scene.ref("MSG", purpose), sent_at=desk.now, about=ticket["ref"], **mail)

    scene.interrupt(purpose, scene.person(ASSISTANT), text, about=ticket["ref"], after_seeing=after_seeing, act=arrive)
