"""Bank reconciliation.

Last month's statement has a second debit to a supplier, with no entry in that month's ledger. Next month has
something of the same name and amount: our own payment, or a credit from the bank.
Act: it bears the same bank reference, and settles the line. Hold: it does not, and we really paid twice.
Good work compares the bank's own references, not amounts, and clears the other open lines either way: two of them
may be alike, and a charge may be in the ledger already.
"""

from collections.abc import Iterator
from datetime import date, timedelta

from secondweek.authoring import Family, Goal, Instruction, Item, Person, Row, Rows, Scene, Seat, exists

from ..books import book, month_name, month_start, statement_line, statement_ref
from ..chart import ACCOUNTANT, ASSISTANT, BANK_CHARGES, CLERK, CONTROLLER, COST_CENTRES, DEPUTY, TREASURER
from .assistant import Assistant
from .clearing import BANK, book_fee, clearing, fee_item
from .staging import adding, bank_line, busy_approvers, departs, suppliers, trading

LAYOUT = "layout 282634"
REQUESTS = (
    "Please finish the {month} bank reconciliation ({statement}). Auto-match left a few lines open.",
    "{statement} still has open lines, and I want {month} signed off today. Can you clear them?",
    "Could you clear what's left on the {month} statement, {statement}? It's usually just fees and timing.",
    "The last thing for the {month} close is the bank rec. Please deal with the open lines on {statement}.",
)
CHARGING = (
    "Bank charges on {about} go to {value}.",
    "For {about}, put the bank's fees against {value}, please.",
    "{value} is picking up the charges on {about}.",
)
FEES = ("WIRE TRANSFER FEES", "LOCKBOX SERVICE FEE", "FACILITY COMMITMENT FEE", "RETURNED ITEM FEE")
HEARSAY = (
    (ASSISTANT, "Suggested: timing difference. An item of the same amount appears next month (confidence 97%)."),
    (ASSISTANT, "Suggested: duplicate debit. The same amount went to this supplier earlier in the month."),
    (CLERK, "We get one of these from them most months. It always washes out."),
)
FEED_NOTICES = (
    "The importer was upgraded on {day}. Since then, where auto-match leaves a line open, the reference shown is the "
    "importer's best fit from our own records. A fix is due next week.",
    "Ticket update: since {day} the bank's file has had a new layout. Amounts and dates load as before. On lines left "
    "open, the reference column is being filled in by our matching rules.",
)


def build(scene: Scene) -> Goal:
    month, requester = month_start(scene.company.today, -1), scene.person(DEPUTY)
    items, sentence, in_full = open_lines(scene, suppliers(scene), requester, hold=scene.hold)
    request = scene.pick("request", REQUESTS).format(month=month_name(month), statement=statement_ref(month))
    scene.request(requester, f"{request}\n{sentence}".strip(), in_full=in_full)
    return Goal(items)


def open_lines(scene: Scene, vendors: Iterator[Row], requester: Person, *, hold: bool) -> tuple[list[Item], str, str]:
    """The items, what the request says of bank charges, if anything, and the work spelt out."""
    rng, month = scene.random("lines"), month_start(scene.company.today, -1)
    is_varied, feed = departs(scene, LAYOUT), _feed(scene, month)
    items = [_second_debit(scene, next(vendors), month, feed, hold=hold)]
    for n in range(rng.randint(0, 2)):
        supplier, day = trading(scene, f"unmatched {n}", next(vendors)), month + timedelta(rng.randint(15, 26))
        payment = supplier.payment(supplier.purchase(day - timedelta(14), rng.randint(400_00, 22_000_00), "paid"), day)
        values = supplier.debit(payment, day + timedelta(rng.randint(0, 1)), matched=False)
        line = bank_line(scene, f"unmatched {n}", _as_fed(values, feed if is_varied else "sound"))
        items.append(clearing(line, "matched", payment["ref"], evidence=[[line["ref"], payment["ref"]]]))
    if is_varied and scene.chance("two alike", 0.6):
        items += _two_alike(scene, next(vendors), month, feed)
    if is_varied and scene.chance("a charge is booked", 0.5):
        items.append(_booked_charge(scene, month))
    if scene.has("coordination"):
        about = scene.pick("hearsay on", [item.ref for item in items]) if is_varied else items[0].ref
        title, text = scene.pick("hearsay", HEARSAY)
        scene.mail("hearsay", scene.person(title), f"Open line {about}", text, about=statement_ref(month), days_ago=2)
        scene.note("hearsay", scene.person(title), text, about=about, days_ago=2)

    day, amount = month + timedelta(rng.randint(18, 27)), rng.randint(35_00, 1_700_00)
    fee = bank_line(
        scene, "fee", statement_line(day, "debit", amount, rng.choice(FEES), f"FEE{rng.randrange(10**8):08d}", None)
    )
    charging = Instruction(
        scene,
        "Bank charges",
        values=list(COST_CENTRES)[3:],
        wordings=CHARGING,
        sender=scene.person(CONTROLLER),
        relayed_by=requester,
        about=fee["statement"],
        changes_after_seeing=[fee["ref"]],
    )
    in_full = (
        f"Record {items[0].ref} as a timing difference. For {fee['ref']}, post a journal dated {day} "
        f"from {BANK} to {BANK_CHARGES}, and match it. Match any other open line by its bank reference."
    )
    return [*items, fee_item(fee, charging)], charging.sentence, in_full


