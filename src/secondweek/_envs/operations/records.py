"""Makes consistent records. The company's history and the families both use it, so their rows look alike."""

import calendar
import random
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from secondweek.authoring import Row, dollars

from .knowledge import MISCONFIGURATIONS
from .names import STREETS, TRADES, names_at
from .policies import CREDIT_BANDS


def month_end(day: date, months_on: int = 0) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_on, 12)
    return date(year, month + 1, calendar.monthrange(year, month + 1)[1])


def credit_for(fee_cents: int, minutes: int) -> int:
    return fee_cents * max(percent for start, percent in CREDIT_BANDS if minutes >= start) // 100


class Records:
    """`add(table, prefix, **row)` stores a row under a new ref. Keyword arguments override what is drawn."""

    def __init__(self, add: Callable[..., Row], rng: random.Random, company: str, today: date) -> None:
        self.add, self.rng, self.company, self.today = add, rng, company, today
        self.names = names_at(company)

    def ago(self, days: int) -> str:
        return str(self.today - timedelta(days))

    def person(self) -> str:
        return f"{self.rng.choice(self.names.given)} {self.rng.choice(self.names.family)}"

    def address(self) -> str:
        rng = self.rng
        street = f"{rng.randint(10, 989)} {rng.choice(STREETS)} {rng.choice(('Street', 'Road', 'Avenue'))}"
        return f"{street}, {rng.choice(self.names.towns)} {rng.randint(10_000, 98_999)}"

    def tracking(self) -> str:
        return f"1Z{self.rng.randrange(10**10):010d}"

    def serial(self) -> str:
        return f"SN{self.rng.randint(1_023_456, 9_876_543)}"

    def card(self) -> str:
        return str(self.rng.randint(1023, 9876))

    def business(self) -> Row:
        name, contact = f"{self.rng.choice(self.names.places)} {self.rng.choice(TRADES)}", self.person()
        email = f"{contact.split()[0]}@{name.replace(' ', '')}.example".lower()
        return self._customer(name=name, kind="business", contact=contact, email=email)

    def individual(self, name: str, host: str) -> Row:
        email = f"{name.replace(' ', '.').lower()}{self.rng.randint(10, 999)}@{host}.example"
        return self._customer(name=name, kind="personal", contact=name, email=email)

    def _customer(self, **row: Any) -> Row:
        row |= {"address": self.address(), "card_last4": self.card()}
        return self.add("customers", "CUS", since=self.ago(self.rng.randint(950, 1800)), status="active", **row)

    def login(self, customer: Row) -> Row:
        who = {"name": customer["contact"], "email": customer["email"], "open_sessions": self.rng.randint(1, 4)}
        return self.add("logins", "USR", customer=customer["ref"], status="active", **who)

    def order(self, customer: Row, days_ago: int, quantity: int, product: int | None = None) -> Row:
        products = list(self.names.products.items())
        name, price = self.rng.choice(products) if product is None else products[product]
        line = {"product": name, "quantity": quantity, "unit_price_cents": price, "total_cents": price * quantity}
        return self.add("orders", "ORD", customer=customer["ref"], date=self.ago(days_ago), **line)

    def shipment(self, customer: Row, order: Row, units: int, status: str) -> Row:
        day = date.fromisoformat(order["date"]) + timedelta(1)
        return self.add(
            "shipments",
            "SHP",
            order=order["ref"],
            date=str(day),
            units=units,
            value_cents=units * order["unit_price_cents"],
            carrier=self.rng.choice(self.names.carriers),
            tracking=self.tracking(),
            ship_to=customer["address"],
            status=status,
            warehouse_log=f"Packed and loaded at door {self.rng.randint(1, 6)}. The driver signed the manifest.",
        )

    def scan(self, shipment: Row, days_on: int, text: str, tracking: str | None = None) -> Row:
        day = str(date.fromisoformat(shipment["date"]) + timedelta(days_on))
        return self.add("scans", "SCN", tracking=tracking or shipment["tracking"], date=day, text=text)

    def delivery(self, customer: Row, order: Row, units: int | None = None) -> Row:
        shipment = self.shipment(customer, order, units or order["quantity"], "delivered")
        self.scan(shipment, 0, "Picked up")
        self.scan(shipment, 2, f"Delivered, ZIP {customer['address'][-5:]}. Signed: {customer['contact']}")
        return shipment

    def device(self, order: Row, **row: Any) -> Row:
        settings = {fault.setting: self.rng.choice((fault.usual, fault.other)) for fault in MISCONFIGURATIONS}
        settings |= {"storage": "standard", "batch": "large", "licence": "cached", "status": "active"}
        what = {"model": order["product"], "serial": self.serial()}
        return self.add("devices", "DEV", customer=order["customer"], order=order["ref"], **settings | what | row)

    def packing_slip(self, order: Row, serial: str, swapped_on: str | None = None) -> Row:
        sent = f"{swapped_on}, warranty swap" if swapped_on else order["date"]
        body = f"Packing slip for {order['ref']}, {sent}\n{order['product']}, serial {serial}"
        return self.document("Packing slip", order["ref"], body)

    def mandate(self, customer: Row, card: str, day: str) -> Row:
        body = f"Card mandate, {day}\n{customer['name']} authorises charges to the card ending {card}"
        return self.document("Card mandate", customer["ref"], body)

    def document(self, title: str, about: str, body: str) -> Row:
        return self.add("documents", "DOC", title=title, about=about, body=body)

    def ticket(self, customer: Row, subject: str, text: str, days_ago: int, /, **row: Any) -> Row:
        fields = {"customer": customer["ref"], "sender": customer["email"], "status": "open", "team": "Support"}
        ticket = self.add("tickets", "TKT", subject=subject, opened=self.ago(days_ago), **fields | row)
        self.comment(ticket, customer["contact"], text, f"08:{self.rng.randint(10, 39)}")
        return ticket

    def comment(self, ticket: Row, author: str, text: str, time: str = "08:50") -> Row:
        stamp = f"{ticket['opened']} {time}"
        return self.add("comments", "CMT", ticket=ticket["ref"], written_at=stamp, author=author, text=text)

    def contract(self, customer: Row, cluster: str, term_ends: date) -> Row:
        fee = self.rng.randint(20, 170) * 20_00
        plan = "Standard" if fee < 1_500_00 else "Business"
        dates = {"started": self.ago(self.rng.randint(800, 940)), "term_ends": str(term_ends)}
        what = {"plan": plan, "cluster": cluster, "monthly_fee_cents": fee, "status": "active"}
        return self.add("contracts", "CON", customer=customer["ref"], **what, **dates)

    def agreement(self, customer: Row, contract: Row, term_ends: date, notice_days: int) -> Row:
        terms = (
            f"{self.company} provides the {contract['plan']} plan to {customer['name']} for "
            f"{dollars(contract['monthly_fee_cents'])} a month. The minimum term ends on {term_ends}, after which the "
            f"service runs month to month. Either party may end it on {notice_days} days' written notice."
        )
        return self.paper(customer, contract, "Service agreement", terms, contract["started"])

    def paper(
        self, customer: Row, contract: Row, title: str, terms: str, day: str, unsigned: str = "", as_sent: bool = False
    ) -> Row:
        """A contract document and its e-signature log. `unsigned` is the party that never signed.

        A copy filed `as_sent` has both names typed in, whoever went on to sign.
        """
        parties = (self.company, customer["name"])
        page = [f"For {party}: {'________________' if party == unsigned else f'/s/ {day}'}" for party in parties]
        typed = [f"For {self.company}: Contracts Office", f"For {customer['name']}: {customer['contact']}"]
        lines = [f"{title}, dated {day}", terms, *(typed if as_sent else page)]
        document = self.document(title, contract["ref"], "\n".join(lines))
        for party in parties:
            entry = {"party": party, "status": "viewed" if party == unsigned else "signed", "date": day}
            self.add("signatures", "SIG", contract=contract["ref"], document=document["ref"], **entry)
        return document

    def legal_hold(self, covers: str, released: bool, listed: tuple[str, bool] | None = None) -> Row:
        """`listed` is the order and the release that the register shows, if it has missed the last review."""
        rng, (first_covered, was_released) = self.rng, listed or (covers, released)
        matter = f"{rng.choice(('Injury claim', 'Card fraud inquiry', 'Subpoena', 'Fire damage claim'))} "
        matter += str(rng.randint(1100, 9900))
        placed, reviewed, last = (self.ago(rng.randint(*days)) for days in ((25, 40), (10, 20), (2, 8)))
        outcomes = {False: "proceedings continue", True: "settled, and released"}
        lines = [
            f"{matter}. From {placed}, preserve all records of order {first_covered} and of whoever placed it.",
            f"Reviewed {reviewed}: {outcomes[was_released]}.",
        ]
        if covers != first_covered:
            lines.append(f"Corrected {last}: the papers named the wrong order. Read {covers} in its place.")
        if was_released and not released:
            lines.append(f"Reviewed {last}: the other side has appealed, so this notice is in force again.")
        elif not was_released:
            lines.append(f"Reviewed {last}: {outcomes[released]}.")
        notice = self.document("Preservation notice", matter, "\n".join(lines))
        index = {"covers": first_covered, "released": reviewed if was_released else None}
        return self.add("legal_holds", "HLD", matter=matter, placed=placed, notice=notice["ref"], **index)

    def employee(self, name: str, department: str, **row: Any) -> Row:
        who = {"name": name, "email": f"{name.replace(' ', '.').lower()}@{self.names.domain}", "status": "employed"}
        employee = self.add("employees", "STF", department=department, **who | row)
        self.staff_account(employee, "Mail and files", "sso")
        return employee

    def staff_account(self, employee: Row, system: str, kind: str) -> Row:
        ref = employee["ref"]
        return self.add("staff_accounts", "ACC", owner=ref, system=system, kind=kind, _opened_for=ref)

    def requisition(self, supplier: Row, by: str, days_ago: int, description: str, amount: int, status: str) -> Row:
        what = {"description": description, "amount_cents": amount, "status": status}
        return self.add("requisitions", "REQ", supplier=supplier["ref"], raised_by=by, date=self.ago(days_ago), **what)

    def purchase_order(self, requisition: Row, quote_number: str) -> Row:
        day = date.fromisoformat(requisition["date"])
        terms = {"amount_cents": requisition["amount_cents"], "deliver_on": str(day + timedelta(28))}
        return self.add(
            "purchase_orders", "PO", requisition=requisition["ref"], date=str(day), quote_number=quote_number, **terms
        )


def bill_text(contract: Row, today: date, fee_cents: int) -> str:
    return f"Bill for {contract['ref']}, {today.replace(day=1)}\nMonthly fee: {dollars(fee_cents)}. Due in 30 days."


def quote_text(supplier: Row, requisition: Row, number: str, scope: str, day: str | None = None) -> str:
    price = dollars(requisition["amount_cents"])
    return (
        f"{supplier['name']}, quote {number}, {day or requisition['date']}\nPrice: {price}, firm for 45 days.\n{scope}"
    )
