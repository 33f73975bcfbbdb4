"""Generates a company's ordinary records: customers and their orders, outages, staff and purchasing."""

import random
from collections import defaultdict
from datetime import date
from typing import Any

from secondweek.authoring import Refs, Row

from .knowledge import ARTICLES, MISCONFIGURATIONS
from .policies import DOCUMENTS
from .records import Records, bill_text, credit_for, month_end, quote_text

_CLUSTERS, _INDIVIDUALS, _STAFF, _LEGAL_HOLDS = 13, 90, 60, 5
_DEPARTMENTS = ("Sales", "Support", "Warehouse", "Engineering", "Finance")
SUPPLIES = {
    "Storage Systems": "Shelving",
    "Computing": "Monitors",
    "Electrical": "Lighting repairs",
    "Interiors": "Office chairs",
}
_PAST_JOBS = ("reception refresh", "canteen repairs", "archive move", "training room upgrade", "safety inspection")
_QUESTIONS = (
    ("Copy of a bill", "Could you send last month's bill again? Our bookkeeper has lost it.", "Sent again just now."),
    ("Adding a user", "How do I give our new manager her own login?", "Under Settings, then Team, then Invite."),
    ("Opening a second site", "We open another shop soon. Can it share our plan?", "It can. I've sent the details."),
)


class History:
    def __init__(self, company: str, today: date, specialist: str, buyer: str, size: int) -> None:
        self._specialist, self._buyer, self._size = specialist, buyer, size
        self._rng, self._refs = random.Random(company), Refs(company)
        self._tables: dict[str, list[Row]] = defaultdict(list)
        self._make = Records(self._add, self._rng, company, today)

    def rows(self) -> dict[str, list[Row]]:
        self._tables["documents"] += [*DOCUMENTS, *ARTICLES]
        for number in range(_CLUSTERS * self._size):
            self._cluster(f"{('east', 'west', 'central')[number % 3]}-{number // 3 + 1}")
        for _ in range(_INDIVIDUALS * self._size):
            customer = self._make.individual(self._make.person(), self._rng.choice(("postbox", "mailhaven")))
            self._purchase(customer, self._rng.randint(1, 2))
        old_orders = [order for order in self._tables["orders"] if order["date"] < self._make.ago(45)]
        for number, order in enumerate(self._rng.sample(old_orders, _LEGAL_HOLDS)):
            self._make.legal_hold(order["ref"], released=number % 2 == 1)
        self._staff()
        for _ in range(3 * self._size):
            for trade, goods in SUPPLIES.items():
                self._supplier(trade, goods)
        return self._tables

    def _add(self, table: str, prefix: str, /, **row: Any) -> Row:
        row = {"ref": self._refs.new(prefix), **row}
        self._tables[table].append(row)
        return row

    def _cluster(self, cluster: str) -> None:
        """Its customers, and an outage some months back for which all of them were credited."""
        rng, make = self._rng, self._make
        days_ago = rng.randint(50, 200)
        summary = f"Uploads to {cluster} failed after a certificate expired."
        incident = self._add("incidents", "INC", date=make.ago(days_ago), cluster=cluster, summary=summary)
        for _ in range(rng.randint(16, 19)):
            contract, minutes = self._business(cluster), rng.randint(35, 170)
            both = {"contract": contract["ref"], "incident": incident["ref"]}
            reading = self._add("readings", "UPT", minutes_down=minutes, minutes_without_data=0, **both)
            amount = credit_for(contract["monthly_fee_cents"], minutes)
            dates = {"date": make.ago(days_ago - 3), "bill": make.ago(days_ago - 31)[:7]}
            entry = {"status": "posted", "reading": reading["ref"], "issued_by": self._specialist}
            self._add("credits", "CR", amount_cents=amount, **both, **dates, **entry)

    def _business(self, cluster: str) -> Row:
        rng, make = self._rng, self._make
        customer, term_ends = make.business(), month_end(make.today, rng.randint(-12, 18))
        make.login(customer)
        contract = make.contract(customer, cluster, term_ends)
        make.agreement(customer, contract, term_ends, rng.choice((30, 60, 90)))
        make.document("Bill", contract["ref"], bill_text(contract, make.today, contract["monthly_fee_cents"]))
        make.mandate(customer, customer["card_last4"], contract["started"])
        hub = make.order(customer, rng.randint(300, 700), 1, product=0)
        make.delivery(customer, hub)
        fault = rng.choice(MISCONFIGURATIONS)
        device = make.device(hub, **{fault.setting: fault.usual})
        make.packing_slip(hub, device["serial"])
        for _ in range(rng.randint(0, 2)):
            self._purchase(customer, rng.randint(2, 9))
        subject, question, answer = rng.choice(_QUESTIONS)
        details = {}
        if rng.random() < 0.4:
            subject, question = "Hub is offline", "Nothing has uploaded since last night."
            answer = f"It logged {fault.log[:3]}. Changed {fault.setting}, and {customer['contact']} says it's back."
            details = {"about": device["ref"], "article": fault.article}
        ticket = make.ticket(customer, subject, question, rng.randint(2, 280), status="resolved", **details)
        make.comment(ticket, self._specialist, answer, "11:20")
        if rng.random() < 0.2:
            mail = {"sender": customer["email"], "recipient": "you", "subject": f"Re: {subject}"}
            stamp, body = f"{ticket['opened']} 14:05", f"That was quick, thank you. {customer['contact']}"
            self._add("messages", "MSG", sent_at=stamp, about=ticket["ref"], body=body, **mail)
        return contract

    def _purchase(self, customer: Row, quantity: int) -> None:
        rng, make = self._rng, self._make
        days_ago = rng.randint(20, 280)
        order = make.order(customer, days_ago, quantity)
        make.delivery(customer, order)
        if rng.random() < 0.2:
            when = {"order": order["ref"], "date": make.ago(days_ago - 12)}
            back = self._add("returns", "RMA", units_announced=1, units_received=1, **when)
            how = {"method": "card", "status": "paid", "for_return": back["ref"], "issued_by": self._specialist}
            self._add("refunds", "RF", amount_cents=order["unit_price_cents"], **when, **how)

    def _staff(self) -> None:
        names = dict.fromkeys(self._make.person() for _ in range(_STAFF * self._size))
        for number, name in enumerate(names):
            employee = self._make.employee(name, _DEPARTMENTS[number % len(_DEPARTMENTS)])
            for system in self._rng.sample(("Carrier portal", "Expenses", "Demo lab", "Webinar tool"), 2):
                self._make.staff_account(employee, system, "local")

    def _supplier(self, trade: str, goods: str) -> None:
        rng, make = self._rng, self._make
        name = f"{rng.choice(make.names.family)} & {rng.choice(make.names.family)} {trade}"
        supplier = self._add("suppliers", "SUP", name=name, supplies=trade)
        for job in rng.sample(_PAST_JOBS, 4):
            amount, number = rng.randint(400, 8_000) * 100, f"Q{rng.randint(10_000, 99_999)}"
            requisition = make.requisition(supplier, self._buyer, rng.randint(45, 300), goods, amount, "ordered")
            scope = f"{goods}, for the {job}."
            make.document("Quote", requisition["ref"], quote_text(supplier, requisition, number, scope))
            make.purchase_order(requisition, number)
