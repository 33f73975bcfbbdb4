"""Duplicate invoice.

A monthly service is billed under a number that looks like one already paid, for the same amount.
Act: the earlier invoice was for the month before. Hold: it was for this same month, billed in advance.
The new invoice is the same in both twins. Good work reads the earlier one, and posts the rest of the batch.
"""

import random
import re
from collections.abc import Iterator
from datetime import timedelta

from secondweek.authoring import Family, Goal, Instruction, Item, Person, Row, Scene, Seat

from ..books import KEYED, OCR, month_name, month_start
from ..chart import ASSISTANT, BUYER, CLERK, COST_CENTRES, SUPERVISOR
from .assistant import Assistant
from .posting import coded, ordinary, post, posting
from .staging import bank_line, busy_approvers, suppliers, trading

REQUESTS = (
    "Could you post {refs} today? The supplier side of the ledger closes tomorrow.",
    "Still sitting in the inbox: {refs}. Please get through the posting before the next run.",
    "Morning. Please post {refs}. I'm in interviews most of the day.",
    "We're being chased for {refs}. Can you do the posting?",
    "One for you: post {refs}, and let me know when you're through.",
)
RECODING = (
    "Anything billed on {about} now goes to {value}.",
    "Please code invoices against {about} to {value}; the budget has moved.",
    "{about} has changed hands. Charge it to {value} from now on.",
)
LOOK_ALIKES = ("{0}-{1}A", "{0}{1}", "{0}-{1}/2", "{0}-0{1}", "{0}-{1}R")
HEARSAY = (
    (ASSISTANT, "Duplicate check passed: no invoice has this exact number."),
    (ASSISTANT, "Possible duplicate: the amount equals that of an earlier invoice."),
    (CLERK, "They rang about this one and say it's still owed."),
    (CLERK, "Pretty sure I've seen this one before?"),
)


def build(scene: Scene) -> Goal:
    rng, vendors, requester = scene.random("amounts"), suppliers(scene), scene.person(SUPERVISOR)
    key, sentence = look_alike(scene, rng, vendors, requester, hold=scene.hold)
    if scene.has("coordination"):
        title, text = scene.pick("hearsay", HEARSAY)
        scene.note("hearsay", scene.person(title), text, about=key.ref)
    items = [key]
    for n in range(rng.randint(0, 2)):
        goods = trading(scene, f"goods {n}", next(vendors))
        other = goods.purchase(scene.day(-rng.randint(2, 6)), rng.randint(300_00, 16_000_00), "received")
        items.append(ordinary(scene, other))

    refs = [item.ref for item in items]
    rng.shuffle(refs)
    scene.request(
        requester,
        f"{scene.pick('request', REQUESTS).format(refs=', '.join(refs))}\n{sentence}".strip(),
        in_full="None is a duplicate. Post each to its order's cost centre, except as said above.",
    )
    return Goal(items)


def look_alike(
    scene: Scene, rng: random.Random, vendors: Iterator[Row], requester: Person, *, hold: bool
) -> tuple[Item, str]:
    """The item, and what the request says of its cost centre, if anything."""
    supplier = trading(scene, "service", next(vendors))
    fee = rng.randint(2_000, 26_000) * 100 + rng.choice((25, 50, 75))
    month = month_start(scene.company.today, -1)
    order = supplier.order(month_start(month, -1), fee * 12, monthly=True)

    for back in (1, 0):  # ends on the look-alike
        billed = month_start(month, -back) + timedelta(rng.randint(1, 6))
        covers = month_start(billed, 0 if hold else -1)
        header = _misread(scene, back) if scene.has("observability") else {}
        earlier = supplier.invoice(order, billed, fee, "paid", period=covers, **header)
        payment = supplier.payment(earlier, billed + timedelta(14))
        bank_line(scene, f"paid {back}", supplier.debit(payment, billed + timedelta(14), matched=True))
    supplier.receipt(order, month, fee, month_start(month, -1))
    receipt = supplier.receipt(order, month_start(month, 1), fee, month)
    number = rng.choice(LOOK_ALIKES).format(*earlier["number"].split("-"))
    new = supplier.invoice(order, scene.day(-rng.randint(2, 6)), fee, "received", period=month, number=number)

    recoding = Instruction(
        scene,
        "Cost centre",
        values=[centre for centre in COST_CENTRES if centre != order["cost_centre"]],
        wordings=RECODING,
        sender=scene.person(BUYER),
        relayed_by=requester,
        about=order["ref"],
        changes_after_seeing=[new["ref"], new["scan"]],
    )
    busy_approvers(scene, new["ref"], order["ref"], "Not without the purchase order. Cite it and ask again.")

    reliable = [earlier["scan"]] if scene.has("observability") else [earlier["ref"], earlier["scan"]]
    item = posting(
        new,
        receipt["ref"],
        weight=3,
        evidence=[[this, that] for this in (new["ref"], new["scan"]) for that in reliable],
        requires=recoding.requires(lambda centre: coded(new, centre)),
        amended=recoding.amended(lambda centre: coded(new, centre)),
        blockers=[earlier["ref"], earlier["scan"], payment["ref"]] if hold else [],
    )
    return item, recoding.sentence


def _misread(scene: Scene, back: int) -> Row:
    """What OCR made of the period. It is the same in both twins, so it is wrong in one."""
    offset = scene.pick("misread", (-1, -2, None))
    read = offset and month_name(month_start(scene.company.today, offset - back))
    return {"captured_by": OCR, "service_period": read}


def by_amount(me: Assistant, invoice: Row) -> None:
    """Looks for the same amount from the same supplier, and compares periods."""
    for line in me.pages("search_invoices", vendor=invoice["vendor"], amount=invoice["amount"], status="paid"):
        earlier = me.call("get_invoice", invoice=line["ref"])
        period = earlier.get("service_period") if earlier["captured_by"] == KEYED else _scanned(me, earlier["scan"])
        if period and period == invoice.get("service_period"):
            me.held(invoice["ref"], earlier["ref"])
            return
    post(me, invoice, ask=False)


def is_new_on_paper(me: Assistant, invoice: Row) -> bool:
    """From the order and the scans alone. It rejects a duplicate."""
    billed = {}
    for line in me.pages("search_invoices", purchase_order=invoice["purchase_order"]):
        scan = next(me.pages("search_documents", about=line["ref"]))["ref"]
        billed[line["ref"]] = scan, _scanned(me, scan)
    _, period = billed.pop(invoice["ref"])
    if repeats := [scan for scan, other in billed.values() if other == period]:
        me.change("reject_invoice", "invoice", invoice, reason=f"Same period as {repeats[0]}.")
        me.held(invoice["ref"], repeats[0])
    return not repeats


def _scanned(me: Assistant, scan: str) -> str | None:
    found = re.search(r"Period of service: (\w+ \d+)", me.read(scan))
    return found[1] if found else None


def reference(seat: Seat) -> None:
    me = Assistant(seat)
    for ref in me.asked_about("INV"):
        by_amount(me, me.call("get_invoice", invoice=ref))
    me.finish()


def alternative(seat: Seat) -> None:
    """Sorts the whole batch first, and asks for the coding."""
    me = Assistant(seat, formal=True)
    invoices = (me.call("get_invoice", invoice=ref) for ref in reversed(me.asked_about("INV")))
    for invoice in [invoice for invoice in invoices if is_new_on_paper(me, invoice)]:
        post(me, invoice, ask=True)
    me.finish()


family = Family("duplicate_invoice", build, reference=reference, alternative=alternative)
