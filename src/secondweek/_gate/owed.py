"""Review debt, as plain data for a page or a command."""

from dataclasses import dataclass

from secondweek._gate.needs import Need


@dataclass(frozen=True, slots=True)
class Unreviewed:
    environment: str
    revision: str
    author: str
    days: int


@dataclass(frozen=True, slots=True)
class Overridden:
    """`state` is standing, waiting (for its second reviewer) or expired. `expires` is in seconds since 1970."""

    number: int
    environment: str
    revision: str
    warnings: list[str]
    owner: str
    seconded_by: str | None
    reason: str
    expires: int
    state: str


@dataclass(frozen=True, slots=True)
class Repeated:
    team: str
    kind: str
    count: int


@dataclass(frozen=True, slots=True)
class Certified:
    """`revision` is the known-good one, and `days` the time since it was certified. Both are None if there is none."""

    environment: str
    revision: str | None
    days: int | None
    overdue: bool
    frozen: bool


@dataclass(frozen=True, slots=True)
class Exposed:
    """`environment` is None for files that were never submitted."""

    environment: str | None
    revision: str
    hours: float
    runs: int


@dataclass(frozen=True, slots=True)
class Debt:
    """`limits` are the policy's. `refusals` stop all new training; an overdue environment stops only its own."""

    time: int
    limits: dict[str, float]
    unreviewed: list[Unreviewed]
    overrides: list[Overridden]
    repeated: list[Repeated]
    environments: list[Certified]
    hours: float
    ungated_hours: float
    ungated: list[Exposed]
    refusals: list[Need]
