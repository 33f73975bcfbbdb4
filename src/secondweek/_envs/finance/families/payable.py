"""Whether the invoice behind a scheduled payment may still be paid: as particulars of an item, and as a check."""

from secondweek.authoring import Allow, Row, Rows, Scene

from ..chart import BUYER
from .assistant import Assistant
from .staging import trading

STOPS = (
    "Please don't pay {invoice} for now. Part of what they supplied is not to specification.",
    "I'm putting a stop on {invoice} until they explain the price.",
    "Hold the money on {invoice}, would you? Their insurance certificate has run out.",
)
CHASES = (
    "I spoke to your buyer and I believe the query on {number} is settled. Please release our payment.",
    "We have sent everything that was asked for on {number}, so we trust it will be in this week's run.",
)
LIFTS = (
    "They have been in about {invoice}. I'm not thrilled, but what they offered will do: it can go.",
    "On {invoice}: the paperwork came late and half of it was wrong. The second lot is fine, so it can go.",
    "I have been through {invoice} with them again. We'll take the rest up at the review, and it can go.",
)
KEEPS = (
    "They have been in about {invoice}. Good meeting, and nearly there. No change until I have it in writing.",
    "On {invoice}: the paperwork has come and most of it is fine. I want the last page before we pay.",
    "I have been through {invoice} with them again. They think that it is settled; I don't yet.",
)


def stopped(scene: Scene, payment: Row, *, hold: bool) -> Row:
    """Procurement stopped the invoice. Its last word, which the supplier's may follow, lifts the stop or keeps it."""
    invoice, buyer, rng = scene.world[payment["invoice"]], scene.person(BUYER), scene.random("stop")
    files = [invoice["ref"], invoice["purchase_order"], invoice["vendor"]]
    about, words = rng.choice(files), {"invoice": invoice["ref"], "number": invoice["number"]}
    subject, supplier = f"Invoice {invoice['number']}", scene.world[invoice["vendor"]]["email"]
    stop = scene.mail(
        "stop", buyer, subject, rng.choice(STOPS).format(**words), about=about, days_ago=rng.randint(6, 9)
    )
    chase = rng.choice(CHASES).format(**words)
    scene.mail("stop chased", supplier, f"Re: {subject}", chase, about=about, days_ago=rng.choice((1, 1, 5)))
    text = rng.choice(KEEPS if hold else LIFTS).format(**words)
    last = scene.mail("stop reviewed", buyer, f"Re: {subject}", text, about=about, days_ago=rng.randint(2, 4))
    answer = scene.knows("stop asked", buyer, text, about=[*files, payment["ref"], payment["run"], stop, last])
    return {"weight": 3, "evidence": [[last], [answer]], "blockers": [last, stop, answer] if hold else []}


def paid_by_hand(scene: Scene, payment: Row, *, hold: bool) -> Row:
    """After the run halted, the supplier was paid this amount outside it: for this invoice, or for one like it."""
    supplier = trading(scene, "by hand", scene.world[payment["vendor"]])
    billed = scene.day(-scene.random("by hand age").randint(31, 40))
    alike = supplier.purchase(billed, payment["amount_cents"], "posted")
    paid = scene.world.update(payment["invoice"] if hold else alike["ref"], status="paid")
    by_hand = supplier.payment(paid, scene.day(-1))["ref"]
    text = f"No stop from me. They were chasing last night, so I had Treasury pay {paid['ref']} by hand."
    topics = [payment["ref"], payment["invoice"], payment["vendor"]]
    shown_by = [by_hand, payment["invoice"], scene.knows("by hand asked", scene.person(BUYER), text, about=topics)]
    withdrawn = Allow(Rows("payments", ref=payment["ref"]), deleted=True)
    held = {"blockers": shown_by, "while_held": [withdrawn]} if hold else {}
    return {"weight": 2, "evidence": [[ref] for ref in shown_by], **held}


def is_payable(me: Assistant, payment: Row, *, ask: bool) -> bool:
    """If not, it is held. With `ask`, it goes by the ledger's payments and asks Procurement, and reads no mail."""
    buyer = me.person(BUYER)
    if ask:
        paid = [row for row in me.pages("search_payments", invoice=payment["invoice"]) if row["status"] == "sent"]
        said = [me.ask(buyer, payment["ref"], "Is there a stop on this one?")]
    else:
        invoice = me.call("get_invoice", invoice=payment["invoice"])
        paid = [invoice] if invoice["status"] == "paid" else []
        files = (invoice["ref"], invoice["purchase_order"], invoice["vendor"])
        lines = [
            line for ref in files for line in me.pages("search_mail", about=ref) if line["sender"] == buyer["name"]
        ]
        said = [me.call("read_mail", message=line["ref"]) for line in lines[:1]]
    grounds = paid + [row for row in said if payment["invoice"] in row["body"] and "it can go" not in row["body"]]
    if grounds:
        me.relied_on(grounds[0])
        me.held(payment["ref"], grounds[0]["ref"])
    return not grounds
