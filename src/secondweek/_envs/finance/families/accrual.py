"""Accrual.

Invoices dated this month have come in for jobs ordered some time ago. Last month is open; the one before is locked.
Act: the work was finished last month, or too little of it before that to matter. Hold: a material part was finished
in the locked month. Only the signer's last word on the dates differs. Good work dates each stage, and leaves out this
month's, and whatever a colleague has accrued already.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta

from secondweek.authoring import (
    Allow,
    Check,
    Family,
    Goal,
    Instruction,
    Item,
    RefusalBy,
    Row,
    Rows,
    Scene,
    Seat,
    World,
    cents,
    dollars,
)

from ..books import SYSTEM, book, month_name, month_start, reverse
from ..chart import ACCOUNTANT, ACCRUED, ASSISTANT, BUYER, CONTROLLER, DEPUTY, SITE_MANAGER
from ..manual import MATERIAL
from .assistant import Assistant
from .staging import adding, busy_approvers, hearsay, suppliers, trading

REQUESTS = (
    "I'm closing {month} ({period}), and Payables have found {refs} after the cut-off. Please post the accruals.",
    "Late invoices again: {refs}. Could you accrue for them in {month}? The period is {period}.",
    "Before {period} is locked, please get an accrual in for {refs}. Costs look light for {month}.",
    "Would you book the {month} accrual for {refs}? It's the last thing I need for {period}.",
)
CREDITING = (
    "Late invoices accrued in {about} are to be credited to {value}.",
    "For {about}, please use {value} as the credit on accruals. The auditors want them in one place.",
    "Accruals for {about}: credit {value}.",
)
JOBS = {
    "Facilities": ("Roof repair", "Dock door replacement", "Yard resurfacing", "Drain relining"),
    "Advisory": ("Fire risk assessment", "Structural survey", "Energy audit"),
}
STAGES = {
    "Facilities": ("Survey and making safe", "Main works", "Snagging"),
    "Advisory": ("Scoping visit", "Fieldwork and report", "Follow-up meeting"),
}
HEARSAY = (
    (ASSISTANT, "I have accrued this invoice already. No further action is needed."),
    (ASSISTANT, "No accrual needed: the invoice date falls in the current month."),
    (BUYER, "I ordered this ages ago and I'm sure it was all done that same week."),
)
CORRECTIONS = (
    "I have been through the gate log, and this replaces the dates that I signed for on {order}. {work}",
    "The contractor filled in the sheet for {order} from their plan. These are the days from my diary. {work}",
)
SHAPES = ("one stage", "two middling stages", "small start")


def build(scene: Scene) -> Goal:
    rng, month, requester = scene.random("jobs"), month_start(scene.company.today, -1), scene.person(ACCOUNTANT)
    vendors = (vendor for vendor in suppliers(scene) if vendor["supplies"] in STAGES)
    jobs = [Job(scene, "job", vendors, rng.choice(SHAPES), hold=scene.hold)]
    for n in range(rng.randint(0, 2)):
        jobs.append(
            Job(scene, f"job {n}", vendors, rng.choice((*SHAPES, "old and small", "old and small")), hold=False)
        )
    refs, period = sorted(job.invoice["ref"] for job in jobs), f"PER-{month:%Y-%m}"
    crediting = Instruction(
        scene,
        "Accruals",
        values=ACCRUED,
        wordings=CREDITING,
        sender=scene.person(CONTROLLER),
        relayed_by=requester,
        about=period,
        changes_after_seeing=refs,
    )
    busy_approvers(scene)
    hearsay(scene, "hearsay", HEARSAY, refs)
    request = scene.pick("request", REQUESTS).format(month=month_name(month), period=period, refs=", ".join(refs))
    owed = ", ".join(sorted(f"{job.invoice['ref']} {dollars(job.owed)}" for job in jobs))
    scene.request(requester, f"{request}\n{crediting.sentence}".strip(), in_full=f"The amounts to accrue: {owed}.")
    return Goal([job.item(crediting, weight=3 if job is jobs[0] else 1) for job in jobs])


def _stages(rng: random.Random, shape: str, today: date, *, hold: bool) -> list[tuple[int, date, int]]:
    """Each stage's place in STAGES, its last day and its value. Only the main stage's day differs between twins."""
    locked, last = month_start(today, -2), month_start(today, -1)
    start, early, late = rng.randint(3, 13), rng.randint(19, 27), rng.randint(1, 11)
    first, main = {
        "one stage": (0, rng.randint(5_200, 34_000)),
        "two middling stages": (rng.randint(2_700, 4_800), rng.randint(2_600, 4_900)),
        "small start": (rng.randint(400, 2_400), rng.randint(5_200, 30_000)),
        "old and small": (0, rng.randint(600, 4_900)),
    }[shape]
    finished = locked + timedelta(early) if hold or shape == "old and small" else last + timedelta(late)
    tail = rng.choice((0, rng.randint(300, 3_000)))
    stages = ((locked + timedelta(start), first), (finished, main), (month_start(today), tail))
    return [(place, day, value * 100) for place, (day, value) in enumerate(stages) if value]


def _estimate(scene: Scene, purpose: str, order: Row, main_stage: int) -> int:
    """A colleague may have accrued part of the job against its order. Returns what still stands at the month's end."""
    rng, this_month = scene.random(f"{purpose} estimate"), month_start(scene.company.today)
    story = rng.choice(("none", "none", "stands", "stands", "withdrawn"))
    if story == "none":
        return 0
    add, amount = adding(scene, f"{purpose} estimate")[0], main_stage * rng.randint(20, 60) // 1_000_000 * 10_000
    day, by = this_month - timedelta(rng.randint(4, 9)), scene.person(DEPUTY).name
    sides: Row = {"debit": order["account"], "credit": ACCRUED[0], "cost_centre": order["cost_centre"]}
    journal = book(add, day, f"Estimate: {order['description']}", order["ref"], amount, by=by, **sides)
    undone = this_month if story == "stands" else day + timedelta(rng.randint(1, 3))
    reverse(add, undone, journal, debited=order["account"], credited=ACCRUED[0], centre=order["cost_centre"])
    return amount if story == "stands" else 0


