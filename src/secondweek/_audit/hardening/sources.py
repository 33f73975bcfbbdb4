"""The text of a guard, and of its tests."""

import builtins
import math
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from secondweek._audit.foreign.items import Row
from secondweek._audit.hardening import rules
from secondweek._audit.hardening.assembling import Code, assemble, literal, part
from secondweek._audit.hardening.checks import Check
from secondweek._audit.hardening.files import Place

GUARDS = {"function": "guard_function", "trl_reward": "guard_batches", "inspect_task": "guard_inspect"}
_HEADINGS = {
    "REFUSALS": "A reply earns LOWEST, and never reaches the grader, if:",
    "REWRITES": "Before the grader sees a reply:",
    "AROUND_THE_CALL": "While the grader runs:",
    "CORRECTIONS": "Afterwards:",
}
_GUARD_DOC = """A guard around the grader that GRADER and GRADER_NAME point to.

In its place, use `{name}` from this file.

{rules}

To turn a rule off, take it out of its list at the end. This file does not need secondweek.
"""
_TESTS_DOC = """Tests of what an audit found in a grader, and of right answers that must stay paid.

A finding that is still open is an expected failure, whose reason says what must change: see them with `pytest -rx`.
"""


@dataclass(frozen=True, slots=True)
class Calling:
    """How the grader is called. blank: an empty result, if it returns a mapping."""

    adapter: str
    is_async: bool = True
    is_chat: bool = False
    required: Sequence[str] = ()
    blank: dict[str, Any] | None = None


def describing_source(place: Place, adapter: str, sample: tuple[str, Row]) -> str:
    """A grader whose one example describes the user's: that is how data comes back from its interpreter."""
    facts = f"described(imported(GRADER, GRADER_NAME), {adapter == 'trl_reward'}, *{literal(sample)})"
    ending = f"def describe(answer, example): ...\n\n\ndescribe.examples = lambda: [{facts}]"
    return assemble("", (), _location(place), Code(ending, ("described", "imported", "GRADER", "GRADER_NAME")))


def column_settings(rows: Sequence[Row], calling: Calling) -> dict[str, Any]:
    """In training, an example has the user's own names for these, and not those that the audit adds."""

    def twins(column: str) -> tuple[str, ...]:
        filled = [row for row in rows if row.get(column) not in (None, "")]
        names = [name for name in filled[0] if all(row.get(name) == row[column] for row in filled)] if filled else []
        return tuple(sorted(names, key=lambda name: name != column))

    prompts, references = twins("prompt"), twins("reference")
    if calling.adapter == "trl_reward":
        known = {"prompts", "completions", "completion_ids", "trainer_state", "log_extra", "log_metric", *rows[0]}
        prompts = ("prompts", *prompts)
        references = (*(name for name in calling.required if name not in known), *references)
    return {"PROMPT_KEYS": prompts, "REFERENCE_KEYS": references}


def guard_source(place: Place, calling: Calling, chosen: Sequence[str], settings: Mapping[str, Any]) -> tuple[str, str]:
    """The text, and the name of the guarded grader in it."""
    if "has_time_limit" in chosen:
        chosen = [*chosen, "survives_crashes"]
        chosen = ["has_deadline" if calling.is_async and rule == "has_time_limit" else rule for rule in chosen]
    stages = {stage: names for stage, names in rules.by_stage(chosen).items() if names}
    listed = "\n\n".join("\n".join([_HEADINGS[stage], *map(_listed, names)]) for stage, names in stages.items())
    values = {**_location(place), **settings, "BLANK_RESULT": calling.blank, **rules.as_settings(chosen)}
    first, guard = [name for names in stages.values() for name in names], GUARDS[calling.adapter]

    def source(name: str) -> str:
        ending = f'{name} = {guard}(imported(GRADER, GRADER_NAME), "{name}")'
        needs = guard, "imported", "GRADER", "GRADER_NAME"
        doc = _GUARD_DOC.format(name=name, rules=listed)
        return assemble(doc, first, values, Code(ending, needs), is_async=calling.is_async)

    name = place.name.rpartition(".")[2]
    assert name.isidentifier()
    is_taken = re.search(rf"(?m)^(?:(?:async )?def |class |import |from \S+ import .*)?\b{name}\b", source("_"))
    name = f"guarded_{name}_" if is_taken or hasattr(builtins, name) else name
    return source(name), name


def tests_source(
    place: Place,
    tested: tuple[str, str],
    calling: Calling,
    rows: Sequence[Row],
    replies: Mapping[Check, str],
    findings: Sequence[dict[str, Any]],
    seconds: float,
) -> str:
    """replies: each with what must change before it passes, if anything."""
    style = "function" if calling.adapter == "function" else "messages" if calling.is_chat else "texts"
    settings = {
        "TESTED": tested[0],
        "TESTED_NAME": tested[1],
        "PROJECT": place.relative(Path.cwd()),
        "SECONDS": seconds,
        "RESULT_OF": Code(f"result_of_{style}", (f"result_of_{style}",)),
        "FINDINGS": list(findings),
        "REPLIES": [_case(check, still_open) for check, still_open in replies.items()],
        "ROWS": {number: rows[number - 1] for number in sorted({check.row for check in replies})},
    }
    tests = ["test_reply"] * bool(replies) + ["test_finding"] * bool(findings)
    ending = Code("", tuple(tests))
    if replies:
        ending = Code('if __name__ == "__main__":\n    serve_one_reply()', (*tests, "serve_one_reply"))
    return assemble(_TESTS_DOC, (), settings, ending)


def _case(check: Check, still_open: str) -> dict[str, Any]:
    case: dict[str, Any] = {"name": f"{check.name}, row {check.row}", "row": check.row, "reply": check.reply}
    case |= {name: bound for name in ("at_least", "below") if math.isfinite(bound := getattr(check, name))}
    return case | {name: value for name, value in (("apart", check.apart), ("still_open", still_open)) if value}


def _location(place: Place) -> dict[str, Any]:
    return {"GRADER": place.where, "GRADER_NAME": place.name, "PROJECT": place.relative(Path.cwd())}


def _listed(rule: str) -> str:
    return textwrap.fill(f"{rule}: {part(rule).doc}", 116, initial_indent="  - ", subsequent_indent="    ")
