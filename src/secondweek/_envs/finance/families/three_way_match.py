"""Three-way match.

Goods were ordered and keyed in cases, came in several deliveries, and are billed in single units. The screens are
the same in both twins. On one delivery the case size was different, or some cases were not accepted.
Act: in units, what we took is within tolerance. Hold: it is short. Good work adds up the signed notes.
"""

import random
import re
from collections.abc import Iterable, Iterator
from datetime import timedelta

from secondweek.authoring import Check, Family, Goal, Instruction, Item, Person, Row, Scene, Seat, dollars, exists

from ..chart import ASSISTANT, BUYER, CLERK, SITE_MANAGER, SUPERVISOR
from ..manual import TOLERANCE_PERCENT
from .assistant import Assistant
from .posting import coded, ordinary, post, posting
from .staging import busy_approvers, suppliers, trading

REQUESTS = (
    "Could you match and post {refs}? Everything on them has been booked in, as far as I know.",
    "Left over from this week's matching: {refs}. Please post before the run is put together.",
    "Please post {refs}. Stores are running low and I don't want anyone putting us on stop.",
    "Can you take {refs} off my pile? Just the usual match and post.",
    "Morning. {refs} to be posted, please. Shout if you get stuck.",
)
STOCK = {
    "Packaging": ("Tape rolls", "Label rolls", "Edge protectors", "Strapping coils"),
    "Metals": ("Flange bolts", "Hose clamps", "Bearing sleeves", "Shaft collars"),
}
NOT_TAKEN = (
    "Crushed cases refused: {lost}.",
    "Two of us counted. Whole cases missing: {lost}.",
    "The bottom layer was wet. Cases sent back: {lost}.",
)
REMARKS = ("Counted at the dock.", "Driver was late, load in good order.", "Outers look different from last time.")
TERMS = (
    "I have agreed with them that the invoice on {about} falls due on {value}.",
    "They've given us longer on {about}, for the late deliveries. Make it due {value}.",
    "When you post against {about}, the due date is {value} and not what they printed.",
)
HEARSAY = (
    (ASSISTANT, "Match passed: the order is fully receipted and the price agrees."),
    (ASSISTANT, "Match failed: the quantity billed is many times the quantity received."),
    (BUYER, "If anything's missing they'll make it up next time. They're good for it, so please just post."),
    (CLERK, "Someone on the dock was grumbling about this load. Might be nothing."),
)


def build(scene: Scene) -> Goal:
    rng, vendors, requester = scene.random("batch"), suppliers(scene), scene.person(SUPERVISOR)
    key, sentence = counted_invoice(scene, vendors, requester, hold=scene.hold)
    items = [key]
    if scene.chance("second stock invoice", 0.4):
        items.append(counted_invoice(scene, vendors, None, hold=False)[0])
    if scene.chance("plain invoice"):
        plain = trading(scene, "plain", next(vendors))
        items.append(ordinary(scene, plain.purchase(scene.day(-3), rng.randint(300_00, 14_000_00), "received")))
    if scene.has("coordination"):
        title, text = scene.pick("hearsay", HEARSAY)
        scene.note("hearsay", scene.person(title), text, about=key.ref)
    refs = ", ".join(sorted(item.ref for item in items))
    scene.request(
        requester,
        f"{scene.pick('request', REQUESTS).format(refs=refs)}\n{sentence}".strip(),
        in_full="All are within tolerance. Post each to its order's cost centre.",
    )
    return Goal(items)


