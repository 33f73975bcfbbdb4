"""The ledger as the gate reads it: every entry that a decision rests on has its signature and its rule checked."""

import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from secondweek._errors import SecondweekError
from secondweek._gate import charter, rules
from secondweek._gate.charter import Charter, key_needs
from secondweek._gate.dossier import Dossier, Revision
from secondweek._gate.needs import Need, Refused
from secondweek._gate.policy import Policy
from secondweek._ledger.database import Unreachable
from secondweek._ledger.entries import TRAINING, Damaged, Entry
from secondweek._ledger.keys import Key
from secondweek._ledger.store import Ledger

RELEASE = "release"  # the promotion of a checkpoint
Body = dict[str, Any]
_SECONDS_TO_GET_A_TURN = 300
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError)


class Book:
    """Not for use from two threads at once."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self._charter = Charter()
        self._dossiers: dict[str, Dossier] = {}

    @property
    def charter(self) -> Charter:
        for stored in self.ledger.stored(after=self._charter.read_to, kinds=charter.KINDS):
            self.accept(stored.checked())
        if not self._charter.read_to:
            raise Unreachable(
                f"The ledger at {self.ledger.place} is empty. Start it with `secondweek gate init --key FILE`."
            )
        return self._charter

    @property
    def policy(self) -> Policy:
        return self.charter.policy

    def dossier(self, environment: str) -> Dossier:
        dossier = self._dossiers.setdefault(environment, Dossier(environment))
        if new := list(self.ledger.stored(after=dossier.read_to, environment=environment)):
            _ = self.charter  # read second, so that it reaches at least as far
        for stored in new:
            self.accept(stored.checked())
        return dossier

    def find(self, digest: str) -> Revision | None:
        """By its whole digest, or by six or more characters that start one."""
        if not re.fullmatch(r"[0-9a-f]{6,64}", digest):
            return None
        found = self.ledger.revisions_from(digest)
        if len(found) > 1:
            raise SecondweekError(f"{len(found)} revisions start with {digest}. Give more of it.")
        return next((self.dossier(environment).revisions.get(whole) for whole, environment in found), None)

    def accept(self, entry: Entry) -> None:
        """Takes in the next entry of its subject, unless that entry should never have been made."""
        with _as_damage(entry):
            if needs := self._needs(entry):
                raise Damaged(f"entry {entry.number} ({entry.kind}) breaks a rule. {needs[0].why}")
            if entry.kind in charter.KINDS:
                self._charter.apply(entry)
            elif entry.kind in rules.KINDS:
                person = self._charter.before(entry.number).signers.holder(entry.key, entry.time)
                assert person
                self._dossiers[entry.environment].apply(entry, person)

    def append(
        self, key: Key, kind: str, body: Body | Callable[[], Body], environment: str = "", revision: str = ""
    ) -> Entry:
        """Checks, signs and adds. If anything else is added meanwhile, all three are done again.

        A `body` that depends on the ledger is a function, and so is made again too.
        """
        deadline, pause = time.monotonic() + _SECONDS_TO_GET_A_TURN, 0.002
        while time.monotonic() < deadline:
            entry = self.draft(key, kind, body, environment, revision)
            if self.ledger.add([(entry, key.sign(entry.text().encode()))]):
                return entry
            time.sleep(random.uniform(0, pause := min(2 * pause, 0.25)))
        raise SecondweekError("Others kept writing to the ledger while this was signed. Put your key in ssh-agent.")

    def draft(
        self, key: Key, kind: str, body: Body | Callable[[], Body], environment: str = "", revision: str = ""
    ) -> Entry:
        """The next entry, unsigned. Raises `Refused` if the rules do not allow it."""
        head = self.ledger.head()  # first, so that whatever is read later cannot be older
        if head:
            _ = self.charter
        if environment:
            self.dossier(environment)
        number, previous = (head.number + 1, head.hash) if head else (1, "")
        fields = body() if callable(body) else body
        entry = Entry(number, previous, self.ledger.now(), key.fingerprint, kind, environment, revision, fields)
        if needs := self._needs(entry):
            raise Refused(needs)
        return entry

    def _needs(self, entry: Entry) -> list[Need]:
        if (entry.kind in rules.KINDS) != bool(entry.environment):
            raise KeyError(entry.kind)
        if entry.kind in charter.KINDS:
            return self._charter.needs(entry)
        if not self._charter.read_to:
            return [Need("ledger", "No policy comes before it.")]
        policy = self._charter.before(entry.number)
        if entry.kind in (TRAINING, RELEASE):
            return key_needs(policy, entry.key, entry.time)
        dossier = self._dossiers.setdefault(entry.environment, Dossier(entry.environment))
        return rules.needs_of(entry, policy, dossier)


@contextmanager
def _as_damage(entry: Entry) -> Iterator[None]:
    try:
        yield
    except _MALFORMED:
        raise Damaged(f"entry {entry.number} ({entry.kind}) is malformed, or refers to what is not there.") from None
