"""An episode worked one command at a time. Its file holds the calls so far, which each command replays."""

import base64
import json
import re
import secrets
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from secondweek._environment import Environment
from secondweek._errors import AuthoringError, SecondweekError
from secondweek._loading import load
from secondweek._runs import lines
from secondweek._runs.files import STATE, locked, replacing
from secondweek._runs.lines import Head
from secondweek._runs.settings import FORMAT, Manifest, Settings, environment_spec
from secondweek._runs.store import RUNS, Run, holding
from secondweek._workplace.episode import Episode
from secondweek._workplace.record import Record
from secondweek._workplace.seat import Usage
from secondweek._workplace.task import Task
from secondweek._world import keyed

PLAYS = STATE / "play"
_WAIT_SECONDS = 120


@dataclass(frozen=True)
class Play:
    id: str
    spec: str
    env: Environment
    episode: Episode


def start(spec: str, split: str, layers: str, families: Sequence[str], seed: int | None) -> Play:
    spec = environment_spec(spec)
    env = load(spec)
    seed = secrets.randbits(48) if seed is None else seed
    names = env._families_in(split, families or None)
    tasks = env.tasks(4 * len(names), split, layers, seed, families=names)  # each case, watched and not
    play = Play(secrets.token_hex(4), spec, env, env.start(tasks[keyed.number("play", seed) % len(tasks)]))
    PLAYS.mkdir(parents=True, exist_ok=True)
    _save(play)
    return play


@contextmanager
def resumed(id: str) -> Iterator[Play]:
    """One command at a time has the episode. What it did is saved when the block ends."""
    if not re.fullmatch(r"[0-9a-f]{8}", id) or not _file(id).exists():
        raise SecondweekError(
            f"There is no episode {id!r} in {PLAYS}. Use the id that `play start` printed, in the same folder."
        )
    with locked(PLAYS / f"{id}.lock", _WAIT_SECONDS, f"Another command is still working on {id}. Wait for it."):
        play = _restore(id)
        before = play.episode.record
        yield play
        if play.episode.record != before:
            _save(play)


def score(play: Play) -> tuple[Run, Head, Record]:
    """Adds an ended episode to its environment's run of plays, unless it is there already."""
    env, record = play.env, play.episode.record
    name = re.sub(r"\W+", "-", env.name) + ("" if play.spec == env.name else f"-{keyed.digest(play.spec)[:6]}")
    path = RUNS / f"play-{name}"
    with holding(path, _WAIT_SECONDS) as run:
        if run is None:
            manifest = Manifest(
                FORMAT, "play", version("secondweek"), env.name, env.digests, Settings(play.spec, "play")
            )
            run = Run(path, manifest)
            run.save(manifest)
        last = 0
        for stored in run:
            if stored.head.id == play.id:
                return run, stored.head, record
            last = max(last, stored.head.number)
        head = Head.of(play.id, last + 1, 1, record, env.grade(record), Usage(), env.digests)
        with closing(run.appender()) as episodes:
            episodes.add(lines.encode(head, record))
    return run, head, record


def _file(id: str) -> Path:
    return PLAYS / f"{id}.json"


def _save(play: Play) -> None:
    record = play.episode.record
    # Packed against a glance or a grep. It is no secret from someone who sets out to read it.
    packed = zlib.compress(lines.dumps({"task": record.task, "journal": record.journal}).encode())
    state = {
        "format": FORMAT,
        "environment": play.spec,
        "packed": base64.b16encode(packed).decode(),
        "calls": [[step.tool, step.arguments] for step in record.steps],
        "ended": play.episode.done,
        "seen": _seen(record),
    }
    with replacing(_file(play.id)) as file:
        file.write(lines.dumps(state).encode())


def _restore(id: str) -> Play:
    try:
        state = json.loads(_file(id).read_bytes())
        if state["format"] > FORMAT:
            raise SecondweekError(f"{_file(id)} was written by a newer secondweek. Upgrade it.")
        packed = json.loads(zlib.decompress(base64.b16decode(state["packed"])))
        task, journal = lines.adapter(Task).validate_python(packed["task"]), packed["journal"]
        spec, ended, seen = str(state["environment"]), state["ended"], state["seen"]
        calls = [(tool, arguments) for tool, arguments in state["calls"]]
    except (ValueError, KeyError, TypeError, zlib.error):
        raise SecondweekError(f"{_file(id)} is damaged. Begin again with `secondweek play start`.") from None
    env = load(spec)
    changed = SecondweekError(f"{env.name} has changed since {id} began. Begin again with `secondweek play start`.")
    try:
        episode = env.start(task, journal=journal)
    except AuthoringError:
        raise changed from None  # its own words name the family and the case
    for tool, arguments in calls:
        episode.call(tool, arguments)
    if _seen(episode.record) != seen:
        raise changed
    if ended:
        episode.close()
    return Play(id, spec, env, episode)


def _seen(record: Record) -> str:
    return keyed.digest([record.start, [step.result.text for step in record.steps]])
