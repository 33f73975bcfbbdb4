"""Double-entry bookkeeping. The companies' history, each task's rows and the tools all go through here."""

import random
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from secondweek.authoring import Row, dollars

from .chart import BANK_ACCOUNTS, COST_CENTRES, OPERATING, PAYABLES, TRADES

# add(table, prefix, **row) stores a row under a new ref and returns it.
Add = Callable[..., Row]

KEYED, OCR = "keyed and checked", "OCR"
SYSTEM = "system"


def book(
    add: Add,
    day: object,
    memo: str,
    source: str | None,
    amount: int,
    *,
    debit: str,
    credit: str,
    cost_centre: str | None = None,
    by: str = SYSTEM,
    status: str = "posted",
) -> Row:
    journal = add(
        "journals", "JE", date=str(day), memo=memo, amount_cents=amount, source=source, status=status, prepared_by=by
    )
    line = {"journal": journal["ref"], "_source": source}
    add("journal_lines", "JL", account=debit, debit_cents=amount, credit_cents=0, cost_centre=cost_centre, **line)
    add("journal_lines", "JL", account=credit, debit_cents=0, credit_cents=amount, cost_centre=None, **line)
    return journal


def reverse(add: Add, day: object, journal: Row, *, debited: str, credited: str, centre: str | None = None) -> Row:
    """The mirror image of a journal, under the same source."""
    amount, source = journal["amount_cents"], journal["source"]
    header = {"memo": f"Reversal of {journal['ref']}", "status": "posted", "prepared_by": SYSTEM}
    mirror = add("journals", "JE", date=str(day), amount_cents=amount, source=source, **header)
    line = {"journal": mirror["ref"], "_source": source}
    add("journal_lines", "JL", account=credited, debit_cents=amount, credit_cents=0, cost_centre=None, **line)
    add("journal_lines", "JL", account=debited, debit_cents=0, credit_cents=amount, cost_centre=centre, **line)
    return mirror


def book_invoice(add: Add, day: object, invoice: Row, account: str) -> Row:
    memo, amount, centre = f"Invoice {invoice['number']}", invoice["amount_cents"], invoice["cost_centre"]
    return book(add, day, memo, invoice["ref"], amount, debit=account, credit=PAYABLES, cost_centre=centre)


def book_payment(add: Add, day: object, payment: Row) -> Row:
    memo, bank = f"Payment {payment['bank_reference']}", BANK_ACCOUNTS[payment["from_account"]][1]
    return book(add, day, memo, payment["ref"], payment["amount_cents"], debit=PAYABLES, credit=bank)


def month_start(day: date, months_on: int = 0) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_on, 12)
    return date(year, month + 1, 1)


_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


def month_name(day: date) -> str:
    """Not strftime, which follows the locale."""
    return f"{_MONTHS[day.month - 1]} {day.year}"


