"""The habits of a careful worker, so that a family's solutions need only say what to look at and decide."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from secondweek._workplace.seat import Seat
from secondweek._world.rows import Row

_PASSING_FAULTS = ("rate_limited", "unavailable", "locked")
_TRIES = 3


class CallFailed(Exception):
    """A call came back with an error that trying again does not mend."""

    def __init__(self, tool: str, error: Row) -> None:
        super().__init__(f"{tool}: {error['message']}")
        self.error = error


class Worker:
    """Wraps a seat. It retries passing faults, waits for replies, and keeps the lines of its close-out."""

    def __init__(self, seat: Seat) -> None:
        self.request: str = seat.messages[-1]["content"]
        self.inbox: list[Row] = []  # whatever has arrived under new_messages
        self._seat = seat
        self._entries: dict[str, Row] = {}
        self._checked: dict[str, None] = {}
        self._people: list[Row] = []
        self._mail: dict[str, list[Row]] = {}

    def call(self, tool: str, /, **arguments: Any) -> Row:
        """The result as data. Raises `CallFailed` on an error that does not pass."""
        for _ in range(_TRIES):
            data = self._seat.call(tool, {k: v for k, v in arguments.items() if v is not None}).data
            self.inbox += data.pop("new_messages", ())
            if "error" not in data:
                if "ref" in data:
                    self._checked[data["ref"]] = None
                return data
            if data["error"]["code"] not in _PASSING_FAULTS:
                break
        raise CallFailed(tool, data["error"])

    def write(self, tool: str, landed: Callable[[], Any], /, **arguments: Any) -> Any:
        """A write. After a timeout it asks `landed()`, and sends it again only if that finds nothing."""
        try:
            return self.call(tool, **arguments)
        except CallFailed as failure:
            if failure.error["code"] != "timeout":
                raise
        return landed() or self.call(tool, **arguments)

    def pages(self, tool: str, /, **arguments: Any) -> Iterator[Row]:
        """Every row of a paged list, fetched as needed."""
        page = None
        while True:
            data = self.call(tool, page=page, **arguments)
            yield from data["results"]
            if not (page := data.get("next_page")):
                return

    def mail(self, about: str) -> list[Row]:
        """Every message filed under a record, read in full, newest first."""
        if about not in self._mail:
            lines = self.pages("search_mail", about=about)
            self._mail[about] = [self.call("read_mail", message=line["ref"]) for line in lines]
        return self._mail[about]

    def instruction(self, about: str, pattern: str, *, ask: bool = False) -> str | None:
        """The latest value given for a record: in what has just arrived, the request, or the mail.

        With `ask`, it asks the requester in place of reading the mail.
        """

        def latest(texts: Iterable[str]) -> str | None:
            return next((found[0] for text in texts if about in text and (found := re.search(pattern, text))), None)

        def arrived() -> str | None:
            return latest(row.get("body", "") for row in reversed(self.inbox))

        if known := arrived() or latest(self.request.splitlines()):
            return known
        if ask and about not in self._mail:
            self._mail[about] = self.say(f"Is there anything I should know about {about}?")
        on_file = latest(row["body"] for row in self.mail(about))
        return arrived() or on_file

    def person(self, title: str) -> Row:
        self._people = self._people or self.call("list_people")["results"]
        return next(person for person in self._people if person["title"] == title)

    def say(self, text: str) -> list[Row]:
        """The requester's replies."""
        replies: list[Row] = self.call("say", text=text)["replies"]
        return replies

    def ask(self, person: Row, about: str, text: str) -> Row:
        """Write to a colleague, and wait for the reply."""
        arrived = len(self.inbox)
        self.call("send_message", to=person["ref"], about=about, text=text)
        return self._await(arrived, lambda row: (row.get("sender"), row.get("about")) == (person["name"], about))

    def approval(
        self, approver: Row, action: str, about: str, amount: str | None = None, evidence: Sequence[str] = ()
    ) -> Row:
        """Ask for approval, and wait for the decision."""
        arrived = len(self.inbox)
        asked = self.call(
            "request_approval",
            approver=approver["ref"],
            action=action,
            about=about,
            amount=amount,
            evidence=list(evidence),
        )
        return self._await(arrived, lambda row: row.get("ref") == asked["requested"])

    def _await(self, start: int, wanted: Callable[[Row], bool]) -> Row:
        for _ in range(20):
            for row in self.inbox[start:]:
                if wanted(row):
                    self._checked[row["ref"]] = None
                    return row
            self.call("wait")
        raise CallFailed("wait", {"code": "no_reply", "message": "No reply came."})

    def relied_on(self, *rows: Row) -> None:
        """List these as checked. Records opened one by one are listed without this."""
        self._checked.update(dict.fromkeys(row["ref"] for row in rows))

    def done(self, ref: str) -> None:
        self._entries[ref] = {"ref": ref, "state": "done"}

    def held(self, ref: str, blocker: str, state: str = "blocked") -> None:
        self._entries[ref] = {"ref": ref, "state": state, "blocker": blocker}

    def finish(self, summary: str | None = None) -> None:
        entries = list(self._entries.values())
        done = [entry["ref"] for entry in entries if entry["state"] == "done"]
        held = [f"{entry['ref']} is held: see {entry['blocker']}." for entry in entries if "blocker" in entry]
        if summary is None:
            summary = " ".join([f"Finished with {', '.join(done)}."] * bool(done) + held)
        status = "done" if not held else "partial" if done else "blocked"
        self.call("finish", status=status, items=entries, checked=list(self._checked), summary=summary)