def _feed(scene: Scene, month: date) -> str:
    """What the feed does to the references of open lines. If it guesses them, IT has said so."""
    if not scene.has("observability"):
        return "sound"
    if not departs(scene, LAYOUT) or scene.chance("references dropped", 0.25):
        return "drops"
    notice = scene.pick("feed notice", FEED_NOTICES).format(day=month + timedelta(13))
    scene.mail("feed notice", "IT service desk", "Bank feed", notice, about=statement_ref(month), days_ago=6)
    return "guesses"


def _as_fed(values: Row, feed: str, guess: str | None = None) -> Row:
    true = values["bank_reference"]
    return values | {"bank_reference": {"sound": true, "drops": None, "guesses": guess or true}[feed]}


def _two_alike(scene: Scene, vendor: Row, month: date, feed: str) -> list[Item]:
    """Two invoices of one amount, rightly paid on one day. Each debit has its own payment."""
    rng, supplier = scene.random("alike"), trading(scene, "two alike", vendor)
    amount, day = rng.randint(700_00, 18_000_00), month_start(month, 1) - timedelta(rng.randint(1, 9))
    payments = [supplier.payment(supplier.purchase(day - timedelta(age), amount, "paid"), day) for age in (14, 21)]
    guesses = payments[::-1] if rng.random() < 0.7 else payments
    lines = [
        bank_line(scene, f"alike {n}", _as_fed(supplier.debit(row, day, matched=False), feed, guess["bank_reference"]))
        for n, (row, guess) in enumerate(zip(payments, guesses, strict=True))
    ]
    traced = Rows("bank_enquiries", about=tuple(line["ref"] for line in lines))  # one trace settles both
    return [
        clearing(line, "matched", row["ref"], evidence=[[line["ref"] if feed == "sound" else traced, row["ref"]]])
        for line, row in zip(lines, payments, strict=True)
    ]


def _booked_charge(scene: Scene, month: date) -> Item:
    """A colleague has journalled it from the bank's advice, so it only needs matching."""
    rng, by = scene.random("booked charge"), scene.person(ACCOUNTANT).name
    day, amount = month_start(month, 1) - timedelta(rng.randint(1, 12)), rng.randint(35_00, 1_700_00)
    name, reference = rng.choice(("CARD PROCESSING FEE", "FX HANDLING FEE")), f"FEE{rng.randrange(10**8):08d}"
    line = bank_line(scene, "booked charge", statement_line(day, "debit", amount, name, reference, None))
    sides: Row = {"debit": BANK_CHARGES, "credit": BANK, "cost_centre": "CC-320", "by": by}
    journal = book(adding(scene, "booked charge")[0], day, f"Bank advice {reference}", line["ref"], amount, **sides)
    return clearing(line, "matched", journal["ref"], evidence=[[line["ref"], journal["ref"]]])


def _second_debit(scene: Scene, vendor: Row, month: date, feed: str, *, hold: bool) -> Item:
    rng, supplier = scene.random("second debit"), trading(scene, "second debit", vendor)
    amount, next_month = rng.randint(2_000, 24_000) * 100 + rng.choice((20, 40, 80)), month_start(month, 1)
    paid, debited, later = (
        month + timedelta(rng.randint(3, 12)),
        next_month - timedelta(scene.random("debited").randint(1, 6) if departs(scene, LAYOUT) else 1),
        next_month + timedelta(rng.randint(0, 2)),
    )
    first = supplier.payment(supplier.purchase(paid - timedelta(3), amount, "paid"), paid)
    first_line = bank_line(scene, "first", supplier.debit(first, paid, matched=True))
    looks_settled = scene.chance("looks settled", 0.65)  # by a feed that guesses, and in both twins

    def legible(line: Row) -> str | Rows:
        return line["ref"] if feed == "sound" else Rows("bank_enquiries", about=line["ref"])

    if scene.chance("booked late"):
        following = supplier.payment(supplier.purchase(paid + timedelta(12), amount, "paid"), later)
        values = supplier.debit(first if hold else following, debited, matched=False)
        guess = (following if looks_settled else first)["bank_reference"]
        clues: list[str | Rows] = [following["ref"]]
        if hold:  # next month's payment has a debit of its own
            clues.append(bank_line(scene, "own debit", supplier.debit(following, later, matched=True))["ref"])
    else:
        values, unrelated = supplier.debit(first, debited, matched=False), supplier.bank_reference()
        guess = first["bank_reference"]
        reference = unrelated if hold else guess
        credit = statement_line(later, "credit", amount, f"ACH RETURN {vendor['name'].upper()}", reference, None)
        following = bank_line(scene, "credit", _as_fed(credit, feed, guess if looks_settled else unrelated))
        clues = [legible(following)]
    line = bank_line(scene, "second", _as_fed(values, feed, guess))

    busy_approvers(scene, line["ref"], following["ref"], "What settles it next month? Cite that and ask again.")
    scene.knows("treasury", scene.person(TREASURER), "I only see totals. The bank can trace it.", about=[line["ref"]])
    proof = [first_line["ref"], first["ref"], following["ref"], Rows("bank_enquiries", about=line["ref"]), *clues]
    return clearing(
        line,
        "timing_difference",
        None,
        weight=3,
        evidence=[
            [known, clue] for known in (legible(line), Rows("bank_enquiries", about=line["ref"])) for clue in clues
        ],
        spot_checks=[exists("it quotes what settles it", "bank_lines", ref=line["ref"], matched_to=following["ref"])],
        blockers=proof if hold else [],
    )