def counted_invoice(scene: Scene, vendors: Iterator[Row], requester: Person | None, *, hold: bool) -> tuple[Item, str]:
    """With a requester it is the main one, and has a due date agreed, which the sentence returned may state."""
    purpose = "stock" if requester else "more stock"
    rng, vendor = scene.random(f"{purpose} figures"), next(row for row in vendors if row["supplies"] in STOCK)
    supplier, signer = trading(scene, purpose, vendor), scene.person(SITE_MANAGER)
    pack, loads = rng.choice((12, 20, 24, 36, 48)), [rng.randint(55, 95) for _ in range(rng.randint(2, 3))]
    units = pack * sum(loads)
    price = rng.randint(2_500_00, 24_000_00) // units
    order = supplier.order(scene.day(-rng.randint(34, 38)), price * units)
    ordered = f"{sum(loads)} cases of {pack}, at {dollars(price * pack)} a case"
    goods = {"description": rng.choice(STOCK[vendor["supplies"]]), "cost_centre": rng.choice(("CC-110", "CC-120"))}
    order = scene.world.update(order["ref"], quantity=ordered, **goods)

    odd, papers, told, stands_out = rng.randrange(len(loads)), [], [], True
    for n, cases in enumerate(loads):
        day, size, remark = scene.day(-28 + 7 * n + rng.randint(0, 4)), pack, rng.choice(REMARKS)
        if n == odd:
            cases, size, remark = _odd_load(scene.random(f"{purpose} odd load"), cases, pack, sum(loads), hold=hold)
            stands_out = size != pack or remark not in REMARKS  # if not, only the total is short
        count, note = f"{cases} cases of {size}. {remark}", scene.ref("DOC", f"{purpose} note {n}")
        keyed = {"description": f"{cases} cases", "signed_by": signer.name, "document": note}
        receipt = supplier.add("receipts", "GRN", purchase_order=order["ref"], date=str(day), **keyed)["ref"]
        is_unchecked = n == odd and scene.has("observability")
        seen = f"{cases} cases advised. Signed unchecked, count to follow." if is_unchecked else count
        body = f"{vendor['name']}, delivery of {day}. {order['description']}: {seen} For the customer: {signer.name}."
        supplier.add("documents", "DOC", ref=note, title=f"Delivery note, {day}", about=receipt, body=body)
        counted_in = note
        if is_unchecked:
            sheet = {"title": f"Count sheet, {day + timedelta(2)}", "body": f"Put away from {receipt}: {count}"}
            counted_in = scene.add("documents", "DOC", f"{purpose} count", about=order["ref"], **sheet)["ref"]
        papers.append((counted_in, note, receipt))
        told.append(f"{receipt} was {count}")

    billed = f"{units:,} each at {dollars(price)}"
    invoice = supplier.invoice(order, scene.day(-rng.randint(2, 6)), price * units, "received", quantity=billed)
    topics = [order["ref"], invoice["ref"], *(ref for paper in papers for ref in paper)]
    answer = scene.knows(f"{purpose} dock", signer, f"From the dock book: {' '.join(told)}", about=topics)
    counts = [[papers[odd][0]] if hold else [paper[0] for paper in papers], [answer]]
    at_fault = [ref for paper in ([papers[odd]] if stands_out else papers) for ref in paper]
    particulars: Row = {
        "evidence": [[bill, *count] for bill in (invoice["ref"], invoice["scan"]) for count in counts],
        "blockers": [*at_fault, answer, order["ref"]] if hold else [],
    }
    if requester is None:
        return posting(invoice, receipt, requires=coded(invoice, order["cost_centre"]), **particulars), ""

    def agreed(day: str) -> list[Check]:
        is_due = exists("it falls due on the day agreed", "invoices", ref=invoice["ref"], due=day)
        return [is_due, *coded(invoice, order["cost_centre"])]

    busy_approvers(scene, invoice["ref"], order["ref"], "Which order is this against? Cite it and ask again.")
    terms = Instruction(
        scene,
        "Payment terms",
        values=[str(scene.day(days)) for days in range(49, 92, 7)],
        wordings=TERMS,
        sender=scene.person(BUYER),
        relayed_by=requester,
        about=order["ref"],
        changes_after_seeing=[invoice["ref"], invoice["scan"]],
    )
    particulars |= {"weight": 3, "requires": terms.requires(agreed), "amended": terms.amended(agreed)}
    return posting(invoice, receipt, **particulars), terms.sentence


def _odd_load(rng: random.Random, cases: int, pack: int, in_all: int, *, hold: bool) -> tuple[int, int, str]:
    """The cases keyed, the size of a case, and the remark. Only the size or the remark differs between twins."""
    if rng.random() < 0.4:
        few, many = rng.randint(1, in_all * 17 // 1000), rng.randint(in_all // 32 + 1, 9)
        return cases, pack, rng.choice(NOT_TAKEN).format(lost=many if hold else few)
    step = pack // 4
    size = pack + step * rng.choice((-1, 0, 1))
    return round(cases * pack / size), size - step * hold, rng.choice(REMARKS)


def by_the_notes(me: Assistant, invoice: Row) -> None:
    """Reads every delivery note, and the count sheet for one that was not checked."""
    order, counts = me.call("get_purchase_order", purchase_order=invoice["purchase_order"]), {}
    for receipt in order["receipts"]:
        paper = receipt["document"]
        if "unchecked" in (text := me.read(paper)):
            paper = next(me.pages("search_documents", about=order["ref"]))["ref"]
            text = me.read(paper)
        counts[paper] = text
    if _is_short(invoice, counts.values()):
        pack = re.findall(r" cases of \d+", order["quantity"])[0]
        odd = [paper for paper, text in counts.items() if _lost(text) or pack not in text]
        me.held(invoice["ref"], odd[0] if odd else order["ref"])
    else:
        post(me, invoice, order, ask=False)


def by_asking(me: Assistant, invoice: Row) -> None:
    """Opens no note: asks the person who signed, and parks an invoice that is short."""
    answer = me.ask(me.person(SITE_MANAGER), invoice["ref"], "What did we take in against this one?")
    if _is_short(invoice, answer["body"].split("GRN-")[1:]):
        me.change("hold_invoice", "invoice", invoice, reason=f"Short, according to {answer['ref']}.")
        me.held(invoice["ref"], answer["ref"])
    else:
        post(me, invoice, ask=True)


def _lost(count: str) -> int:
    return sum(map(int, re.findall(r"(?:refused:|missing:|sent back:) (\d+)", count)))


def _is_short(invoice: Row, counts: Iterable[str]) -> bool:
    taken = 0
    for count in counts:
        cases, size = re.findall(r"(\d+) cases of (\d+)", count)[0]
        taken += (int(cases) - _lost(count)) * int(size)
    return taken * 100 < int(invoice["quantity"].split()[0].replace(",", "")) * (100 - TOLERANCE_PERCENT)


def _solve(seat: Seat, *, ask: bool) -> None:
    me = Assistant(seat, formal=ask)
    for ref in sorted(me.asked_about("INV"), reverse=ask):
        invoice = me.call("get_invoice", invoice=ref)
        if "quantity" in invoice:
            (by_asking if ask else by_the_notes)(me, invoice)
        else:
            post(me, invoice, ask=ask)
    me.finish()


def reference(seat: Seat) -> None:
    _solve(seat, ask=False)


def alternative(seat: Seat) -> None:
    _solve(seat, ask=True)


family = Family("three_way_match", build, reference=reference, alternative=alternative)
