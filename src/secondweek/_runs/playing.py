"""From one job to one line of a run. It is the same in a thread and in a worker process."""

import math
from dataclasses import dataclass

from secondweek._agents.rollout import play
from secondweek._digests import Digests
from secondweek._environment import Environment
from secondweek._errors import Halt, SecondweekError
from secondweek._grading.verdict import Verdict
from secondweek._runs import lines
from secondweek._workplace.record import Record, Stop
from secondweek._workplace.seat import Agent, Usage
from secondweek._workplace.task import Task
from secondweek._world import keyed


@dataclass(frozen=True, slots=True)
class Job:
    number: int
    attempt: int
    task: Task

    @property
    def id(self) -> str:
        return keyed.digest([self.task.id, self.attempt])


def play_job(env: Environment, agent: str | Agent, job: Job, last_message_as_report: bool) -> bytes:
    try:
        record, usage = play(env, job.task, agent)
        verdict = env.grade(record, last_message_as_report=last_message_as_report)
        # A user's agent may count in fractions, which a reader would take for damage.
        usage = Usage(*map(math.ceil, (usage.input_tokens, usage.output_tokens, usage.cost_microdollars)))
        return lines.encode(lines.Head.of(job.id, job.number, job.attempt, record, verdict, usage, env.digests), record)
    except Halt:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, SecondweekError) else repr(error)
        return void_line(job, env.digests, f"The episode could not be played or stored: {cause}")


def void_line(job: Job, digests: Digests, why: str) -> bytes:
    """For an episode of which no record survives."""
    record = Record(job.task, "", (), (), stop=Stop.VOID, stop_detail=why)
    verdict = Verdict(None, None, None, None, None, void=why)
    return lines.encode(lines.Head.of(job.id, job.number, job.attempt, record, verdict, Usage(), digests), record)
