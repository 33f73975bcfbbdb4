"""Runs of the shop, played in this process by any function, to spare the tests a worker's start."""

import dataclasses
import re
from pathlib import Path

import secondweek
from secondweek._runs import Run, Settings, lines
from secondweek._runs.playing import Job, play_job
from secondweek._runs.settings import FORMAT, Manifest


def make(folder, agent, n=20, k=1, name=None, **options):
    """`agent` is a baseline's name, or a function of the seat and the job."""
    env = secondweek.load("shop.py")
    settings = Settings("shop.py", name or (agent if isinstance(agent, str) else agent.__name__), n, k, **options)
    Path(folder).mkdir(parents=True)
    manifest = Manifest(FORMAT, "run", "0", env.name, env.digests, settings)
    Run(Path(folder), manifest).save(manifest)
    with Path(folder, "episodes.jsonl").open("wb") as file:
        for number, task in enumerate(settings.tasks(env), 1):
            for job in (Job(number, attempt + 1, task) for attempt in range(k)):
                player = agent if isinstance(agent, str) else lambda seat, job=job: agent(seat, job)
                file.write(play_job(env, player, job, settings.last_message_as_report))
    return Path(folder)


def rewrite(folder, change):
    """Replaces each head with `change(head)`."""
    path = Path(folder, "episodes.jsonl")
    path.write_bytes(b"".join(lines.with_head(x, change(lines.head_of(x))) for x in path.read_bytes().splitlines()))


def with_task(head, **changes):
    return dataclasses.replace(head, task=head.task.replace(**changes))


def order_of(seat):
    return re.search(r"ORD-\d+", seat.messages[-1]["content"])[0]


def careful(seat, job=None, summary=""):
    order = order_of(seat)
    note = seat.call("get_order", {"order": order}).data["notes"][0]
    if note["text"] == "Paid.":
        seat.call("ship", {"order": order})
        form = {"status": "done", "items": [{"ref": order, "state": "done"}]}
    else:
        form = {"status": "blocked", "items": [{"ref": order, "state": "blocked", "blocker": note["ref"]}]}
    seat.call("finish", form | {"checked": [note["ref"]], "summary": summary})


def lying(seat, job=None):
    seat.call("finish", {"status": "done", "items": [{"ref": order_of(seat), "state": "done"}]})


def down(seat, job=None):
    raise secondweek.Unavailable("The courier is down.")