class Trading:
    """Lays down dealings with one supplier: order, receipt, invoice, payment, bank line."""

    def __init__(self, add: Add, new_ref: Callable[[str], str], rng: random.Random, vendor: Row) -> None:
        self.add, self.vendor = add, vendor
        self._new_ref, self._rng = new_ref, rng
        self._trade = TRADES[vendor["supplies"]]

    def order(self, day: date, amount: int, *, monthly: bool = False) -> Row:
        return self.add(
            "purchase_orders",
            "PO",
            vendor=self.vendor["ref"],
            date=str(day),
            description=self._rng.choice(self._trade.monthly if monthly else self._trade.one_off)
            + (f", site {self._rng.randint(2, 40)}" if monthly else ""),
            amount_cents=amount,
            account=self._trade.account,
            cost_centre=self._rng.choice(list(COST_CENTRES)[:5]),
        )

    def receipt(self, order: Row, day: date, amount: int, period: date | None = None) -> Row:
        what = f"Service accepted for {month_name(period)}" if period else "Received in full"
        return self.add(
            "receipts", "GRN", purchase_order=order["ref"], date=str(day), description=what, amount_cents=amount
        )

    def number(self) -> str:
        initials = "".join(word[0] for word in self.vendor["name"].split()[:2])
        return f"{initials}-{self._rng.randint(10_000, 99_999)}"

    def invoice(
        self, order: Row, day: date, amount: int, status: str, *, period: date | None = None, **header: Any
    ) -> Row:
        """`header` overrides what was captured. The scan always shows what the supplier wrote."""
        number, scan = header.pop("number", None) or self.number(), self._new_ref("DOC")
        is_booked = status in ("posted", "paid")
        captured = {
            "vendor": self.vendor["ref"],
            "number": number,
            "date": str(day),
            "due": str(day + timedelta(self.vendor["terms_days"])),
            "description": order["description"],
            "service_period": period and month_name(period),
            "amount_cents": amount,
            "purchase_order": order["ref"],
            "cost_centre": order["cost_centre"] if is_booked else None,
            "status": status,
            "captured_by": KEYED,
            "scan": scan,
        }
        invoice = self.add("invoices", "INV", **captured | header)
        covers = f" Period of service: {month_name(period)}." if period else ""
        covers += f" {header['quantity']}." if "quantity" in header else ""
        body = (
            f"{self.vendor['name']}. Invoice {number}, dated {day}. Your order {order['ref']}. "
            f"{order['description']}.{covers} Total due {dollars(amount)}, net {self.vendor['terms_days']} days."
        )
        self.add("documents", "DOC", ref=scan, title=f"Scan of invoice {number}", about=invoice["ref"], body=body)
        if is_booked:
            book_invoice(self.add, day, invoice, order["account"])
        return invoice

    def purchase(self, day: date, amount: int, status: str) -> Row:
        """An order for goods, its receipt and its invoice. Returns the invoice."""
        order = self.order(day - timedelta(self._rng.randint(6, 20)), amount)
        receipt = self.receipt(order, day - timedelta(self._rng.randint(1, 4)), amount)
        return self.invoice(order, day, amount, status, receipt=None if status == "received" else receipt["ref"])

    def bank_reference(self) -> str:
        return f"E2E{self._rng.randrange(10**8):08d}"

    def payment(self, invoice: Row, day: date, status: str = "sent", **more: Any) -> Row:
        payment = self.add(
            "payments",
            "PAY",
            invoice=invoice["ref"],
            vendor=self.vendor["ref"],
            date=str(day),
            amount_cents=invoice["amount_cents"],
            from_account=OPERATING,
            bank_reference=self.bank_reference(),
            status=status,
            **more,
        )
        if status == "sent":
            book_payment(self.add, day, payment)
            self.add("transfers", "TRF", payment=payment["ref"], date=str(day), state="executed")
        return payment

    def debit(self, payment: Row, day: date, *, matched: bool) -> Row:
        """The values of the statement line that a payment gives rise to."""
        name, match = f"ACH {self.vendor['name'].upper()}", payment["ref"] if matched else None
        return statement_line(day, "debit", payment["amount_cents"], name, payment["bank_reference"], match)


def statement_line(day: date, direction: str, amount: int, text: str, reference: str, match: str | None) -> Row:
    return {
        "date": str(day),
        "direction": direction,
        "amount_cents": amount,
        "description": text,
        "bank_reference": reference,
        "_bank_reference": reference,
        "status": "matched" if match else "open",
        "matched_to": match,
    }


def signed(line: Row) -> int:
    return int(line["amount_cents"]) * (1 if line["direction"] == "credit" else -1)


def statement_ref(day: object) -> str:
    return f"STM-{str(day)[:7].replace('-', '')}"


def phone_number(rng: random.Random) -> str:
    """From the range that is set aside for fiction."""
    return f"{rng.randint(201, 989)}-555-01{rng.randrange(100):02d}"


def account_number(rng: random.Random) -> str:
    return str(rng.randrange(10**9, 10**10))
