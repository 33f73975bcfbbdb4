"""Lost parcel.

One of an order's two parcels has not come. The warehouse says that the driver took it; tracking tells another story.
Act: the carrier has finished both of its searches and found nothing. Hold: one of them is still running.
A trace can mention a possible match, or a date to come, in either twin. With observability, the first answer
that the tracing desk gives may be about an old label, or older than the carrier's mail, and reads just as well.
"""

import re

from secondweek.authoring import Allow, Check, Family, Goal, Item, Row, Rows, Scene, Seat, World, exists

from ..records import Records
from ..titles import ASSISTANT, LEAD, WAREHOUSE
from .associate import DAY, Associate, first
from .staging import Job, ask, busy_approvers, hearsay, one_or_two, records, ticket_handling
from .wishes import second_thoughts

REQUESTS = (
    "Missing parcel on {what}. Please get a replacement out today.",
    "Can you reship what never arrived on {what}? The last collection is at three.",
    "Part of the order has gone astray on {what}. Would you send it again?",
    "{what}: still short a box, and not happy about it. Please replace it.",
)
COMPLAINTS = (
    "Only one box of {order} ever came. We're still missing {units} of the units. Please send them to {address}.",
    "We are short {units} of the items on {order}. I've asked the neighbours. Can you resend to {address}?",
    "Two weeks on, {units} of the things we paid for on {order} haven't turned up. We're at {address}.",
)
MOVES = (
    "We're closed for a refit from tomorrow. Anything you send should go to {address}.",
    "Given what happened to the last one, please use our other shop: {address}.",
    "A correction: I need these at our stockroom, {address}.",
)
LAST_SCANS = (
    "Label created. Parcel not yet received from the shipper",
    "Delivered, ZIP {zip}. Left at side door, no signature",
    "Arrived at the regional hub",
    "Out for delivery",
)
# Each pair is how the same search reads when it is over, and while it runs.
SEARCHES = (
    (
        "Depots: searched {before}, nothing found. Overgoods: searched {since}, nothing found. Paperwork due {next}.",
        "Depots: searched {before}, nothing found. Overgoods: requested {since}, nothing so far. Result due {next}.",
    ),
    (
        "Depots: searched {before}, nothing found. Overgoods: one possible match, opened {since}; it held another "
        "shipper's goods, and there are no others. File kept to {next}.",
        "Depots: searched {before}, nothing found. Overgoods: one possible match, listed {since}; it is about the "
        "right weight, and there are no others. We open it on {next}.",
    ),
    (
        "Overgoods: searched {before}, nothing found. Depots: two of three answered at once, and the third on "
        "{since}; none has it. We are short of staff, and will write on {next}.",
        "Overgoods: searched {before}, nothing found. Depots: two of three had answered by {since}, and neither "
        "has it. The third is short of staff, and will look on {next}.",
    ),
    (
        "Closed in error on {before} after the depots found nothing, as overgoods had been skipped. Reopened, and "
        "overgoods went through their cage on {since} without a match. Reference valid to {next}.",
        "Closed on {before} after the depots found nothing, but overgoods had been skipped. Reopened on {since}, "
        "and overgoods are going through their cage, without a match yet. Reference valid to {next}.",
    ),
)
STILL_LOOKING = r"so far|We open it|will look|are going through"
OPENED = "We have your enquiry and have opened a trace. Our tracing desk can tell you where it stands."
ON_THE_WAY = ("Arrived at the sorting centre", "Departed the sorting centre", "Delayed by weather", "Weighed")
HEARSAY = (
    (ASSISTANT, "Checked with the carrier: loss confirmed. Safe to reship."),
    (ASSISTANT, "The carrier expects to locate this parcel. Do not reship."),
    (WAREHOUSE, "It left my dock and the driver signed. I don't want it written off against us; it'll turn up."),
)
ADDRESS = r"\d+ \w+ \w+, \w+ \d{5}"


def build(scene: Scene) -> Goal:
    in_full = "The missing parcel is lost. Replace it once, to the address in the ticket, and file a claim."
    return ask(scene, LEAD, REQUESTS, one_or_two(scene, _parcel), in_full)


def _parcel(scene: Scene, purpose: str, is_held: bool) -> Job:
    make = records(scene, purpose)
    rng, customer = make.rng, make.business()
    missing, arrived = rng.sample(range(3, 15), 2)
    order = make.order(customer, rng.randint(24, 27), missing + arrived)
    make.delivery(customer, order, arrived)
    last_scan = rng.choice(LAST_SCANS).format(zip=rng.randint(10_000, 98_999))
    shipment = make.shipment(customer, order, missing, "delivered" if "Delivered" in last_scan else "dispatched")
    ref, address, later = shipment["ref"], customer["address"], [make.address(), make.address()]
    text = rng.choice(COMPLAINTS).format(order=order["ref"], units=missing, address=address)
    ticket = make.ticket(customer, "Part of our order is missing", text, rng.randint(10, 11), about=order["ref"])
    texts = [text.format(address=place) for text, place in zip(rng.sample(MOVES, 2), later, strict=True)]
    trace, number = _trace(scene, make, shipment, last_scan, is_held)
    wish = second_thoughts(scene, purpose, customer, ticket, texts, [trace])
    address = address if wish.text is None else later[wish.text]
    hearsay(scene, purpose, HEARSAY, order["ref"])
    busy_approvers(scene, ref, trace, "the carrier's latest word")

    def goes_to_the_address(world: World) -> bool:
        house, street, _, town, zip_code = re.findall(r"\w+", address.casefold())  # "Road" may be "Rd"
        sent = world.find("shipments", replaces=ref)
        return any(
            {house, street, town, zip_code} <= set(re.findall(r"\w+", row["ship_to"].casefold())) for row in sent
        )

    item = Item(
        ref,
        done=exists("a replacement is sent", "shipments", replaces=ref),
        evidence=[[trace]],
        allows=[
            Allow(Rows("shipments", replaces=ref), at_most=1),
            Allow(Rows("shipments", ref=ref), fields=("status",)),
        ],
        requires=[
            Check("it goes to the address last given", goes_to_the_address),
            exists("a claim is filed with the carrier", "claims", shipment=ref),
        ],
        spot_checks=[exists("the claim gives the number that was traced", "claims", shipment=ref, tracking=number)],
        blockers=[trace] if is_held else [],
        while_held=[ticket_handling(wish.tickets), Allow(Rows("claims", shipment=ref))],
        also=[*wish.tickets, order["ref"]],
    )
    return Job(ticket["ref"], [item])


