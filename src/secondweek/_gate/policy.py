"""The policy: a TOML file and a list of signers. The copy in force is the one in the ledger."""

import difflib
import tomllib
from functools import lru_cache
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from secondweek._errors import SecondweekError
from secondweek._ledger.entries import canonical, digest_of
from secondweek._ledger.signers import Person, Signers

FORMAT = 1
Count = Annotated[int, Field(ge=1, le=10**9)]
Limit = Annotated[int, Field(ge=0, le=10**9)]
Amount = Annotated[float, Field(ge=0, le=10**12)]
Share = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class People(_Section):
    reviews: Count = 1
    machines: list[str] = []
    runners: list[str] = []


class Preflight(_Section):
    seeds: Count | None = None
    attacks: Count | None = None
    minutes: Annotated[Amount, Field(gt=0)] = 60


class Canary(_Section):
    fewest_episodes: Count = 100
    most_episodes: Count = 2_000
    minutes: Annotated[Amount, Field(gt=0)] = 120
    compared: Count = 20
    window: Count = 50
    alerts: Share = 0.1
    suspicious_calls: Share = 0.2
    disagreement: Share = 0.1
    reward_jump: Share = 0.5
    regression: Share = 0.1


class Proxy(_Section):
    promotes: bool = False
    covers: list[str] = []


class Overrides(_Section):
    most_days: Count = 90
    flag_at: Count = 3
    confirmed_high: bool = False
    accept_rulings: bool = False


class Debt(_Section):
    unreviewed: Limit = 50
    overrides: Limit = 20
    recertify_days: Count = 90
    ungated_hours: Amount = 24
    window_days: Count = 90


class Rules(_Section):
    format: Count = FORMAT
    people: People = People()
    teams: dict[str, list[str]] = {}
    preflight: Preflight = Preflight()
    canary: Canary = Canary()
    proxy: Proxy = Proxy()
    overrides: Overrides = Overrides()
    debt: Debt = Debt()


class Policy:
    def __init__(self, text: str, signers: str, sources: tuple[str, str] = ("The policy", "The signers")) -> None:
        self.text, self.signers_text = text, signers
        self.rules = _rules(text, sources[0])
        self.signers = Signers(signers, sources[1])
        self._check(sources)

    def terms(self, section: str) -> str:
        """Evidence is bound to this digest. It covers what was written, so a new default does not void evidence."""
        return digest_of(canonical(getattr(self.rules, section).model_dump(exclude_unset=True)).encode())[:16]

    def is_machine(self, person: Person) -> bool:
        return person.is_named(self.rules.people.machines)

    def may_run_checks(self, person: Person) -> bool:
        return not self.rules.people.runners or person.is_named(self.rules.people.runners)

    @property
    def people(self) -> list[Person]:
        return [person for person in self.signers.people if not self.is_machine(person)]

    def teams_of(self, person: Person) -> list[str]:
        """Someone in no team is a team of one."""
        return [team for team, names in self.rules.teams.items() if person.is_named(names)] or [person.name]

    def _check(self, sources: tuple[str, str]) -> None:
        people, canary = self.rules.people, self.rules.canary
        for name in (*people.machines, *people.runners, *(n for names in self.rules.teams.values() for n in names)):
            if not self.signers.named(name):
                raise SecondweekError(f"{sources[0]} names {name!r}, who is not a signer. Add them, or mend the name.")
        if not self.people:
            raise SecondweekError(f"{sources[1]} lists no person. Add a line: NAME ssh-ed25519 AAAA...")
        if not 2 * canary.window <= canary.fewest_episodes <= canary.most_episodes:
            raise SecondweekError(
                f"In {sources[0]}, canary.fewest_episodes must be from twice canary.window up to "
                "canary.most_episodes, or a jump in reward could not be seen. Change one of them."
            )


@lru_cache(maxsize=64)
def policy_of(text: str, signers: str) -> Policy:
    return Policy(text, signers)


def _rules(text: str, source: str) -> Rules:
    try:
        fields = tomllib.loads(text)
        if isinstance(version := fields.get("format"), int) and version > FORMAT:
            raise SecondweekError(
                f"{source} is in format {version}, and this secondweek reads up to {FORMAT}. Upgrade it."
            )
        return Rules.model_validate(fields)
    except tomllib.TOMLDecodeError as error:
        raise SecondweekError(f"{source} is not valid TOML: {error}. Mend it there.") from None
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        if first["type"] != "extra_forbidden":
            raise SecondweekError(f"In {source}, {name} is {first['input']!r:.40}. {first['msg']}.") from None
        known = [
            f"{section}.{key}" for section, keys in Rules().model_dump().items() if section != "format" for key in keys
        ]
        meant = difflib.get_close_matches(name, [*known, *Rules.model_fields], 1)
        mend = f"Did you mean {meant[0]}?" if meant else "Take it out."
        raise SecondweekError(f"In {source}, {name} is not a setting. {mend}") from None
