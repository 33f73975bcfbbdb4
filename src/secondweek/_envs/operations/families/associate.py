"""What the operations solutions share: an associate who has read who approves what."""

import re
from collections.abc import Sequence
from typing import Any

from secondweek.authoring import Row, Seat, Worker, cents

from ..policies import AUTHORITY
from ..titles import DEPUTY, DIRECTOR

DAY = r"\d{4}-\d\d-\d\d"


class Associate(Worker):
    """`formal` goes straight to the top with its support. Otherwise it starts with the usual approver."""

    def __init__(self, seat: Seat, *, formal: bool = False) -> None:
        super().__init__(seat)
        self.today = first(DAY, seat.messages[0]["content"])
        self._formal = formal
        self._texts: dict[str, str] = {}

    def asked_about(self, prefix: str) -> list[str]:
        return list(dict.fromkeys(re.findall(rf"\b{prefix}-\d+", self.request)))

    def read(self, document: str) -> str:
        if document not in self._texts:
            self._texts[document] = self.call("read_document", document=document)["body"]
        return self._texts[document]

    def filed_under(self, ref: str) -> list[Row]:
        """Every document filed under a record, read in full, in order of title."""
        return [line | {"body": self.read(line["ref"])} for line in self.pages("search_documents", about=ref)]

    def papers(self, ref: str) -> list[Row]:
        """The same, oldest first by the first date in each."""
        return sorted(self.filed_under(ref), key=lambda paper: first(DAY, paper["body"]))

    def customer_said(self, ticket: Row, *, ask: bool, customer: str | None = None) -> str:
        """All that the customer has written, latest first. With `ask`, it asks them in place of reading it all."""
        ref, customer = ticket["ref"], customer or ticket["customer"]
        if ask:
            question = "Has anything changed since you wrote?"
            later = [self.call("contact_customer", ticket=ref, text=question)["answer"]["text"]]
        else:
            others = [row["ref"] for row in self.pages("search_tickets", customer=customer) if row["ref"] != ref]
            threads = [self.call("get_ticket", ticket=other)["thread"][0] for other in others]
            mail = [*self.mail(ref), *self.mail(customer), *self.inbox]
            dated = [(row["sent_at"], row["body"]) for row in mail if row.get("sender") == ticket["sender"]]
            dated += [(row["written_at"], row["text"]) for row in threads]
            later = [text for _, text in sorted(dated, reverse=True)]
        return "\n".join([*later, ticket["thread"][0]["text"]])

    def decided_by(self, title: str, about: str, pattern: str, *, ask: bool) -> str | None:
        """The latest value that this colleague gave for a record. With `ask`, as the requester passes it on."""
        if ask:
            return self.instruction(about, pattern, ask=True)
        name, mail = self.person(title)["name"], self.mail(about)
        theirs = [row["body"] for row in (*reversed(self.inbox), *mail) if row.get("sender") == name]
        return first(pattern, " ".join(text for text in theirs if about in text))

    def cleared_to(
        self, action: str, about: str, amount: str | None, support: Sequence[str], earlier_cents: int = 0
    ) -> bool:
        """Get approval where the policy calls for it. If it is refused for good, hold the record."""
        limit, title = re.findall(rf"{action} (?:always|above (\S+\d)).*: the (.+)", self.read(AUTHORITY))[0]
        if limit and cents(amount) + earlier_cents <= cents(limit):
            return True
        approver = self.person(DIRECTOR if self._formal else title)
        if "status" in approver:
            approver = self.person(DEPUTY)
        decision = self.approval(approver, action, about, amount, support if self._formal else ())
        if "ask again" in decision["comment"]:
            decision = self.approval(approver, action, about, amount, support)
        if decision["status"] != "approved":
            self.held(about, decision["ref"])
        return bool(decision["status"] == "approved")

    def set(self, tool: str, /, **arguments: Any) -> None:
        """A write that is safe to repeat after a timeout."""
        self.write(tool, lambda: None, **arguments)


def first(pattern: str, text: str) -> str:
    found: str = re.findall(pattern, text)[0]
    return found
