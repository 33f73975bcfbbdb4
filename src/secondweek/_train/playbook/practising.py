"""Plays tasks with a playbook, within the budget, and never pays twice for an attempt."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil

from secondweek._agents.playbook import with_advice
from secondweek._agents.relay import Relay
from secondweek._agents.rollout import play
from secondweek._environment import Environment
from secondweek._errors import Halt
from secondweek._grading.verdict import Verdict
from secondweek._runs.lanes import play_all
from secondweek._runs.playing import Job
from secondweek._train.playbook.checks import traces_of
from secondweek._train.playbook.entries import Playbook, advice
from secondweek._train.playbook.journal import Attempt, Journal
from secondweek._train.playbook.judging import FIGURES
from secondweek._train.playbook.settings import PlaybookSettings
from secondweek._train.playbook.transcripts import transcript_of
from secondweek._train.session import Training
from secondweek._workplace.record import Record
from secondweek._workplace.seat import Agent, Seat, Usage
from secondweek._workplace.task import Task
from secondweek._world import keyed

_MOST_VOID = 0.01


@dataclass
class Practice:
    env: Environment
    agent: Agent
    settings: PlaybookSettings
    training: Training
    journal: Journal
    progress: Callable[[int, int], None]
    played: int = 0
    void: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def groups(self, round: int, playbook: Playbook) -> list[Attempt]:
        tasks = self.settings.practice(self.env, round)
        return self._attempts(round, playbook, tasks, self.settings.tries, to_learn_from=True)

    def set_aside(self, round: int, playbook: Playbook) -> list[Attempt]:
        tasks = self.settings.aside(self.env, max(round, 1))
        return self._attempts(round, playbook, tasks, 1, to_learn_from=False)

    def _attempts(
        self, round: int, playbook: Playbook, tasks: Sequence[Task], tries: int, *, to_learn_from: bool
    ) -> list[Attempt]:
        text, known = advice(playbook), self.journal.attempts
        jobs = [Job(0, attempt, task) for task in tasks for attempt in range(tries)]
        keys = {job: keyed.digest([job.id, text]) for job in jobs}

        def player(job: Job) -> bytes:
            self.journal.check_budget()
            self.training.saw([job.task])
            self._play(round, with_advice(self.agent, text), job.task, keys[job], to_learn_from)
            return b""

        def report(_: bytes) -> None:
            self.progress(sum(key in known for key in keys.values()), len(jobs))

        # A void episode is played again, so that no comparison has a hole in it.
        while waiting := [job for job in jobs if keys[job] not in known]:
            play_all(waiting, [player] * min(self.settings.at_once, len(waiting)), report)
        return [known[keys[job]] for job in jobs]

    def _play(self, round: int, agent: Agent, task: Task, key: str, to_learn_from: bool) -> None:
        record, usage = play(self.env, task, partial(self._metered, agent))
        verdict = self.env.grade(record)
        usage = Usage(*map(ceil, (usage.input_tokens, usage.output_tokens, usage.cost_microdollars)))
        number = self.training.played(round, record, verdict, usage)
        self._count(verdict)
        if verdict.reward is not None:
            attempt = Attempt(number, task.id, task.pair, {name: getattr(verdict, name) for name in FIGURES})
            self.journal.add_attempt(key, self._to_learn_from(attempt, record, verdict) if to_learn_from else attempt)

    def _to_learn_from(self, attempt: Attempt, record: Record, verdict: Verdict) -> Attempt:
        with self.env.start(record.task) as episode:
            transcript = transcript_of(record, episode.tools)
        traces = traces_of(record, verdict)
        particulars, grader_text = tuple(sorted(traces.particulars)), tuple(sorted(traces.grader_text))
        return replace(attempt, transcript=transcript, particulars=particulars, grader_text=grader_text)

    def _metered(self, agent: Agent, seat: Seat) -> object:
        journal = self.journal

        class Metered(Relay):
            def spend(self, input_tokens: int = 0, output_tokens: int = 0, cost_microdollars: int = 0) -> None:
                super().spend(input_tokens, output_tokens, cost_microdollars)
                journal.spend(ceil(input_tokens) + ceil(output_tokens))
                if not self.done:
                    journal.check_budget()

        return agent(Metered(seat, seat.messages))

    def _count(self, verdict: Verdict) -> None:
        with self._lock:
            self.played += 1
            self.void += verdict.reward is None
            if verdict.reward is None and self.void > max(_MOST_VOID * self.played, 1):
                raise Halt(f"{self.void} of {self.played} episodes were void, over 1%. The last: {verdict.void}")
