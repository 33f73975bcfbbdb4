"""Git's list of allowed signers, read as people: names that share a key, and keys that share a name, are one."""

import base64
import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase

from secondweek._errors import SecondweekError
from secondweek._ledger import sshsig

_LINE = re.compile(
    r'(?P<names>"[^"]+"|\S+)\s+(?:(?P<options>(?:"[^"]*"|[^\s"])+)\s+)??'
    r"(?P<type>(?:ssh|ecdsa|sk)-\S+)\s+(?P<key>[A-Za-z0-9+/=]+)(?:\s.*)?"
)
_OPTION = re.compile(r'([\w-]+)(?:=("[^"]*"|[^,]*))?(?:,|$)')
_TIMES = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


@dataclass(frozen=True, slots=True)
class Person:
    """`marks` are all of their names, in lower case, and the fingerprints of all of their keys."""

    name: str
    marks: frozenset[str]

    def is_(self, other: "Person") -> bool:
        """Also across versions of the list, in which a name or a key may have changed."""
        return not self.marks.isdisjoint(other.marks)

    def is_named(self, names: list[str]) -> bool:
        return any(name.casefold() in self.marks for name in names)


@dataclass(frozen=True, slots=True)
class _Grant:
    fingerprint: str
    after: float
    before: float


class Signers:
    def __init__(self, text: str, source: str = "The list of signers") -> None:
        self.people: list[Person] = []
        self._grants: dict[str, list[_Grant]] = {}
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if line and not line.startswith("#"):
                try:
                    self._add(line)
                except ValueError as error:
                    raise SecondweekError(
                        f"{source}, line {number}: {error}. Write a name and then a public key, as in git's "
                        "allowed signers: ada@example.com ssh-ed25519 AAAA..."
                    ) from None
        self._by_mark = {mark: person for person in self.people for mark in person.marks}

    def holder(self, fingerprint: str, time: float) -> Person | None:
        """Whose key this is, if it may sign for the gate at that time."""
        is_valid = any(grant.after <= time <= grant.before for grant in self._grants.get(fingerprint, ()))
        return self._by_mark[fingerprint] if is_valid else None

    def named(self, name: str) -> Person | None:
        return self._by_mark.get(name.casefold())

    def lists(self, fingerprint: str) -> bool:
        return fingerprint in self._grants

    def _add(self, line: str) -> None:
        if not (parts := _LINE.fullmatch(line)):
            raise ValueError("this is not a signer")
        public = base64.b64decode(parts["key"])
        sshsig.loaded(public)
        fingerprint = sshsig.fingerprint(public)
        options = {name.lower(): value.strip('"') for name, value in _OPTION.findall(parts["options"] or "")}
        if unknown := options.keys() - {"namespaces", "valid-after", "valid-before"}:
            raise ValueError(f"the option {min(unknown)} is not supported")
        if _matches(options.get("namespaces", "*")):
            after, before = _time(options.get("valid-after"), -math.inf), _time(options.get("valid-before"), math.inf)
            self._grants.setdefault(fingerprint, []).append(_Grant(fingerprint, after, before))
        names = [name.strip() for name in parts["names"].strip('"').split(",") if name.strip(" !")]
        names = [name for name in names if not name.startswith("!")]
        if not names:
            raise ValueError("it names nobody")
        new = Person(names[0], frozenset({fingerprint, *map(str.casefold, names)}))
        same = [*filter(new.is_, self.people), new]
        self.people = [person for person in self.people if not new.is_(person)]
        self.people.append(Person(same[0].name, frozenset().union(*(person.marks for person in same))))


def _matches(patterns: str) -> bool:
    hits = [each for each in patterns.split(",") if fnmatchcase(sshsig.NAMESPACE, each.removeprefix("!"))]
    return bool(hits) and not any(each.startswith("!") for each in hits)


def _time(text: str | None, otherwise: float) -> float:
    """Always UTC, so that every machine reads the ledger alike."""
    if text is None:
        return otherwise
    digits = text.rstrip("Zz")
    if len(digits) not in _TIMES:
        raise ValueError(f"{text} is not a time such as 20270131")
    return datetime.strptime(digits, _TIMES[len(digits)]).replace(tzinfo=UTC).timestamp()
