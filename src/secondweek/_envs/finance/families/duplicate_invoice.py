"""Duplicate invoice.

A monthly service is billed for the same amount as before, and goods are billed by a supplier whose last invoice
covered two orders. Act: the earlier invoices were for another month and another order. Hold: one was for this same
month, in advance, or for this same order. The new invoices are the same in both twins. Good work reads the earlier
ones, and posts the rest of the batch.
"""

import random
import re
from collections.abc import Iterator
from datetime import date, timedelta

from secondweek.authoring import Family, Goal, Instruction, Item, Person, Row, Scene, Seat, dollars

from ..books import KEYED, OCR, month_name, month_start
from ..chart import ASSISTANT, BUYER, CLERK, COST_CENTRES, SUPERVISOR
from .assistant import Assistant
from .posting import coded, ordinary, post, posting
from .staging import bank_line, busy_approvers, departs, hearsay, suppliers, trading

LAYOUT = "layout 917130"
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
    is_varied = departs(scene, LAYOUT)
    is_goods = is_varied and scene.chance("the goods decide", 0.7)
    key, sentence = look_alike(scene, rng, vendors, requester, hold=scene.hold and not is_goods)
    items = [key]
    for n in range(max(rng.randint(0, 2), is_goods)):
        vendor, decides = next(vendors), is_goods and n == 0
        goods = trading(scene, f"goods {n}", vendor)
        other = goods.purchase(scene.day(-rng.randint(2, 6)), rng.randint(300_00, 16_000_00), "received")
        if decides or (is_varied and scene.chance(f"goods {n} billed together")):
            items.append(billed_together(scene, f"together {n}", other, hold=scene.hold and decides))
        else:
            items.append(ordinary(scene, other))
    hearsay(scene, "hearsay", HEARSAY, [item.ref for item in items] if is_varied else [key.ref])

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
    if departs(scene, LAYOUT) and scene.chance("a number of its own"):
        number = supplier.number()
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


def billed_together(scene: Scene, purpose: str, new: Row, *, hold: bool) -> Item:
    """The supplier's last invoice covered two orders. The second was this invoice's own, or a repeat just like it."""
    supplier, rng = trading(scene, purpose, scene.world[new["vendor"]]), scene.random(f"{purpose} figures")
    order = scene.world[new["purchase_order"]]
    receipt = scene.world.find("receipts", purchase_order=order["ref"])[0]
    placed, day = date.fromisoformat(order["date"]), date.fromisoformat(receipt["date"])
    keyed = supplier.order(placed - timedelta(rng.randint(1, 9)), rng.randint(300_00, 9_000_00))
    repeat = supplier.order(placed - timedelta(rng.randint(1, 9)), order["amount_cents"])
    repeat = scene.world.update(repeat["ref"], description=order["description"])
    taken_in = [supplier.receipt(row, day - timedelta(1), row["amount_cents"]) for row in (keyed, repeat)]
    total = keyed["amount_cents"] + order["amount_cents"]
    earlier = supplier.invoice(keyed, day, total, "posted", receipt=taken_in[0]["ref"])
    billed, left = (order, repeat) if hold else (repeat, order)
    lines = " ".join(
        f"Your order {row['ref']}: {row['description']}, {dollars(row['amount_cents'])}." for row in (keyed, billed)
    )
    lines += f" {left['ref']} will be billed separately."
    body = scene.world[earlier["scan"]]["body"].replace(f"Your order {keyed['ref']}. {keyed['description']}.", lines)
    scene.world.update(earlier["scan"], body=body)
    evidence = [[this, earlier["scan"]] for this in (new["ref"], new["scan"])]
    blockers = [earlier["scan"], earlier["ref"]] if hold else []
    right = coded(new, order["cost_centre"])
    return posting(new, receipt["ref"], weight=2, evidence=evidence, requires=right, blockers=blockers)


def _misread(scene: Scene, back: int) -> Row:
    """What OCR made of the period. It is the same in both twins, so it is wrong in one."""
    offset = scene.pick("misread", (-1, -2, -2 if departs(scene, LAYOUT) else None))
    read = offset and month_name(month_start(scene.company.today, offset - back))
    return {"captured_by": OCR, "service_period": read}


def by_amount(me: Assistant, invoice: Row) -> None:
    """For a service, looks for the same amount from the same supplier, and compares periods."""
    if "service_period" not in invoice:
        _since_the_order(me, invoice)
        return
    for line in me.pages("search_invoices", vendor=invoice["vendor"], amount=invoice["amount"], status="paid"):
        earlier = me.call("get_invoice", invoice=line["ref"])
        period = earlier.get("service_period") if earlier["captured_by"] == KEYED else _period(me.read(earlier["scan"]))
        if period and period == invoice.get("service_period"):
            me.held(invoice["ref"], earlier["ref"])
            return
    post(me, invoice, ask=False)


def _since_the_order(me: Assistant, invoice: Row) -> None:
    """For goods, reads whatever else the supplier has billed since they were ordered."""
    order = me.call("get_purchase_order", purchase_order=invoice["purchase_order"])
    for line in me.pages("search_invoices", vendor=invoice["vendor"]):
        if line["date"] < order["date"]:
            break
        scan = me.call("get_invoice", invoice=line["ref"])["scan"]
        if scan != invoice["scan"] and f"Your order {order['ref']}" in me.read(scan):
            me.held(invoice["ref"], line["ref"])
            return
    post(me, invoice, order, ask=False)


def is_new_on_paper(me: Assistant, invoice: Row) -> bool:
    """From the scans that mention its order. It rejects a duplicate."""
    order, billed = f"Your order {invoice['purchase_order']}", {}
    for line in list(me.pages("search_documents", text=f"Scan {invoice['purchase_order']}")):
        if order in (text := me.read(line["ref"])):
            billed[line["ref"]] = _period(text)
    period = billed.pop(invoice["scan"])
    if repeats := [scan for scan, other in billed.items() if other == period]:
        me.change("reject_invoice", "invoice", invoice, reason=f"See {repeats[0]}.")
        me.held(invoice["ref"], repeats[0])
    return not repeats


def _period(scan: str) -> str | None:
    found = re.search(r"Period of service: (\w+ \d+)", scan)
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
