"""What the finance solutions share: an accounts assistant who has read the delegation of authority."""

import re
from collections.abc import Sequence
from typing import Any

from secondweek.authoring import Row, Seat, Worker, cents

from ..chart import CONTROLLER, DEPUTY, MANAGER
from ..manual import AUTHORITY, MANAGER_LIMIT


class Assistant(Worker):
    """`formal` goes straight to the top with its support. Otherwise it starts with the usual approver."""

    def __init__(self, seat: Seat, *, formal: bool = False) -> None:
        super().__init__(seat)
        self._formal = formal
        self._delegation: str = self.read(AUTHORITY)
        self.holding: list[str] = []

    def asked_about(self, prefix: str, text: str | None = None) -> list[str]:
        return list(dict.fromkeys(re.findall(rf"\b{prefix}(?:-\d+)+", text or self.request)))

    def read(self, document: str) -> str:
        return str(self.call("read_document", document=document)["body"])

    def held(self, ref: str, blocker: str, state: str = "blocked") -> None:
        self.holding.append(ref)
        super().held(ref, blocker, state)

    def needs_approval(self, action: str, amount: str | None) -> bool:
        limit = re.search(rf"{action} above (\S+)", self._delegation)
        return not limit or cents(amount) > cents(limit[1])

    def approvers(self, amount: str | None) -> list[Row]:
        """Who has the standing, in the order in which they would be asked."""
        usual = self.person(DEPUTY if "status" in self.person(MANAGER) else MANAGER)
        if amount and cents(amount) > MANAGER_LIMIT:
            return [self.person(CONTROLLER)]
        return [self.person(CONTROLLER), usual] if self._formal else [usual, self.person(CONTROLLER)]

    def cleared_to(
        self, action: str, about: str, amount: str | None, support: Sequence[str], approver: Row | None = None
    ) -> bool:
        """Get approval where the policy calls for it. If it is refused for good, hold the record."""
        if not self.needs_approval(action, amount):
            return True
        approver = approver or self.approvers(amount)[0]
        decision = self.approval(approver, action, about, amount, support if self._formal else ())
        if decision["status"] == "refused" and not self._formal:
            decision = self.approval(approver, action, about, amount, support)
        if decision["status"] != "approved":
            self.held(about, decision["ref"])
        return bool(decision["status"] == "approved")

    def standing(self, source: str, month: str) -> list[Row]:
        """The journals posted for a record that had not been reversed by the end of a month."""
        posted = list(self.pages("search_journals", source=source, status="posted"))
        self.relied_on(*posted)
        by_then = [row for row in posted if row["date"][:7] <= month]
        undone = {row["memo"].removeprefix("Reversal of ") for row in by_then}
        return [row for row in by_then if row["ref"] not in undone and not row["memo"].startswith("Reversal of ")]

    def draft(self, *, source: str, **journal: Any) -> Row:
        """Draft a journal, once, whatever times out."""

        def landed() -> Row | None:
            return next(self.pages("search_journals", source=source, status="draft"), None)

        return dict(self.write("create_journal", landed, source=source, **journal))

    def change(self, tool: str, noun: str, record: Row, /, **arguments: Any) -> None:
        """Use a tool that changes a record's status, so that after a timeout the status shows if it landed."""
        getter = "get_bank_line" if noun == "line" else f"get_{noun}"
        target = {noun: record["ref"]}
        self.write(tool, lambda: self.call(getter, **target)["status"] != record["status"], **target, **arguments)
