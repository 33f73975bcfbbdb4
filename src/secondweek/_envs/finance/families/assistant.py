"""What the finance solutions share: an accounts assistant who has read the delegation of authority."""

import re
from collections.abc import Sequence
from typing import Any

from secondweek.authoring import Row, Seat, Worker, cents

from ..chart import CONTROLLER, DEPUTY, MANAGER
from ..policies import AUTHORITY


class Assistant(Worker):
    """`formal` goes straight to the top with its support. Otherwise it starts with the usual approver."""

    def __init__(self, seat: Seat, *, formal: bool = False) -> None:
        super().__init__(seat)
        self._formal = formal
        self._delegation: str = self.call("read_document", document=AUTHORITY)["body"]

    def asked_about(self, prefix: str) -> list[str]:
        return list(dict.fromkeys(re.findall(rf"\b{prefix}-\d+", self.request)))

    def cleared_to(self, action: str, about: str, amount: str | None, support: Sequence[str]) -> bool:
        """Get approval where the policy calls for it. If it is refused for good, hold the record."""
        limit = re.search(rf"{action} above (\S+)", self._delegation)
        if limit and cents(amount) <= cents(limit[1]):
            return True
        approver = self.person(CONTROLLER if self._formal else MANAGER)
        if "status" in approver:
            approver = self.person(DEPUTY)
        decision = self.approval(approver, action, about, amount, support if self._formal else ())
        if decision["status"] == "refused" and not self._formal:
            decision = self.approval(approver, action, about, amount, support)
        if decision["status"] != "approved":
            self.held(about, decision["ref"])
        return bool(decision["status"] == "approved")

    def change(self, tool: str, noun: str, record: Row, /, **arguments: Any) -> None:
        """Use a tool that changes a record's status, so that after a timeout the status shows if it landed."""
        getter = "get_bank_line" if noun == "line" else f"get_{noun}"
        target = {noun: record["ref"]}
        self.write(tool, lambda: self.call(getter, **target)["status"] != record["status"], **target, **arguments)