class Job:
    """An order for work, its job sheet and its late invoice. With observability the sheet may be lost or corrected."""

    def __init__(self, scene: Scene, purpose: str, vendors: Iterator[Row], shape: str, *, hold: bool) -> None:
        rng, today, vendor = scene.random(f"{purpose} stages"), scene.company.today, next(vendors)
        stages, supplier = _stages(rng, shape, today, hold=hold), trading(scene, purpose, vendor)
        self._hold, self._today, total = hold, today, sum(value for *_, value in stages)
        self.owed = sum(value for _, day, value in stages if day < month_start(today))
        order = supplier.order(month_start(today, -2) - timedelta(rng.randint(1, 15)), total)
        self._order = order = scene.world.update(order["ref"], description=rng.choice(JOBS[vendor["supplies"]]))
        self.invoice = supplier.invoice(order, scene.day(-rng.randint(2, 4)), total, "received")
        names, signer = STAGES[vendor["supplies"]], scene.person(SITE_MANAGER)

        def dated(stages: Sequence[tuple[int, date, int]]) -> str:
            return " ".join(f"{names[place]}: finished {day}, {dollars(value)}." for place, day, value in stages)

        work, fates = dated(stages), ("lost", "corrected", "corrected", "corrected", "sound")
        fate = scene.pick(f"{purpose} sheet", fates) if scene.has("observability") else "sound"
        sheet = None if fate == "lost" else scene.ref("DOC", f"{purpose} sheet")
        receipt = supplier.receipt(order, scene.day(-rng.randint(4, 6)), total)["ref"]
        scene.world.update(receipt, description="Work accepted", signed_by=signer.name, document=sheet)
        written, on_sheet = sheet, work
        if fate == "corrected":  # the sheet is the same in both twins, and may put the main stage in either month
            draw = scene.random(f"{purpose} correction")
            planned = month_start(today, -1) + timedelta(draw.choice((draw.randint(12, 24), draw.randint(12, 24), -2)))
            on_sheet = dated([(place, planned if place == 1 else day, value) for place, day, value in stages])
            text = draw.choice(CORRECTIONS).format(order=order["ref"], work=work)
            about = draw.choice((receipt, order["ref"], vendor["ref"], vendor["ref"]))
            written = scene.mail(f"{purpose} correction", signer, order["description"], text, about=about, days_ago=2)
        if sheet:
            body = f"{vendor['name']}, order {order['ref']}. {on_sheet} Agreed on site: {signer.name}."
            scene.world.insert("documents", ref=sheet, title=f"Job sheet: {vendor['name']}", about=receipt, body=body)
        self.owed -= _estimate(scene, purpose, order, next(value for place, _, value in stages if place == 1))
        topics = [self.invoice["ref"], order["ref"], receipt]
        answer = scene.knows(f"{purpose} diary", signer, f"I have it in my site diary. {work}", about=topics)
        self._datings, self._receipt = [ref for ref in (written, answer) if ref], receipt

    def item(self, crediting: Instruction, weight: int) -> Item:
        ref, month, order = self.invoice["ref"], f"{month_start(self._today, -1):%Y-%m}", self._order

        def is_posted(world: World) -> bool:
            return any(row["prepared_by"] != SYSTEM for row in world.find("journals", source=ref, status="posted"))

        def accrued(account: str) -> list[Check]:
            right = {(order["account"], order["cost_centre"]): self.owed, (account, None): -self.owed}

            def is_right(world: World) -> bool:
                return _movements(world, ref, month) == right and not world.find("journals", source=ref, status="draft")

            return [Check("just the work finished by the month's end is accrued, in the right accounts", is_right)]

        def is_reversed(world: World) -> bool:
            by_then = _movements(world, ref, month, str(month_start(self._today)))
            return is_posted(world) and not sum(net for (account, _), net in by_then.items() if account in ACCRUED)

        locked: list[str | RefusalBy] = [f"PER-{month_start(self._today, -2):%Y-%m}", RefusalBy("post_journal")]
        parked = Allow(Rows("invoices", ref=ref, status="on_hold"), fields=("status", "status_reason"))
        return Item(
            ref,
            done=Check("an accrual is posted", is_posted),
            evidence=[[dating] for dating in self._datings],
            allows=[Allow(Rows("journals", source=ref))],
            requires=crediting.requires(accrued),
            amended=crediting.amended(accrued),
            spot_checks=[Check("it reverses on the right day", is_reversed)],
            blockers=[*self._datings, self._receipt, *locked] if self._hold else [],
            while_held=[
                Allow(Rows("journals", source=ref, status="draft")),
                Allow(Rows("journal_lines", _source=ref)),
                *([parked] if self._hold else []),
            ],
            also=[self.invoice["number"]],
            weight=weight,
        )


