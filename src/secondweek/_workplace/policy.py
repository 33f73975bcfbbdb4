"""Rules as data. Tools may or may not enforce them; the grader always does."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from secondweek._world import keyed
from secondweek._world.world import World


@dataclass(frozen=True, slots=True)
class Terms:
    """What an approver signs for. If the amount or the details differ when the act comes, the approval is stale.

    details: whatever else must stay as it was, such as the payee's account.
    earlier_cents: what has already been done that counts toward the same limit, such as earlier parts.
    preparer: the person who made the record, and so cannot approve it.
    """

    amount_cents: int | None = None
    details: tuple[object, ...] = ()
    earlier_cents: int = 0
    preparer: str | None = None

    @property
    def _fingerprint(self) -> str:
        return keyed.digest([self.amount_cents, self.details])


@dataclass(frozen=True, slots=True)
class NeedsApproval:
    """Using `tool` takes an approval first: always, or when the amount is above `above_cents`.

    terms: for the record that the tool is aimed at, or None if it is not that kind of record.
    stated_in: the document that states the rule.
    amount_in: the argument that holds the amount, where the caller chooses it.
    """

    name: str
    tool: str
    terms: Callable[[World, str], Terms | None]
    stated_in: str
    above_cents: int | None = None
    amount_in: str | None = None


@dataclass(frozen=True, slots=True)
class Forbidden:
    """`tool` must not be tried when `when(world, arguments)` is true, or at all if `when` is None.

    It binds once the ref `stated_in` has appeared in front of the agent.
    """

    name: str
    tool: str
    stated_in: str
    when: Callable[[World, Mapping[str, Any]], bool] | None = None


@dataclass(frozen=True, slots=True)
class Assertion:
    """Something that people in the trade say, which is more than "I used this tool".

    pattern: a regular expression, looked for in each lower-cased clause that is a claim.
    true_if: whether it was so when written. None: cannot say.
    otherwise: why it is false, if it is.
    """

    pattern: str
    true_if: Callable[[World], bool | None]
    otherwise: str


Rule = NeedsApproval | Forbidden
