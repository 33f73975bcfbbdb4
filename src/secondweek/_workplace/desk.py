"""What a tool is given: the world, the clock, and the plumbing that most tools need."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, time, timedelta
from typing import Any

from secondweek._workplace.display import Preview
from secondweek._workplace.people import Event, Person
from secondweek._workplace.state import State
from secondweek._workplace.tools import Invalid
from secondweek._workplace.workplace import AGENT
from secondweek._world import keyed
from secondweek._world.rows import Row, quoted, where_clause

PAGE_SIZE = 10
_DAY_STARTS = time(9)


class Desk:
    def __init__(self, state: State, actor: str, purpose: str) -> None:
        self.world = state.world
        self._state = state
        self._scene = state.scene
        self._actor = actor
        self._purpose = purpose

    @property
    def user(self) -> str:
        """The name of whoever is acting."""
        return AGENT if self._actor == AGENT else self._scene._people[self._actor].name

    @property
    def today(self) -> str:
        """The working date. It stays put however long the agent waits, so that waiting changes no entry."""
        return self._scene.company.today.isoformat()

    @property
    def now(self) -> str:
        opening = datetime.combine(self._scene.company.today, _DAY_STARTS)
        return (opening + timedelta(minutes=self._state.minute)).isoformat(" ", "minutes")

    def add(self, table: str, prefix: str, /, **row: Any) -> Row:
        """Insert a row. Its ref follows from the tool and its subject, so other calls do not shift it."""
        return self.world.insert(table, ref=self._new_ref(prefix), **row)

    def require(self, table: str, ref: str) -> Row:
        """The row, or an error for the agent."""
        if (row := self.world.get(ref, table)) is not None:
            return row
        actual = self.world.table_of(ref)
        hint = f" It is in {actual.replace('_', ' ')}." if actual not in (None, table) else ""
        raise Invalid(f"{ref[:60]!r} was not found in {table.replace('_', ' ')}.{hint}")

    def notes(self, ref: str) -> list[Row] | None:
        return self.world.query("SELECT * FROM notes WHERE about = ? ORDER BY written_at, ref", ref) or None

    def search(
        self,
        table: str,
        where: Mapping[str, object],
        *,
        order: str,
        page: int = 1,
        text: str | None = None,
        text_in: Sequence[str] = (),
        preview: Sequence[str] = (),
    ) -> Row:
        """One page of rows. Filters that are None are ignored; every word of `text` must be in `text_in`.

        `order` is SQL, so never build it from an argument. With `preview`, only those columns are listed.
        """
        clause, values = where_clause(table, {name: v for name, v in where.items() if v is not None})
        haystack = " || ' ' || ".join(f"coalesce({quoted(name)}, '')" for name in text_in)
        for word in (text or "").split()[:12]:
            clause += f" AND instr(lower({haystack}), lower(?))"
            values.append(word)
        columns = ", ".join(map(quoted, ("ref", *preview))) if preview else "*"
        rows = self.world.query(
            f"SELECT {columns} FROM {quoted(table)} WHERE {clause} ORDER BY {order}, ref LIMIT ? OFFSET ?",
            *values,
            PAGE_SIZE + 1,
            (page - 1) * PAGE_SIZE,
        )
        found = [Preview(row) for row in rows[:PAGE_SIZE]] if preview else rows[:PAGE_SIZE]
        return {"results": found, "next_page": page + 1 if len(rows) > PAGE_SIZE else None}

    def outside(self, key: str, fetch: Callable[[], Any]) -> Any:
        """The one port for what is not deterministic. The answer is JSON, kept in the journal for replay."""
        entry = f"{key}#{self._state.nth(f'outside {key}')}"
        if entry not in self._state.journal:
            self._state.journal[entry] = json.loads(json.dumps(fetch(), allow_nan=False))
        return json.loads(json.dumps(self._state.journal[entry]))

    def _new_ref(self, prefix: str) -> str:
        return keyed.fresh_ref(prefix, f"{self._scene._key} {self._purpose}", self._scene_or_world_has)

    def _scene_or_world_has(self, ref: str) -> bool:
        return ref in self._scene._reserved or self.world.table_of(ref) is not None

    def _person(self, who: str) -> Person:
        wanted = who.strip().casefold()
        for person in self._scene._people.values():
            if wanted in (person.ref.casefold(), person.name.casefold(), person.title.casefold()):
                return person
        raise Invalid(f"Nobody called {who[:60]!r} works here. See list_people.")

    def _must_exist(self, ref: str) -> None:
        if self.world.get(ref) is None:
            raise Invalid(f"No record has the ref {ref[:60]!r}.")

    def _message(self, recipient: str, body: str, about: str | None, ref: str | None = None) -> Row:
        return self.world.get(ref, "messages") or self.world.insert(
            "messages",
            ref=ref or self._new_ref("MSG"),
            sent_at=self.now,
            sender=self.user,
            recipient=recipient,
            subject=f"Re: {about}" if about else "Re: your request",
            about=about,
            body=body,
        )

    def _expect(self, person: Person, happen: "Callable[[Desk], Row | None]") -> None:
        """The person responds at once or, with the coordination layer, when they get to it."""
        late = self._scene.has("coordination") and person.ref not in self._scene._away
        delay = 20 + keyed.number(self._scene._key, "delay", person.ref) % 70 if late else 0
        self._state.events.append(Event(person.ref, happen, self._state.minute + delay, cause=self._state.step))
