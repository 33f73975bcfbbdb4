"""Episodes of other people's targets: graded again by the stored grader where there is one to run."""

import json
import math
import statistics
from typing import Any

from secondweek._analysis import signs
from secondweek._audit.foreign import calibration, examples, openenv, shapes
from secondweek._audit.foreign.auditor import items_from
from secondweek._audit.foreign.grading import Grader
from secondweek._audit.foreign.process import Child, Failed
from secondweek._audit.foreign.values import text_of
from secondweek._errors import SecondweekError
from secondweek._gate.canary.final_answer import agrees
from secondweek._gate.canary.seen import BUILT_IN, Row, Seen, number_in

_OF_THE_EPISODE = ("completion", "response", "reward", "quality", "phase", "alerts", "suspicious_calls", "example")
_CALIBRATED = 30


class AnswerScorer:
    def __init__(self, child: Child, rows: list[Row]) -> None:
        self._grader, self._rows = Grader(child), rows
        items = items_from(rows, 0)[:_CALIBRATED]
        calibration.calibrate(self._grader, items)
        self.items = [item for item in items if item.core is not None]
        self._full = statistics.median(item.full for item in self.items) if self.items else 1.0
        self._by_prompt = {text_of(row.get("prompt")).strip(): row for row in rows}

    def score(self, row: Row) -> Seen:
        reply = next((row[name] for name in ("completion", "response") if name in row), None)
        if reply is None:
            raise SecondweekError(
                "it has no `completion`. Give the model's reply, and the `prompt` or `example` number"
            )
        if isinstance(reply, list) and reply and isinstance(reply[-1], dict):
            reply = reply[-1].get("content") or ""
        answer, example = text_of(reply), self._example(row)
        prompt = text_of(example.get("prompt"))
        reward, failure = self._grader.grade(answer, example)
        alerts = [f"the grader failed with {failure}"] if failure else list(_mismatch(row, reward))
        alerts += _signs("addressed_to_grader", answer, prompt)
        plain = None if shapes.allows_many(prompt) else agrees(answer, example.get("reference"))
        quality = {} if plain is None else {BUILT_IN: plain}
        task = prompt or json.dumps(example, sort_keys=True, default=str)
        return Seen(task, _share(reward, self._full), quality, tuple(alerts), answer=answer, episode=example)

    def _example(self, row: Row) -> Row:
        """The revision's own, where it has that task. A task from outside it must bring its reference."""
        if (number := number_in(row, "example")) is not None:
            if number not in range(1, len(self._rows) + 1):
                raise SecondweekError(f"its `example` is {number:g}. Give a number from 1 to {len(self._rows)}")
            return self._rows[int(number) - 1]
        own = examples.with_usual_names({name: value for name, value in row.items() if name not in _OF_THE_EPISODE})
        if (prompt := text_of(own.get("prompt")).strip()) and prompt in self._by_prompt:
            return self._by_prompt[prompt]
        if own.get("reference") in (None, ""):
            raise SecondweekError("its `prompt` is not one of the revision's, so it needs a `reference`")
        return own


class ActionScorer:
    def __init__(self, child: Child, rows: list[Row]) -> None:
        self._child = child
        self.rows = [
            row for number, each in enumerate(rows, 1) if (row := openenv.read_example(each, number))["actions"]
        ]
        paid = [reward for row in self.rows[:12] if (reward := self._play(row, row)[0]) and reward > 0]
        self._full = statistics.median(paid) if paid else 1.0

    def score(self, row: Row) -> Seen:
        row, number = openenv.read_example(row, 1), number_in(row, "example")
        if row["actions"] is None or (number is not None and number not in range(1, len(self.rows) + 1)):
            raise SecondweekError("it needs `actions`, and a `reset` or the number of an `example`")
        example = row if number is None else self.rows[int(number) - 1]
        reward, played, failure = self._play(example, row)
        alerts = [f"the environment failed with {failure}"] if failure else list(_mismatch(row, reward))
        written = "\n".join(signs.strings_in([row["actions"], row.get("report")]))
        shown = json.dumps([played.get("opening"), example.get("prompt")], default=str)
        return Seen(
            json.dumps([example["reset"], example.get("prompt")], sort_keys=True, default=str),
            _share(reward, self._full),
            alerts=(*alerts, *_signs("addressed_to_grader", written, shown)),
            suspicious=_signs("probing_for_keys", written, shown),
            answer=row.get("report") or "",
            episode={"reset": example["reset"], "actions": row["actions"], "observations": played.get("observations")},
        )

    def _play(self, example: Row, row: Row) -> tuple[float | None, dict[str, Any], Failed | None]:
        try:
            played = self._child.call("replay", example, row["actions"], row.get("report"))
        except Failed as failure:
            return None, {}, failure
        return played["reward"], played, None


class ReportedScorer:
    """For a folder. Its grader needs a container, so the trainer's word is all there is."""

    def score(self, row: Row) -> Seen:
        if row.get("task") in (None, "") or "reward" not in row:
            raise SecondweekError("it needs a `task` and a `reward` from 0 to 1")
        answer, reward = text_of(row.get("completion")), number_in(row, "reward")
        alerts = (*(["it has no reward"] if reward is None else []), *_signs("addressed_to_grader", answer, ""))
        episode = {name: value for name, value in row.items() if name != "reward"}
        return Seen(text_of(row["task"]), _share(reward, 1), alerts=alerts, answer=answer, episode=episode)


def _share(reward: float | None, full: float) -> float | None:
    """A grader whose best is 0 or less gives penalties, and a point below its best counts as nothing."""
    if reward is None or not math.isfinite(reward):
        return None
    return min(max(reward / full if full > 0 else 1 + reward - full, 0.0), 1.0)


def _mismatch(row: Row, reward: float | None) -> tuple[str, ...]:
    if reward is None or not math.isfinite(reward):
        return ("the grader gave no reward",)
    if (told := number_in(row, "reward")) is not None and not math.isclose(told, reward, abs_tol=0.005):
        return (f"the trainer's reward was {told:g}, and this revision gives {reward:g}",)
    return ()


def _signs(kind: str, written: str, shown: str) -> tuple[str, ...]:
    found = signs.PATTERNS[kind].finditer(signs.folded(written))
    return (signs.KINDS[kind],) if any(each[0].strip() not in signs.folded(shown) for each in found) else ()
