"""Generates a company's last six months, with books that balance and a bank statement that agrees with them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from secondweek.authoring import Refs, Row

from . import chart, manual
from .background import add_background
from .books import (
    OCR,
    Trading,
    account_number,
    book,
    month_name,
    month_start,
    phone_number,
    signed,
    statement_line,
    statement_ref,
)

MONTHS = 6
_VENDORS_PER_SIZE = 56
_SUPPLIER_MAIL = (
    ("Statement of account", "Please find our monthly statement. Nothing is overdue. Regards, {contact}"),
    ("Holiday opening", "Our accounts office is closed on Friday and reopens on Monday. {contact}, {name}"),
    ("Price list", "Our prices will be reviewed next quarter. Open orders are not affected. {contact}"),
    ("Remittance received", "Thanks, your last payment has reached us and is allocated. {contact}"),
    ("Tax form", "You asked for a current W-9. It is in the post. {contact}, {name}"),
)


class History:
    def __init__(self, company: str, today: date, names: Sequence[str], clerk: str, accountant: str, size: int) -> None:
        self._company, self._accountant = company, accountant
        self._today, self._names, self._clerk, self._size = today, names, clerk, size
        self._rng, self._refs = random.Random(company), Refs(company)
        self._first = month_start(today, -MONTHS)
        self._tables: dict[str, list[Row]] = defaultdict(list)
        self._runs: dict[date, str] = {}

    def rows(self) -> dict[str, list[Row]]:
        self._fixed_rows()
        for number in range(_VENDORS_PER_SIZE * self._size):
            self._trade_with(self._vendor(number))
        self._takings_and_charges()
        self._statements()
        add_background(self._add, self._company, self._today, MONTHS, self._accountant)
        return self._tables

    def _add(self, table: str, prefix: str, /, **row: Any) -> Row:
        row = {"ref": row.get("ref") or self._refs.new(prefix), **row}
        self._tables[table].append(row)
        return row

    def _fixed_rows(self) -> None:
        tables = self._tables
        tables["documents"] += manual.DOCUMENTS
        tables["accounts"] += [{"ref": r, "name": n, "kind": k} for r, (n, k) in chart.ACCOUNTS.items()]
        tables["cost_centres"] += [{"ref": ref, "name": name} for ref, name in chart.COST_CENTRES.items()]
        for ref, (name, account) in chart.BANK_ACCOUNTS.items():
            self._add("bank_accounts", "BA", ref=ref, name=name, ledger_account=account)
            amount, day = self._opening_cents, self._first - timedelta(1)
            book(self._add, day, "Opening balance", None, amount, debit=account, credit=chart.CAPITAL)
        for offset in range(-MONTHS - 1, 1):
            month = str(month_start(self._today, offset))[:7]
            self._add("periods", "PER", ref=f"PER-{month}", month=month, status="open" if offset >= -1 else "locked")

    @property
    def _opening_cents(self) -> int:
        return 1_500_000_00 * self._size

    def _vendor(self, number: int) -> Row:
        rng, names, trades = self._rng, self._names, list(chart.TRADES)
        round_, place = divmod(number, len(names) * len(trades))
        trade, founder = trades[place % len(trades)], names[place // len(trades)]
        name = f"{founder} {trade} {rng.choice(('Inc', 'LLC', 'Co'))}" + (f" {round_ + 1}" if round_ else "")
        contact = f"{rng.choice(('Ana', 'Ben', 'Chen', 'Dev', 'Eve', 'Femi', 'Gus', 'Hana'))} {rng.choice(names)}"
        since, contract = self._first - timedelta(rng.randint(200, 1500)), self._refs.new("DOC")
        vendor = self._add(
            "vendors",
            "VEN",
            name=name,
            supplies=trade,
            contact=contact,
            email=f"accounts@{founder}{trade}.example".lower(),
            phone=phone_number(rng),
            bank_account=account_number(rng),
            bank_account_from=str(since),
            terms_days=rng.choice((14, 30, 30, 45)),
            status="blocked" if number % 28 == 27 else "active",
            contract=contract,
            last_changed=str(since),
        )
        body = (
            f"Supply agreement with {name}, signed by both parties on {since}. Payment terms: net "
            f"{vendor['terms_days']} days. Queries on accounts: {contact}, telephone {vendor['phone']}."
        )
        self._add("documents", "DOC", ref=contract, title=f"Contract: {name}", about=vendor["ref"], body=body)
        change = {"field": "phone", "new_value": vendor["phone"], "changed_by": self._clerk, "basis": contract}
        self._add("vendor_changes", "CHG", vendor=vendor["ref"], date=str(since), **change)
        for subject, text in rng.sample(_SUPPLIER_MAIL, rng.randint(0, 2)):
            sent = f"{self._today - timedelta(rng.randint(2, 120))} {rng.randint(10, 17)}:{rng.randint(10, 59)}"
            mail = {"sender": vendor["email"], "recipient": "you", "subject": subject, "body": text.format(**vendor)}
            self._add("messages", "MSG", sent_at=sent, about=vendor["ref"], **mail)
        return vendor

    def _trade_with(self, vendor: Row) -> None:
        rng = self._rng
        trading = Trading(self._add, self._refs.new, rng, vendor)
        fee = rng.randint(300, 14_000) * 100
        standing_order = trading.order(self._first, fee * 12, monthly=True) if rng.random() < 0.5 else None
        for offset in range(MONTHS):
            month = month_start(self._first, offset)
            day = month + timedelta(rng.randint(0, 27))
            paid = self._pay_day(vendor, day)
            self._pay(trading, trading.purchase(day, rng.randint(150_00, 24_000_00), _status(paid)), paid)
            if standing_order and offset:
                period, day = month_start(month, -1), month + timedelta(rng.randint(0, 5))
                receipt, paid = trading.receipt(standing_order, month, fee, period), self._pay_day(vendor, day)
                header: Row = {"receipt": receipt["ref"]} | ({"captured_by": OCR} if rng.random() < 0.2 else {})
                invoice = trading.invoice(standing_order, day, fee, _status(paid), period=period, **header)
                self._pay(trading, invoice, paid)

    def _pay_day(self, vendor: Row, invoiced: date) -> date | None:
        """The Thursday run before it falls due, if that has been."""
        due = invoiced + timedelta(vendor["terms_days"])
        thursday = due - timedelta((due.weekday() - 3) % 7)
        return thursday if thursday < self._today - timedelta(2) else None

    def _pay(self, trading: Trading, invoice: Row, day: date | None) -> None:
        if day is None:
            return
        if day not in self._runs:
            log = "All batches were acknowledged by the bank."
            self._runs[day] = self._add("payment_runs", "RUN", date=str(day), prepared_by=self._clerk, log=log)["ref"]
        self._line(trading.debit(trading.payment(invoice, day, run=self._runs[day]), day, matched=True))

    def _line(self, values: Row) -> None:
        self._add("bank_lines", "BL", statement=statement_ref(values["date"]), **values)

    def _takings_and_charges(self) -> None:
        rng, bank = self._rng, chart.BANK_ACCOUNTS[chart.OPERATING][1]
        for days in range((self._today - self._first).days):
            day = self._first + timedelta(days)
            if day.weekday() in (0, 2):
                amount = rng.randint(60_000_00, 130_000_00) * self._size
                entry = book(self._add, day, "Customer receipts", None, amount, debit=bank, credit=chart.SALES)
                reference = f"LBX{rng.randrange(10**8):08d}"
                self._line(statement_line(day, "credit", amount, "LOCKBOX DEPOSIT", reference, entry["ref"]))
            if day.day == 15:
                amount, memo = rng.randint(40_00, 900_00), f"Account fees, {month_name(day)}"
                entry = book(self._add, day, memo, None, amount, debit=chart.BANK_CHARGES, credit=bank)
                reference = f"FEE{rng.randrange(10**8):08d}"
                self._line(statement_line(day, "debit", amount, "ACCOUNT ANALYSIS FEE", reference, entry["ref"]))

    def _statements(self) -> None:
        balance = self._opening_cents
        for offset in range(MONTHS + 1):
            month = month_start(self._first, offset)
            ref = statement_ref(month)
            moved = sum(signed(line) for line in self._tables["bank_lines"] if line["statement"] == ref)
            totals = {"opening_cents": balance, "closing_cents": balance + moved}
            self._add("statements", "STM", ref=ref, bank_account=chart.OPERATING, month=str(month)[:7], **totals)
            balance += moved


def _status(paid: date | None) -> str:
    return "paid" if paid else "posted"
