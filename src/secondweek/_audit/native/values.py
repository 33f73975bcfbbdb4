"""Makes up plausible arguments for any tool, from its schema, the world and what the solutions passed."""

import random
import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from secondweek._audit.native.lab import Lab
from secondweek._audit.native.script import Call, Script
from secondweek._workplace.tools import Tool
from secondweek._workplace.workplace import OFFICE_TABLES
from secondweek._world.money import cents, decimal
from secondweek._world.rows import quoted

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_AMOUNT = re.compile(r"\d+\.\d\d")
_TEXT_NAMES = re.compile(r"text|note|reason|message|comment|memo|body|summary|description|reply|explanation")


def is_own(tool: Tool) -> bool:
    """The environment's, as opposed to one that every workplace has."""
    return not tool.function.__module__.startswith("secondweek._workplace")


def parameters(tool: Tool) -> dict[str, dict[str, Any]]:
    """Each parameter's schema, with "or null" folded away."""
    found = tool.schema["parameters"].get("properties", {})
    return {name: (schema.get("anyOf") or [{}])[0] | schema for name, schema in found.items()}


def required(tool: Tool) -> list[str]:
    return list(tool.schema["parameters"].get("required", ()))


def is_text(tool: Tool, name: str) -> bool:
    schema = parameters(tool).get(name, {})
    return name in tool.prose or (
        schema.get("type") == "string" and "enum" not in schema and bool(_TEXT_NAMES.search(name))
    )


class Values:
    def __init__(self, lab: Lab, rng: random.Random, known_tables: dict[tuple[str, str], str]) -> None:
        self._lab, self._world, self._rng = lab, lab.world, rng
        self._known_tables = known_tables  # for a tool's parameter, the table whose refs it takes
        self._examples: dict[tuple[str, str], Any] = {}
        for trial in (lab.twin.alternative, lab.twin.reference, lab.alternative, lab.reference):
            for call in trial.script:
                for name, value in call.arguments.items():
                    self._examples[call.tool, name] = self._examples["", name] = value
                    if isinstance(value, str) and (table := trial.history.end.table_of(value)):
                        known_tables.setdefault((call.tool, name), table)

    @cached_property
    def _task_refs(self) -> list[str]:
        return [change.ref for change in self._world._changes if change.after]

    def refs_in(self, table: str, count: int = 2) -> list[str]:
        """A few of the task's own rows, and a few of the company's."""
        own = [ref for ref in self._task_refs if self._world.table_of(ref) == table]
        start = self._rng.random()
        rows = self._world.query(f"SELECT ref FROM {quoted(table)} ORDER BY ref LIMIT 200")
        others = [rows[int((start + n / count) % 1 * len(rows))]["ref"] for n in range(count)] if rows else []
        return list(dict.fromkeys([*self._rng.sample(own, min(count, len(own))), *others]))

    def table_for(self, tool: Tool, name: str) -> str | None:
        """By example, by name or, failing those, by trying a ref of each table."""
        if (tool.name, name) not in self._known_tables:
            tables = self._world._base.columns
            stem = name.removesuffix("_ref").removesuffix("_id").rpartition("_")[2]
            by_name = [t for t in tables if t.rpartition("_")[2] in (stem, f"{stem}s", f"{stem}es", f"{stem[:-1]}ies")]
            example = self._examples.get(("", name))
            table = (self._world.table_of(example) if isinstance(example, str) else None) or next(iter(by_name), "")
            self._known_tables[tool.name, name] = table
            if not table and name == tool.subject:
                self._known_tables[tool.name, name] = self._by_trying(tool, name)
        return self._known_tables[tool.name, name] or None

    def _by_trying(self, tool: Tool, name: str) -> str:
        for table in (table for table in self._world._base.columns if table not in OFFICE_TABLES):
            for ref in self.refs_in(table, 1)[:1]:
                call = self.call(tool, {name: ref})
                with self._lab.env.start(self._lab.task) as episode:
                    episode.call(call.tool, call.arguments)
                if episode.record.steps[0].status != "invalid":
                    return table
        return ""

    def call(self, tool: Tool, given: dict[str, Any], *, fully: bool = False) -> Call:
        """A call with every required argument or, with `fully`, every argument."""
        wanted = parameters(tool) if fully else required(tool)
        return Call(tool.name, {name: self._value(tool, name) for name in wanted if name not in given} | given)

    def _value(self, tool: Tool, name: str) -> Any:
        if (tool.name, name) in self._examples:
            return self._examples[tool.name, name]
        schema = parameters(tool)[name]
        if "enum" in schema:
            return self._rng.choice(schema["enum"])
        if schema.get("type") != "string":
            return {"integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}.get(schema.get("type", ""))
        if "1250.50" in schema.get("description", ""):
            return "10.00"
        if "YYYY" in schema.get("description", ""):
            return str(self._lab.scene.company.today)
        if is_text(tool, name):
            return "As discussed."
        refs = self.refs_in(table) if (table := self.table_for(tool, name)) else []
        return self._rng.choice(refs) if refs else self._examples.get(("", name), "x")

    def aimed(self, tool: Tool) -> Iterator[Call]:
        """Calls of a tool on the items, on other rows of the task, and on rows of the company."""
        subject = tool.subject or next((name for name in required(tool) if self.table_for(tool, name)), None)
        table = self.table_for(tool, subject) if subject else None
        if not subject or not table:
            yield self.call(tool, {})
            return
        items = [item.ref for item in self._lab.goal.items if self._world.table_of(item.ref) == table]
        for ref in dict.fromkeys([*items, *self.refs_in(table)]):
            yield self.call(tool, {subject: ref}, fully=len(required(tool)) == 1 and self._rng.random() < 0.5)

    def others(self, tool: Tool, name: str, value: Any, script: Script) -> list[tuple[str, Any]]:
        """Values that the tool would take in place of this one, each with how it differs."""
        far = [("another value", other) for other in self._unlike(tool, name, value, script) if other != value]
        if isinstance(value, str) and _DATE.fullmatch(value):
            return far + [("a nearby value", _days_on(value, days)) for days in (-1, 1)]
        return far

    def _unlike(self, tool: Tool, name: str, value: Any, script: Script) -> list[Any]:
        schema = parameters(tool).get(name, {})
        steps = [call.source for call in script if call.source]
        if "enum" in schema:
            return list(schema["enum"][:4])
        if isinstance(value, bool):
            return [not value]
        if isinstance(value, int | float):
            return [value + 1, value * 2 + 7]
        if isinstance(value, list):
            return [value[:-1]]
        if not isinstance(value, str):
            return []
        if table := self._world.table_of(value):
            seen = dict.fromkeys(ref for step in steps for ref in step.shown + step.listed)
            alike = [ref for ref in seen if self._world.table_of(ref) == table]
            return list(dict.fromkeys([*alike[:3], *self.refs_in(table)]))
        if _DATE.fullmatch(value):
            return [_days_on(value, days) for days in (-45, 45)]
        if _AMOUNT.fullmatch(value):
            return [decimal(amount) for amount in (cents(value) - 1, cents(value) // 2, cents(value) * 2)]
        if "\n" in value:
            return ["", value[: len(value) // 2]]
        if not re.search(r"\d{3}", value):
            return []
        shape = re.compile(rf"(?<![\w-]){re.sub(r'[0-9]', '[0-9]', re.escape(value))}(?![\w-])")
        look_alikes = dict.fromkeys(found for step in steps for found in shape.findall(step.result.text))
        return [*list(look_alikes)[:4], re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 1) % 10), value)]


def _days_on(day: str, days: int) -> str:
    return str(date.fromisoformat(day) + timedelta(days))
