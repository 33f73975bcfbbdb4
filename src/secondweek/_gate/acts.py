"""The gate's verbs that only sign something. Each raises `Refused` if the rules say no."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from fnmatch import fnmatchcase
from pathlib import Path

from secondweek import _tables
from secondweek._errors import SecondweekError
from secondweek._gate.book import Book
from secondweek._gate.dossier import Dossier, Revision
from secondweek._gate.evidence import Evidence
from secondweek._gate.needs import DAY, Need, Refused, gate_command, short
from secondweek._gate.policy import Policy
from secondweek._gate.project import POLICY, SIGNERS
from secondweek._ledger.entries import Entry, digest_of
from secondweek._ledger.keys import Key


def policy_in(folder: Path) -> Policy:
    return Policy(_tables.read_text(folder / POLICY), _tables.read_text(folder / SIGNERS), (POLICY, SIGNERS))


def start(book: Book, key: Key, policy: Policy) -> Entry:
    return book.append(key, "init", {"policy": policy.text, "signers": policy.signers_text})


def propose(book: Book, key: Key, policy: Policy) -> Entry:
    if (policy.text, policy.signers_text) == (book.policy.text, book.policy.signers_text):
        raise SecondweekError(f"That is the policy in force. Edit {POLICY} or {SIGNERS} first.")
    return book.append(key, "propose", {"policy": policy.text, "signers": policy.signers_text})


def second(book: Book, key: Key, number: int) -> Entry:
    """Of a proposed policy or an override, by the number of its entry."""
    stored = book.ledger.find(number=number) if 0 < number < 2**31 else None
    if stored is None or stored.kind not in ("propose", "override"):
        raise SecondweekError(f"Entry {number} is not a proposed policy or an override. See `secondweek gate status`.")
    if stored.kind == "propose":
        return book.append(key, "adopt", {"proposal": number})
    return book.append(key, "second", {"override": number}, stored.environment, stored.revision)


def review(book: Book, key: Key, revision: Revision, *, approves: bool = True, note: str = "") -> Entry:
    return book.append(key, "review", {"approves": approves, "note": note}, revision.environment, revision.digest)


def override(
    book: Book,
    key: Key,
    revision: Revision,
    warnings: Sequence[str],
    *,
    evidence: Sequence[tuple[str, bytes]],
    reason: str,
    expires: int,
    owner: str | None = None,
) -> Entry:
    """`warnings` are ids, in which `*` stands for any text. It covers those that are there now, and no later ones."""
    chosen: dict[str, str] = {}
    for name in warnings:
        matching = [each for each in revision.cautions.values() if each.id == name or fnmatchcase(each.id, name)]
        if not matching:
            known = ", ".join(revision.cautions) or "none"
            raise SecondweekError(f"{short(revision.digest)} has no warning {name!r}. It has: {known}.")
        chosen |= {each.id: each.kind for each in matching}
    signers = book.policy.signers
    person = signers.named(owner) if owner else signers.holder(key.fingerprint, book.ledger.now())
    attached = {digest_of(data): name for name, data in evidence if data.strip()}
    named = person.name if person else owner or ""
    body = {"warnings": chosen, "owner": named, "reason": reason, "evidence": attached, "expires": expires}
    book.draft(key, "override", body, revision.environment, revision.digest)
    book.ledger.put(*(data for _, data in evidence))
    return book.append(key, "override", body, revision.environment, revision.digest)


def certify(book: Book, key: Key, revision: Revision, verb: str) -> Entry:
    """`verb` is promote or recertify."""
    return book.append(key, verb, {}, revision.environment, revision.digest)


def recall(book: Book, key: Key, revision: Revision, reason: str) -> Entry:
    return book.append(key, "recall", {"reason": _sentence(reason)}, revision.environment, revision.digest)


def freeze(book: Book, key: Key, dossier: Dossier, reason: str) -> Entry:
    return book.append(key, "freeze", {"reason": _sentence(reason)}, dossier.name)


def thaw(book: Book, key: Key, dossier: Dossier) -> Entry:
    if not dossier.freezes:
        raise SecondweekError(f"{dossier.name} is not frozen.")
    return book.append(key, "thaw", {}, dossier.name)


def way_back(book: Book, dossier: Dossier) -> Revision | None:
    """The latest revision that was known-good before, and against which nothing stands."""
    policy, now = book.policy, book.ledger.now()
    earlier = (each for each in reversed(dossier.promoted) if each is not dossier.known_good and not each.is_recalled)
    return next((each for each in earlier if not Evidence(each, policy, now).open_warnings()), None)


def roll_back(book: Book, key: Key, dossier: Dossier, to: Revision | None = None) -> Entry:
    if to and to.environment != dossier.name:
        raise SecondweekError(f"{short(to.digest)} is a revision of {to.environment}. Give one of {dossier.name}.")
    if (to := to or way_back(book, dossier)) is None:
        why = f"{dossier.name} has no earlier known-good revision that is not recalled and has no open warning."
        raise Refused([Need("promote", why, gate_command("status", dossier.name, signed=False))])
    return book.append(key, "rollback", {}, dossier.name, to.digest)


def expiry(text: str, now: int) -> int:
    """A number of days, or a date, on which it ends at 00:00 UTC."""
    if days := re.fullmatch(r"(\d{1,5}) ?d(?:ays?)?", text.strip()):
        return now + int(days[1]) * DAY
    try:
        return int(datetime.combine(date.fromisoformat(text.strip()), time(), UTC).timestamp())
    except ValueError:
        raise SecondweekError(f"--expires is {text!r}. Give days, such as 30d, or a date such as 2027-01-31.") from None


def _sentence(reason: str) -> str:
    reason = reason.strip() or "No reason was given"
    return reason if reason.endswith((".", "!", "?")) else f"{reason}."
