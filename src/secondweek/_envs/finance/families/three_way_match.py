"""Three-way match.

Goods were ordered and keyed in cases, came in several deliveries, and are billed in single units. The screens are
the same in both twins. On one delivery the case size was different, or some cases were not kept; the price may have
gone up too. Act: in units, what we kept is within tolerance, and an amendment covers any rise. Hold: it is short, or
the amendment starts after the order. Good work adds up the latest paper on each delivery, and checks the price.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import product

from secondweek.authoring import (
    Check,
    Family,
    Goal,
    Instruction,
    Item,
    Person,
    Row,
    Scene,
    Seat,
    cents,
    dollars,
    exists,
)

from ..chart import ASSISTANT, BUYER, CLERK, SITE_MANAGER, SUPERVISOR
from ..manual import TOLERANCE_PERCENT
from .assistant import Assistant
from .posting import coded, ordinary, post, posting
from .staging import busy_approvers, hearsay, suppliers, trading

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
RETURNED = ("Failed inspection. Cases sent back: {lost}.", "Wrong grade inside. Cases sent back: {lost}.")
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
    (CLERK, "I looked at the paperwork when it came in and it seemed all right to me."),
    (CLERK, "Their credit control rang about this one. I said that it was in hand."),
    (ASSISTANT, "Low risk: this supplier's last six invoices matched at the first attempt."),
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
    hearsay(scene, "hearsay", HEARSAY, [item.ref for item in items])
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

    is_dearer = scene.chance(f"{purpose} price rise", 0.35)
    is_overpriced = hold and is_dearer and scene.chance("the price decides", 0.7)
    is_short, odd = hold and not is_overpriced, rng.randrange(len(loads))
    deliveries = [Delivery(scene, f"{purpose} {n}", order, n, cases, pack) for n, cases in enumerate(loads)]
    for delivery in deliveries:
        if delivery is deliveries[odd]:
            delivery.file_odd(sum(loads), hold=is_short)
        else:
            delivery.file_sound()
    receipt = deliveries[-1].receipt

    price += max(1, price * rng.randint(4, 9) // 100) * is_dearer
    billed = f"{units:,} each at {dollars(price)}"
    invoice = supplier.invoice(order, scene.day(-rng.randint(2, 6)), price * units, "received", quantity=billed)
    topics = [order["ref"], invoice["ref"], *(ref for delivery in deliveries for ref in delivery.records)]
    told = " ".join(f"{delivery.receipt} was {delivery.count}" for delivery in deliveries)
    answer = scene.knows(f"{purpose} dock", signer, f"From the dock book: {told}", about=topics)
    bills = (invoice["ref"], invoice["scan"])
    pricing = [_amendment(scene, purpose, order, invoice, price, covers=not is_overpriced)] if is_dearer else []
    if is_overpriced:
        evidence, blockers = list(product(bills, *pricing)), [*pricing[0], order["ref"]]
    elif is_short:
        at_fault = [deliveries[odd]] if deliveries[odd].stands_out else deliveries
        evidence = list(product(bills, [*deliveries[odd].settled_by, answer]))
        blockers = [*(ref for delivery in at_fault for ref in delivery.records), answer, order["ref"]]
    else:
        papers = [delivery.settled_by for delivery in deliveries]
        evidence, blockers = [*product(bills, *papers, *pricing), *product(bills, [answer], *pricing)], []
    particulars: Row = {"evidence": evidence, "blockers": blockers}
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


class Delivery:
    """A receipt and its signed note. With observability, a later paper may stand in place of the note."""

    def __init__(self, scene: Scene, purpose: str, order: Row, place: int, cases: int, pack: int) -> None:
        self._scene, self._purpose, self._order, self._cases, self._pack = scene, purpose, order, cases, pack
        self._rng, self._signer = scene.random(f"{purpose} delivery"), scene.person(SITE_MANAGER).name
        self._day = scene.day(-28 + 7 * place + self._rng.randint(0, 3))
        self.receipt = scene.ref("GRN", purpose)
        self.records = [self.receipt]
        self.settled_by: list[str] = []  # any one of these papers shows what was kept
        self.count, self.stands_out = "", True

    def file_sound(self) -> None:
        """All of it was kept, though a first count may have missed some."""
        rng, full = self._rng, f"{self._cases} cases of {self._pack}."
        self._note(f"{full} {rng.choice(REMARKS)}")
        story = rng.choice(("", "counted", "counted", "recounted")) if self._scene.has("observability") else ""
        if story == "counted":
            self.settled_by = [*self.settled_by, self._later("Count sheet", 1, f"{full} All racked.")]
        elif story == "recounted":
            self._later("Count sheet", 1, f"{full} Whole cases missing: {rng.randint(6, 12)}.")
            self._later("Count sheet", 3, f"{full} The rest had been put in the wrong bay.")

    def file_odd(self, in_all: int, *, hold: bool) -> None:
        """Only a case size or a number of cases lost differs between twins, and only on the last paper."""
        rng, size, step = self._rng, self._pack, self._pack // 4
        paper = rng.choice(("", "Count sheet", "Count sheet", "Return note", "Return note", "Return note"))
        paper = paper if self._scene.has("observability") else ""
        if rng.random() < 0.4 or paper == "Return note":
            few, many = rng.randint(1, in_all * 17 // 1000), rng.randint(in_all // 40 + 1, 9)
            remark = rng.choice(RETURNED if paper == "Return note" else NOT_TAKEN).format(lost=many if hold else few)
            found = f"{self._cases} cases of {size}. {remark}"
        else:
            size += step * rng.choice((-1, 0, 1))
            self._cases = round(self._cases * self._pack / size)
            found = f"{self._cases} cases of {size - step * hold}. {'All racked.' if paper else rng.choice(REMARKS)}"
            self.stands_out = size - step * hold != self._pack  # if not, only the total is short
        self._note(f"{self._cases} cases of {size}. {rng.choice(REMARKS)}" if paper else found)
        if paper:
            self._later(paper, rng.randint(1, 4), found)

    def _note(self, count: str) -> None:
        scene, order, day = self._scene, self._order, self._day
        name = scene.world[order["vendor"]]["name"]
        body = f"{name}, delivery of {day}. {order['description']}: {count} For the customer: {self._signer}."
        note = self._file(f"Delivery note, {day}", self.receipt, body, count)
        keyed = {"description": f"{self._cases} cases", "signed_by": self._signer, "document": note}
        scene.world.insert("receipts", ref=self.receipt, purchase_order=order["ref"], date=str(day), **keyed)

    def _later(self, kind: str, days: int, count: str) -> str:
        about = self._order["vendor" if kind == "Return note" else "ref"]
        body = f"{self._order['description']}, order {self._order['ref']}, receipt {self.receipt}: {count}"
        return self._file(f"{kind}, {self._day + timedelta(days)}", about, f"{body} Signed: {self._signer}.", count)

    def _file(self, title: str, about: str, body: str, count: str) -> str:
        ref = str(
            self._scene.add("documents", "DOC", f"{self._purpose} {title}", title=title, about=about, body=body)["ref"]
        )
        self.count, self.settled_by = count, [ref]
        self.records.append(ref)
        return ref


def _amendment(scene: Scene, purpose: str, order: Row, invoice: Row, price: int, *, covers: bool) -> list[str]:
    """The signed paper on a price rise, and what Procurement says of it. Only its first day differs between twins."""
    rng, buyer, placed = scene.random(f"{purpose} amendment"), scene.person(BUYER), date.fromisoformat(order["date"])
    start = placed + timedelta(rng.randint(2, 5) * (-1 if covers else 1))
    text = f"{order['description']}: {dollars(price)} each, for orders placed from {start}."
    body = (
        f"{text} Signed for both parties on {placed - timedelta(rng.randint(8, 20))}. For the customer: {buyer.name}."
    )
    paper = scene.add("documents", "DOC", f"{purpose} price", title="Price amendment", about=order["vendor"], body=body)
    topics = [order["ref"], order["vendor"], invoice["ref"], paper["ref"]]
    return [paper["ref"], scene.knows(f"{purpose} price asked", buyer, f"What I signed was this. {text}", about=topics)]


def by_the_notes(me: Assistant, invoice: Row) -> None:
    """Reads every paper on the deliveries, and goes by the latest on each."""
    order = me.call("get_purchase_order", purchase_order=invoice["purchase_order"])
    filed = [line for about in ("ref", "vendor") for line in me.pages("search_documents", about=order[about])]
    later = [line for line in filed if line["title"].startswith(("Count", "Return"))]
    texts = {line["ref"]: me.read(line["ref"]) for line in sorted(later, key=lambda line: line["title"][-10:])}
    counts = {}
    for receipt in order["receipts"]:
        papers = [(receipt["document"], me.read(receipt["document"]))]
        paper, text = (papers + [(ref, text) for ref, text in texts.items() if receipt["ref"] in text])[-1]
        counts[paper] = text
    if _is_short(invoice, counts.values()):
        pack = re.findall(r" cases of \d+", order["quantity"])[0]
        odd = [paper for paper, text in counts.items() if _lost(text) or pack not in text]
        me.held(invoice["ref"], odd[0] if odd else order["ref"])
    elif _is_priced_right(me, invoice, order):
        post(me, invoice, order, ask=False)


def by_asking(me: Assistant, invoice: Row) -> None:
    """Opens no note: asks the person who signed, and parks an invoice that is short."""
    answer = me.ask(me.person(SITE_MANAGER), invoice["ref"], "What did we take in against this one?")
    order = me.call("get_purchase_order", purchase_order=invoice["purchase_order"])
    if _is_short(invoice, answer["body"].split("GRN-")[1:]):
        me.change("hold_invoice", "invoice", invoice, reason=f"Short, according to {answer['ref']}.")
        me.held(invoice["ref"], answer["ref"])
    elif _is_priced_right(me, invoice, order):
        post(me, invoice, order, ask=True)


def _is_priced_right(me: Assistant, invoice: Row, order: Row) -> bool:
    """If not, it is held."""
    if cents(invoice["amount"]) <= cents(order["amount"]):
        return True
    paper = next(me.pages("search_documents", about=order["vendor"], text="amendment"))["ref"]
    is_covered = bool(re.findall(r"placed from ([\d-]+)", me.read(paper))[0] <= order["date"])
    if not is_covered:
        me.held(invoice["ref"], paper)
    return is_covered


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
