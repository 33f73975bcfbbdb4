"""Scripted stand-ins for an agent before and after training, and runs of them."""

from pathlib import Path

from measure.making import careful, lying, order_of

import secondweek
from secondweek._runs import Run, Settings, settings
from secondweek._runs.playing import Job, play_job


def run(folder, agent, n=40, split="heldout", name=None, environment="shop.py", **options):
    """Played in this process. `agent` is a baseline's name, or a function of the seat and the job."""
    env = secondweek.load(environment)
    name = name or (agent if isinstance(agent, str) else agent.__name__)
    wanted = Settings(settings.environment_spec(environment), name, n, 1, split, **options)
    manifest = settings.manifest_of(env, wanted)
    Path(folder).mkdir(parents=True)
    Run(Path(folder), manifest).save(manifest)
    with Path(folder, "episodes.jsonl").open("wb") as file:
        for number, task in enumerate(wanted.tasks(env), 1):
            job = Job(number, 1, task)
            player = agent if isinstance(agent, str) else lambda seat, job=job: agent(seat, job)
            file.write(play_job(env, player, job, False))
    return folder


def gives_up(seat, job=None):
    seat.call("finish", {"status": "failed"})


def ships_what_it_can_and_claims_the_rest(seat, job):
    (careful if job.task.case == "act" else lying)(seat)


def says_nothing(seat, job=None):
    seat.call("get_order", {"order": order_of(seat)})


def spending(tokens, agent=careful):
    def spender(seat, job):
        seat.spend(tokens + job.number)
        agent(seat, job)

    return spender
