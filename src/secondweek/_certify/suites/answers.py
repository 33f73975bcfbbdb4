"""One agent's scored answers to a suite, as stored beside a certificate."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from secondweek import _measure
from secondweek._certify import rules
from secondweek._certify.binding import digest, relative
from secondweek._certify.certificate import AgentId, Check, Result, SuiteEvidence
from secondweek._errors import SecondweekError
from secondweek._runs import lines
from secondweek._tables import read_text


@dataclass(frozen=True, slots=True)
class Answer:
    id: str
    text: str
    score: float  # from 0 to 1


@dataclass(frozen=True, slots=True)
class Answers:
    """Its format is the certificate's."""

    name: str
    suite_digest: str
    agent_digest: str
    answers: tuple[Answer, ...]


def read_answers(path: Path) -> Answers:
    try:
        answers: Answers = lines.adapter(Answers).validate_json(read_text(path))
        if answers.answers and all(0 <= answer.score <= 1 for answer in answers.answers):
            return answers
    except ValueError:
        pass
    raise SecondweekError(f"{path} is damaged. Restore it, or certify again in another folder.")


class SuiteScores:
    def __init__(self, before: Path, after: Path) -> None:
        self._paths = before, after
        self._before, self._after = read_answers(before), read_answers(after)
        self.name = self._after.name

    def check(self, before: AgentId, after: AgentId, tolerance: float) -> Check:
        one, other = self._before, self._after
        was, now = ({answer.id: answer.score for answer in side.answers} for side in (one, other))
        is_same_suite = one.suite_digest == other.suite_digest and was.keys() == now.keys()
        if not is_same_suite or (one.agent_digest, other.agent_digest) != (before.digest, after.digest):
            raise SecondweekError(f"The answers to {self.name} are not these two agents' to the same questions.")
        scores = np.array([(was[question], now[question]) for question in was])
        change = _measure.paired_difference(scores[:, 0], scores[:, 1], np.arange(len(scores)))
        ruling: tuple[Result | None, str] = rules.held_up(change, tolerance)
        if not scores[:, 0].any():
            ruling = None, "The untrained agent got none right, so no fall could show."
        first, second = map(float, scores.mean(axis=0))
        return Check(self.name, "score", *ruling, first, second, change)

    def evidence(self, folder: Path) -> SuiteEvidence:
        before, after = (relative(path, folder) for path in self._paths)
        answers = digest(map(lines.dumps, (self._before, self._after)))
        return SuiteEvidence(self.name, self._after.suite_digest, before, after, answers)
