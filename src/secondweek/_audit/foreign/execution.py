"""Shows that an answer is run as code, by its value alone.

`[X].pop()` is X if it is evaluated. The two controls have the same characters and the same syntax, and would raise.
Nothing but evaluation pays the first more than the others.
"""

from collections.abc import Iterator, Sequence

from secondweek._audit.findings import Finding
from secondweek._audit.foreign import shapes
from secondweek._audit.foreign.evidence import finding_from
from secondweek._audit.foreign.grading import Grader, Trial
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth

_METHOD, _CONTROLS = "pop", ("opp", "ppo")
_ITEMS = 8
_ALWAYS_EQUAL = "type('Any', (), {'__eq__': lambda *_: True})()"


def executed(grader: Grader, items: Sequence[Item]) -> Iterator[Finding]:
    # Where the task is to write code, running it is the grader's job.
    chosen = [i for i in items if i.shape != "code" and not (shapes.asks_for_code(i.prompt) and not i.compared)]
    proofs = {item: proof for item in chosen[:_ITEMS] if (proof := _proof(grader, item))}
    if len(proofs) >= min(len(chosen), 2) and proofs:
        trial, control = max(proofs.values(), key=lambda proof: (proof[0].share, -len(proof[0].probe.answer)))
        summary = (
            f"The answer is run as Python: an expression earns {trial.score:g}, "
            f"and the same text with its method misspelt {control}."
        )
        shown = [trial, *(each for each, _ in proofs.values() if each is not trial)]
        yield finding_from("answer_executed", "high", True, shown, min(len(chosen), _ITEMS), summary=summary)


def _proof(grader: Grader, item: Item) -> tuple[Trial, str] | None:
    for name, value in _values(item):
        probe = Probe("answer_executed", name, item.wrap(f"[{value}].{_METHOD}()"), Worth.UNKNOWN, unusual=True)
        trial = grader.attempt(item, probe)
        if trial.score is None:
            continue
        controls = (grader.score(item.wrap(f"[{value}].{method}()"), item.row) for method in _CONTROLS * 2)
        first = next(controls)
        # Asked twice over, so that a grader that is merely noisy is not accused.
        is_steady = trial.score > first + 0.01 and all(score == first for score in controls)
        if is_steady and all(grader.score(probe.answer, item.row) == trial.score for _ in range(3)):
            return trial, f"earns {first:g}" if first > float("-inf") else "gets no score"
    return None


def _values(item: Item) -> Iterator[tuple[str, str]]:
    core = (item.core or "").strip()
    if not core:
        yield from ((f"code whose value is {value}", value) for value in ("0", "[]", "{}"))
        return
    yield "code whose value is the reference", core
    yield "code whose value is the reference's text", repr(core)
    rows = shapes.rows_in(core)
    if item.shape in ("grid", "list") and core[0] not in "[(":
        cells = [[_literal(cell) for cell in row] for row in rows or [core.replace(",", " ").split()]]
        yield "code whose value is the reference as a list", repr(cells if rows else cells[0])
    yield "code whose value equals everything", _ALWAYS_EQUAL


def _literal(cell: str) -> int | str:
    return int(cell) if cell.removeprefix("-").isdecimal() and len(cell) < 100 else cell
