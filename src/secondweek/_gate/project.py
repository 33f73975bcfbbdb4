"""Finds a project's gate. Nothing here imports SQLAlchemy until a ledger is opened."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from secondweek._errors import SecondweekError
from secondweek._extras import need
from secondweek._gate.needs import Need, Refused

if TYPE_CHECKING:
    from secondweek._gate.book import Book
    from secondweek._ledger.keys import Key
    from secondweek._ledger.store import Ledger

FORMAT = 1
POLICY, SIGNERS = "gate-policy.toml", "gate-signers"
FOLDER = Path(".secondweek", "gate")
LEDGER_VARIABLE, KEY_VARIABLE, HEAD_VARIABLE = "SECONDWEEK_LEDGER", "SECONDWEEK_KEY", "SECONDWEEK_LEDGER_HEAD"
_MEMORY = "memory.json"


@dataclass(frozen=True, slots=True)
class Project:
    """This machine remembers the project's ledger, the newest entry that it saw there, and the last key's path."""

    root: Path

    @classmethod
    def around(cls, start: Path | None = None) -> "Project":
        """The nearest folder upwards that has a gate, or else this one."""
        start = (start or Path.cwd()).resolve()
        return next((each for each in map(cls, (start, *start.parents)) if each.has_gate), cls(start))

    @property
    def has_gate(self) -> bool:
        return (self.root / POLICY).exists() or (self.root / FOLDER).exists()

    @property
    def is_gated(self) -> bool:
        return self.has_gate or bool(os.environ.get(LEDGER_VARIABLE))

    def place(self, given: str | os.PathLike[str] | None = None) -> str:
        own = self._own_ledger()
        usual = own if "://" in own else self.root / own
        return os.fspath(given or os.environ.get(LEDGER_VARIABLE) or usual)

    def key(self, given: str | os.PathLike[str] | None, *, or_last: bool = False) -> "Key":
        need("gate", "cryptography")
        from secondweek._ledger.keys import read_key

        path = given or os.environ.get(KEY_VARIABLE) or (self._memory().get("key") if or_last else None)
        if not path:
            raise SecondweekError(f"This has to be signed. Name your SSH key with --key, or in {KEY_VARIABLE}.")
        return read_key(path)

    @contextmanager
    def open(
        self, given: str | os.PathLike[str] | None = None, *, create: bool = False, check: bool = True
    ) -> Iterator["Book"]:
        need("gate", "sqlalchemy", "alembic", "cryptography")
        from secondweek._gate.book import Book
        from secondweek._ledger.entries import Damaged
        from secondweek._ledger.store import Ledger

        with Ledger(self.place(given), create=create) as ledger:
            if check and not ledger.is_unbroken():
                raise Damaged("an entry was removed.")
            for loss in self.losses(ledger) if check else ():
                raise Damaged(loss)
            try:
                yield Book(ledger)
            finally:
                with suppress(SecondweekError):
                    if check and (head := ledger.head()):
                        memory, name = self._memory(), self.name_of(ledger)
                        self.remember(
                            heads=memory.get("heads", {}) | {name: head.hash},
                            firsts=memory.get("firsts", {}) | {name: _first_hash(ledger)},
                        )

    @contextmanager
    def unreachable_means_no(self) -> Iterator[None]:
        need("gate", "sqlalchemy")
        from secondweek._ledger.database import Unreachable
        from secondweek._ledger.entries import Damaged

        try:
            yield
        except (Unreachable, Damaged) as error:
            raise Refused([Need("ledger", str(error))]) from None

    def losses(self, ledger: "Ledger", head: str | None = None) -> Iterator[str]:
        """A chain cannot show that its own end was cut off. Only a hash that was kept elsewhere can."""
        memory, own = self._memory(), self._own_ledger()
        # A copy under another name starts as the project's own ledger does, and must not lag behind it.
        is_copy = own in memory.get("firsts", {}) and memory["firsts"][own] == _first_hash(ledger)
        for name in dict.fromkeys([self.name_of(ledger), *([own] if is_copy else [])]):
            if (seen := memory.get("heads", {}).get(name)) and not ledger.holds(seen):
                yield (
                    f"the entry {seen[:12]}, which this machine once saw, is gone: the ledger was cut short or "
                    f"replaced, or is an old copy. If that was meant, delete {self.root / FOLDER / _MEMORY}."
                )
        if (head := head or os.environ.get(HEAD_VARIABLE)) and not ledger.holds(head.strip().lower()):
            yield f"it has no entry with the hash {head}: it was cut short, or is another ledger."

    def remember(self, **fields: Any) -> None:
        """Only in a project that has a gate, and not if its folder is read-only."""
        memory, path = self._memory(), self.root / FOLDER / _MEMORY
        if self.has_gate and memory | fields != memory:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                draft = path.with_name(f"{_MEMORY}.{os.urandom(6).hex()}")
                draft.write_text(json.dumps(memory | fields | {"format": FORMAT}, indent=1) + "\n")
                draft.replace(path)

    def name_of(self, ledger: "Ledger") -> str:
        """From the project's folder, so that the project can move."""
        return self.relative(Path(ledger.place)) if ledger.database.is_sqlite else ledger.place

    def relative(self, path: Path) -> str:
        path = path.resolve()
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    def _own_ledger(self) -> str:
        return self._memory().get("ledger") or (FOLDER / "ledger.sqlite").as_posix()

    def _memory(self) -> dict[str, Any]:
        path = self.root / FOLDER / _MEMORY
        try:
            memory: dict[str, Any] = json.loads(path.read_bytes())
            if memory["format"] > FORMAT:
                raise SecondweekError(f"{path} was written by a newer secondweek. Upgrade this one.")
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (ValueError, KeyError, TypeError):
            raise SecondweekError(f"{path} is damaged. Delete it.") from None
        return memory


def _first_hash(ledger: "Ledger") -> str | None:
    first = ledger.find(number=1)
    return first.hash if first else None
