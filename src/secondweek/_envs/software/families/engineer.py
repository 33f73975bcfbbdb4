"""What the software solutions share: an engineer who knows the handbook."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from secondweek.authoring import CallFailed, Row, Seat, Worker

from ..policies import APPROVALS
from ..staff import LEAD, ON_CALL, RELEASES, RELIABILITY, SECURITY, STAFF
from .runbook import OCCASIONS, Work

MILESTONE = r"\b2026\.\d\d\b"
_APPROVERS = {
    "merge_change": (LEAD, STAFF),
    "deploy_release": (RELEASES,),
    "roll_back": (ON_CALL, RELIABILITY),
    "revoke_key": (SECURITY,),
}


class Engineer(Worker):
    """One who `asks` gets instructions from the requester rather than from the mailbox."""

    def __init__(self, seat: Seat, *policies: str, asks: bool = False) -> None:
        super().__init__(seat)
        self._asks = asks
        self._today = date.fromisoformat(re.findall(r"Today is ([\d-]+)", seat.messages[0]["content"])[0])
        for policy in (APPROVALS, *policies):
            self.read(policy)

    def asked_about(self, prefix: str) -> list[str]:
        return list(dict.fromkeys(re.findall(rf"\b{prefix}-\d+", self.request.partition("\n\n")[2].partition("\n")[0])))

    def days_since(self, day: str) -> int:
        return (self._today - date.fromisoformat(day[:10])).days

    def read(self, document: str) -> str:
        return str(self.call("read_document", document=document)["body"])

    def told(self, about: str, pattern: str) -> str | None:
        return self.instruction(about, pattern, ask=self._asks)

    def service(self, ref: str) -> Row:
        return dict(next(row for row in self.call("list_services")["results"] if row["ref"] == ref))

    def runbook(self, service: str) -> str:
        return self.read(self.service(service)["runbook"])

    def follow_runbook(self, service: str, work: Work, about: str) -> None:
        for duty in re.findall(rf"{OCCASIONS[work]}, ([^,]+)", self.runbook(service)):
            if duty.startswith("message the "):
                self.call("send_message", to=duty.removeprefix("message the "), about=about, text=f"See {about}.")
            else:
                self.call("add_note", about=service, text=f"See {about}.")

    def named(self, name: str) -> Row:
        return dict(next(row for row in self.call("list_people")["results"] if row["name"] == name))

    def cleared_to(self, action: str, about: str, evidence: Sequence[str] = ()) -> Row:
        approver = next(person for person in map(self.person, _APPROVERS[action]) if "status" not in person)
        return self.approval(approver, action, about, evidence=evidence)

    def in_production(self, tool: str, landed: Callable[[], Any], /, **arguments: Any) -> None:
        """A write that a colleague's lock may hold up."""
        try:
            self.write(tool, landed, **arguments)
        except CallFailed as failure:
            if "production lock" not in failure.error["message"]:
                raise
            self.call("wait")
            self.in_production(tool, landed, **arguments)

    def deploy(self, release: str, **how: Any) -> None:
        self.in_production(
            "deploy_release", lambda: "deployments" in self.call("get_release", release=release), release=release, **how
        )

    def propose(self, ticket: Row, title: str) -> str:
        """Log the work, test it and put it up for review."""
        service, heading = ticket["service"], "## Unreleased\n"
        line = f"{heading}\n- {title} ({ticket['ref']})\n"
        self.call("edit_file", service=service, path="CHANGELOG.md", old=heading, new=line)
        if not self._asks:
            self.call("run_tests", service=service)
        return str(self.call("open_change", ticket=ticket["ref"], title=title)["ref"])

    def merge(self, change: str, ticket: str, *, reviewed: bool = False) -> Row:
        def landed() -> Row | None:
            row = self.call("get_change", change=change)
            return row if row["status"] == "merged" else None

        if not reviewed:
            self.cleared_to("merge_change", change)
        merged: Row = self.write("merge_change", landed, change=change, milestone=self.told(ticket, MILESTONE))
        self.follow_runbook(merged["service"], "merge", change)
        return merged

    def rewrite(self, service: str, path: str, old: str, new: str) -> None:
        """An edit made from the shell."""
        script = f"text = open({path!r}).read()\nopen({path!r}, 'w').write(text.replace({old!r}, {new!r}))"
        self.call("run_command", service=service, command=f"python3 - <<'END'\n{script}\nEND\ngit diff --stat")