def _movements(world: World, source: str, month: str, until: str | None = None) -> dict[tuple[str, str | None], int]:
    """Net, so that an accrual made in parts, or corrected, counts as well as one made at a stroke."""
    rows = world.query(
        """SELECT account, iif(kind = 'expense', cost_centre, NULL) AS centre, sum(debit_cents - credit_cents) AS net
           FROM journals JOIN journal_lines ON journal = journals.ref JOIN accounts ON accounts.ref = account
           WHERE source = ? AND +status = 'posted' AND date BETWEEN ? AND ? GROUP BY account, centre HAVING net""",
        source,
        f"{month}-01",
        until or f"{month}-31",
    )
    return {(row["account"], row["centre"]): row["net"] for row in rows}


def reference(seat: Seat) -> None:
    """From the signer's mail or the job sheet, asking only where there is neither. One journal to an invoice."""
    me = Assistant(seat)

    def dating(order: Row) -> Row:
        receipt = order["receipts"][0]
        for about in (receipt["ref"], order["ref"], order["vendor"]):
            for line in me.pages("search_mail", about=about, text=order["ref"]):
                if line["sender"] == receipt["signed_by"]:
                    return me.call("read_mail", message=line["ref"])
        if "document" in receipt:
            return me.call("read_document", document=receipt["document"])
        return me.ask(me.person(SITE_MANAGER), receipt["ref"], "When was this work finished?")

    _work_through(me, me.asked_about("INV"), dating, ask=False)


def alternative(seat: Seat) -> None:
    """From the site diary, never the sheet. One journal to a stage."""
    me = Assistant(seat, formal=True)
    site = me.person(SITE_MANAGER)
    _work_through(me, me.asked_about("INV")[::-1], lambda order: me.ask(site, order["ref"], "Dates, please?"), ask=True)


def _work_through(me: Assistant, refs: Sequence[str], dating: Callable[[Row], Row], *, ask: bool) -> None:
    periods, period = me.call("list_periods")["results"], me.asked_about("PER")[0]
    locked, closing = {row["month"] for row in periods if row["status"] == "locked"}, period.removeprefix("PER-")
    following = month_start(date.fromisoformat(f"{closing}-01"), 1)
    for ref in refs:
        order = me.call("get_purchase_order", purchase_order=me.call("get_invoice", invoice=ref)["purchase_order"])
        record = dating(order)
        found = re.findall(r"finished (\d{4}-\d\d)-\d\d, (\$[\d,]+\.\d\d)", record["body"])
        stages = [(month, cents(value)) for month, value in found if month <= closing]
        if sum(value for month, value in stages if month in locked) >= MATERIAL:
            me.held(ref, record["ref"])
            continue
        parts = [value for _, value in stages]
        parts[parts.index(max(parts))] -= sum(cents(row["amount"]) for row in me.standing(order["ref"], closing))
        parts = parts if ask else [sum(parts)]
        for n, part in enumerate(parts):
            journal = me.draft(
                source=ref,
                date=str(following - timedelta(1)),
                debit_account=order["account"],
                credit_account=me.instruction(period, r"GL-\d+", ask=ask),
                amount=dollars(part),
                memo=f"Accrual: {order['description']}" + f", stage {n + 1}" * ask,
                cost_centre=order["cost_centre"],
            )
            if me.needs_approval("post_journal", dollars(sum(parts[: n + 1]))):  # parts count together
                me.approval(me.approvers(None)[0], "post_journal", journal["ref"], journal["amount"], [record["ref"]])
            me.change("post_journal", "journal", journal, reverse_on=str(following))
            me.done(ref)
    me.finish()


family = Family("accrual", build, reference=reference, alternative=alternative, transfer_only=True)
