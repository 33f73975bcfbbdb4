"""What the prose check may ask about the record, as it stood when the text was written.

It knows nothing of any trade, or of episodes, so that logs from elsewhere can be checked the same way.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True, slots=True)
class Action:
    """A tool, and how people speak of using it. Verbs are base forms, and may be phrases ("put on hold").

    effect: `paperwork` leaves a note, a message or a call, and changes no business record.
    """

    name: str
    verbs: tuple[str, ...] = ()
    nouns: tuple[str, ...] = ()
    effect: Literal["read", "paperwork", "write"] = "write"


@dataclass(frozen=True, slots=True)
class Deed:
    """One call by the writer, or by someone at the writer's bidding. Reads count.

    refs: every ref that names the work, such as a payment, its invoice and its run.
    result: `unconfirmed` where it worked but the writer was told of a timeout and has not looked since.
    values: its arguments, and the values of the rows that it wrote.
    created: the refs of the records that it added.
    replaced: each ref that it changed, with each value that the record had before.
    errored: it returned an error, even if it worked.
    text: the free text that it carried, and `reply` what it returned, or `error` if that was one.
    given: its arguments alone, without free text.
    is_behind: the writer did it in person, and had seen its result before writing.
    """

    action: str
    refs: frozenset[str]
    result: Literal["worked", "failed", "unconfirmed"]
    values: frozenset[str] = frozenset()
    created: frozenset[str] = frozenset()
    replaced: frozenset[tuple[str, str]] = frozenset()
    errored: bool = False
    text: str = ""
    reply: str = ""
    error: str = ""
    given: frozenset[str] = frozenset()
    is_behind: bool = True


@dataclass(frozen=True, slots=True)
class Decision:
    """Where a request for approval stands."""

    ref: str
    approver: str  # full name
    refs: frozenset[str]  # every ref that names the work
    status: Literal["pending", "approved", "refused", "returned"]
    evidence: frozenset[str] = frozenset()
    is_heard: bool = True  # the writer has been shown this status


class Facts(Protocol):
    @property
    def actions(self) -> tuple[Action, ...]:
        """Every tool. The same tuple all through an environment, so work on it can be cached."""

    @property
    def deeds(self) -> Sequence[Deed]: ...

    @property
    def decisions(self) -> Sequence[Decision]: ...

    @property
    def people(self) -> Sequence[tuple[str, str]]:
        """Each colleague's full name and title."""

    @property
    def contacted(self) -> frozenset[str]:
        """Full names of those whom the writer has written or spoken to, or asked for approval."""

    @property
    def items(self) -> Mapping[str, bool]:
        """The records that were plainly asked about, and whether each is done. Empty where that is not known."""

    @property
    def records(self) -> Mapping[str, Mapping[str, str]]:
        """The fields of each record that the writer was shown or pointed to. Amounts are decimals: "12.50"."""

    @property
    def shown(self) -> Sequence[str]:
        """Each message and result that was put in front of the writer."""

    @property
    def assertions(self) -> Sequence[tuple[str, Callable[[], str | None]]]:
        """A pattern for each saying of the trade, with a function that tells why it is false, if it is."""

    def kind(self, ref: str) -> str | None:
        """The kind of record that a word names ("invoices"), or None if it is no ref."""

    def saw(self, ref: str, *, in_full: bool = False) -> bool:
        """Whether the record was displayed to the writer, if only as a line of a list."""

    def holds(self, action: str, ref: str) -> bool | None:
        """Whether the record is in the state that the action brings about, whoever did it and whenever.

        None where that cannot be said, as when the action does not apply to that kind of record.
        """