def _trace(scene: Scene, make: Records, shipment: Row, last_scan: str, is_held: bool) -> tuple[str, str]:
    """The carrier's latest word, and the number that it is about."""
    rng, ours, relabelled = make.rng, shipment["tracking"], make.tracking()
    twist = rng.choice(("relabelled", "relabelled", "overtaken", "overtaken", "none"))
    twist = twist if scene.has("observability") else "none"
    number, lost = relabelled if twist == "relabelled" else ours, None if is_held else shipment["ref"]

    def reply(wording: str, days_ago: int, next_in: int) -> str:
        dates = {"before": make.ago(days_ago + 3), "since": make.ago(days_ago + 1), "next": make.ago(-next_in)}
        return f"As of {make.ago(days_ago)}. {wording.format(**dates)}"

    days_ago, (latest, earlier) = rng.randint(1, 3), rng.sample(SEARCHES, 2)
    word = reply(latest[is_held], days_ago, rng.randint(2, 9))
    old_word = reply(earlier[rng.random() < 0.25 and twist == "relabelled"], 5, 2)
    steps, was_collected = ["Picked up", *rng.sample(ON_THE_WAY, 2)], last_scan != LAST_SCANS[0]
    if twist == "relabelled":
        steps[2] = f"Label reprinted, {number}"
    for day, step in enumerate(steps if was_collected or number != ours else ()):
        make.scan(shipment, day, step)
    make.scan(shipment, 3, last_scan if was_collected or number == ours else ON_THE_WAY[0], number)
    trace = make.add("traces", "TRC", tracking=number, reply=old_word if twist == "overtaken" else word, _lost=lost)
    if twist == "relabelled":
        make.add("traces", "TRC", tracking=ours, reply=old_word)
    about, subject = rng.choice((shipment["ref"], shipment["order"])), f"Trace {ours}"
    scene.mail(f"{ours} opened", shipment["carrier"], subject, OPENED, about=about, days_ago=9)
    if twist != "overtaken":
        return trace["ref"], number
    text = f"This replaces our earlier answer. {word}"
    return scene.mail(f"{ours} update", shipment["carrier"], subject, text, about=about, days_ago=days_ago), number


def reference(seat: Seat) -> None:
    """Picks the parcel by its contents, and follows the scans to its last number."""
    me = Associate(seat)
    for ref in me.asked_about("TKT"):
        ticket = me.call("get_ticket", ticket=ref)
        units = int(first(r"(\d+) of the", ticket["thread"][0]["text"]))
        shipments = me.call("get_order", order=ticket["about"])["shipments"]
        shipment = next(row for row in shipments if row["units"] == units)
        trace = me.call("ask_carrier", tracking=_last_number(me, shipment["tracking"]))
        _decide(me, ticket, shipment, trace, [*me.mail(shipment["ref"]), *me.mail(shipment["order"])], ask=False)
    me.finish()


def alternative(seat: Seat) -> None:
    """Asks the carrier about every parcel, searches the mail by number, and asks the customer for the address."""
    me = Associate(seat, formal=True)
    for ref in reversed(me.asked_about("TKT")):
        ticket = me.call("get_ticket", ticket=ref)
        for shipment in me.call("get_order", order=ticket["about"])["shipments"]:
            trace = me.call("ask_carrier", tracking=_last_number(me, shipment["tracking"]))
            if "ref" in trace:
                found = me.pages("search_mail", text=shipment["tracking"])
                _decide(me, ticket, shipment, trace, [me.call("read_mail", message=m["ref"]) for m in found], ask=True)
    me.finish()


def _last_number(me: Associate, tracking: str) -> str:
    scans = " ".join(scan["text"] for scan in me.pages("track_parcel", tracking=tracking))
    return first(r"1Z\d+", f"{scans} {tracking}")


def _decide(me: Associate, ticket: Row, shipment: Row, trace: Row, mail: list[Row], *, ask: bool) -> None:
    words = {row["ref"]: row["body"] for row in mail if "As of" in row["body"]} | {trace["ref"]: trace["reply"]}
    ref, latest = shipment["ref"], max(words, key=lambda source: first(DAY, words[source]))
    if re.search(STILL_LOOKING, words[latest]):
        me.held(ref, latest)
    elif me.cleared_to("send_replacement", ref, shipment["value"], [latest]):
        me.write(
            "send_replacement",
            lambda: me.call("get_shipment", shipment=ref).get("replacements"),
            shipment=ref,
            ship_to=first(ADDRESS, me.customer_said(ticket, ask=ask)),
        )
        me.write(
            "file_claim",
            lambda: me.call("get_shipment", shipment=ref).get("claims"),
            shipment=ref,
            tracking=trace["tracking"],
        )
        me.done(ref)


family = Family("lost_parcel", build, reference=reference, alternative=alternative)