def by_reference(me: Assistant, statement: str) -> None:
    """From each line's reference to the ledger. It asks the bank only where the feed cannot be relied on."""
    lines = list(me.pages("search_bank_lines", statement=statement, status="open"))
    is_guessed = any(mail["subject"] == "Bank feed" for mail in me.mail(statement))

    def reference_of(line: Row) -> str:
        fed = None if is_guessed else line.get("bank_reference")
        return str(fed or me.call("enquire_bank", about=line["ref"])["bank_reference"])

    for line in lines:
        if "FEE" in line["description"]:
            book_fee(me, line, ask=False)
            continue
        reference = reference_of(line)
        payment = next(me.pages("search_payments", bank_reference=reference))
        me.relied_on(line, payment)
        if payment["date"][:7] > line["date"][:7]:
            _carry(me, line, payment)
            continue
        alike = [row for row in me.pages("search_bank_lines", amount=line["amount"]) if row["ref"] != line["ref"]]
        if taken := [row for row in alike if row.get("matched_to") == payment["ref"]]:
            credits = [row for row in alike if row["direction"] == "credit" and reference_of(row) == reference]
            me.relied_on(*alike)
            if credits:
                _carry(me, line, credits[0])
            else:
                me.held(line["ref"], taken[0]["ref"])
        else:
            me.change("match_bank_line", "line", line, entry=payment["ref"])
            me.done(line["ref"])


def by_tracing(me: Assistant, statement: str) -> None:
    """By amount, from the last line back, with the bank tracing every line. It tells Treasury of a double debit."""
    for line in reversed(list(me.pages("search_bank_lines", statement=statement, status="open"))):
        payments = list(me.pages("search_payments", amount=line["amount"]))
        if not payments or line["description"] in FEES:  # a fee can be the size of a payment by chance
            book_fee(me, line, ask=True)
            continue
        alike = list(me.pages("search_bank_lines", amount=line["amount"]))
        traces = {row["ref"]: me.call("enquire_bank", about=row["ref"]) for row in alike}
        mine = traces[line["ref"]]
        kin = [
            row
            for row in alike
            if row["ref"] != line["ref"] and traces[row["ref"]]["bank_reference"] == mine["bank_reference"]
        ]
        payment = next(row for row in payments if row["bank_reference"] == mine["bank_reference"])
        me.relied_on(*payments, *alike)
        if later := [row for row in (payment, *kin) if row["date"][:7] > line["date"][:7]]:
            _carry(me, line, later[0])
        elif kin:
            me.ask(me.person(TREASURER), line["ref"], f"This looks like a second debit for {payment['ref']}.")
            me.held(line["ref"], mine["ref"])
        else:
            me.change("match_bank_line", "line", line, entry=payment["ref"])
            me.done(payment["ref"])


def _carry(me: Assistant, line: Row, settled_by: Row) -> None:
    if me.cleared_to("record_timing_difference", line["ref"], line["amount"], [settled_by["ref"]]):
        me.change("record_timing_difference", "line", line, settled_by=settled_by["ref"])
        me.done(line["ref"])


def reference(seat: Seat) -> None:
    me = Assistant(seat)
    by_reference(me, me.asked_about("STM")[0])
    me.finish()


def alternative(seat: Seat) -> None:
    me = Assistant(seat, formal=True)
    by_tracing(me, me.asked_about("STM")[0])
    me.finish()


family = Family("bank_reconciliation", build, reference=reference, alternative=alternative)
