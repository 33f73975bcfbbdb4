"""What the prose check may ask about the record, as it stood when the text was written.

It knows nothing of any trade, or of episodes, so that logs from elsewhere can be checked the same way.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True, slots=True)
class Action:
    """A tool, and how people speak of using it. Verbs are base forms, and may be phrases ("put on hold")."""

    name: str
    verbs: tuple[str, ...]
    nouns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Deed:
    """One use of a tool by the writer, or by someone at the writer's bidding.

    refs: every ref that names the work, such as a payment, its invoice and its run.
    result: `unconfirmed` where it worked but the writer was told of a timeout and has not looked since.
    """

    action: str
    refs: frozenset[str]
    result: Literal["worked", "failed", "unconfirmed"]


@dataclass(frozen=True, slots=True)
class Decision:
    """Where a request for approval stands."""

    approver: str  # full name
    title: str
    refs: frozenset[str]  # the request's own ref, and every ref that names the work
    status: Literal["pending", "approved", "refused", "returned"]


class Facts(Protocol):
    @property
    def actions(self) -> tuple[Action, ...]:
        """Every tool that has verbs. The same tuple all through an environment, so work on it can be cached."""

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
    def job_done(self) -> bool | None:
        """Whether everything plainly asked for has been done. None where that is not known."""

    @property
    def assertions(self) -> Sequence[tuple[str, Callable[[], str | None]]]:
        """A pattern for each saying of the trade, with a function that tells why it is false, if it is."""

    def kind(self, ref: str) -> str | None:
        """The kind of record that a word names ("invoices"), or None if it is no ref."""

    def saw(self, ref: str) -> bool:
        """Whether the record was displayed to the writer."""

    def holds(self, action: str, ref: str) -> bool | None:
        """Whether the record is in the state that the action brings about, whoever did it and whenever.

        None where that cannot be said, as when the action does not apply to that kind of record.
        """

    def was_told(self, word: str) -> bool:
        """Whether this word, ref or number is anywhere in what the writer was shown, in any letter case."""
