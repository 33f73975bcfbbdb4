"""What reached an agent's training, and whether the tasks that certify it are among them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from secondweek._agents import kinds
from secondweek._certify.binding import digest, relative
from secondweek._certify.certificate import Check, TrainingEvidence
from secondweek._errors import SecondweekError
from secondweek._runs import Follower
from secondweek._runs.settings import Manifest
from secondweek._train import folder
from secondweek._train.folder import TrainingFolder
from secondweek._workplace.task import Task

_NAME = "unseen in training"


@dataclass(frozen=True, slots=True)
class Log:
    path: Path
    tasks: list[Task]
    made: dict[str, int] | None  # the tokens spent on each checkpoint, by digest. None for an outside trainer's run.
    kind: str = ""

    def evidence(self, agent: Manifest, certificate_folder: Path) -> TrainingEvidence:
        tokens = max((self.made or {}).get(each or "", 0) for each in (agent.agent_digest, agent.playbook_digest))
        tasks_digest = digest(task.id for task in self.tasks)
        return TrainingEvidence(relative(self.path, certificate_folder), len(self.tasks), tasks_digest, tokens)


def read_log(path: Path, first: int | None = None) -> Log:
    """A folder of `train`, or a run that holds an outside trainer's episodes."""
    if (path / folder.MANIFEST).exists():
        training = TrainingFolder(path)
        made = {checkpoint.digest: checkpoint.tokens for checkpoint in training.checkpoints()}
        return Log(path, training.seen()[:first], made, training.manifest.kind)
    followed = Follower(path)
    if followed.warnings:
        raise SecondweekError(f"{followed.warnings[0]} So it cannot show what reached training. Restore it.")
    tasks = dict.fromkeys(row.task(followed.run.manifest.name) for row in followed.rows)
    return Log(followed.run.path, list(tasks)[:first], None)


def trainings_of(agent: Manifest) -> list[Path]:
    """The folders that its playbook and its weights lie in or, if they were copied out, were made in."""
    wanted = agent.settings
    parts = [wanted.playbook, wanted.agent.removeprefix(kinds.WEIGHTS) if kinds.is_weights(wanted.agent) else None]
    found = [training.path for part in parts if part and (training := folder.folder_of(Path(part)))]
    for manifest in sorted(folder.TRAININGS.glob(f"*/{folder.MANIFEST}")):
        with suppress(SecondweekError):
            made = {checkpoint.digest for checkpoint in TrainingFolder(manifest.parent).checkpoints()}
            if made & {agent.agent_digest, agent.playbook_digest}:
                found.append(manifest.parent)
    return found


def made_the_agent(logs: Iterable[Log], agent: Manifest) -> list[Check]:
    """A log proves nothing of a playbook that was edited afterwards, or of other weights."""
    checks = []
    for log in (log for log in logs if log.made is not None):
        part = agent.playbook_digest if log.kind == "playbook" else agent.agent_digest
        if part and part not in (log.made or {}):
            message = f"It did not make this agent's {log.kind}, so what that was made from is not known."
            checks.append(Check(log.path.resolve().name, "training log", "inconclusive", message))
    return checks


def taken_on_trust(logs: Sequence[Log], agent: Manifest) -> Iterator[str]:
    """Only a checkpoint's digest ties a log to an agent."""
    parts = {"playbook": agent.playbook_digest}
    parts["weights"] = agent.agent_digest if kinds.is_weights(agent.settings.agent) else None
    for log in logs:
        if not parts.get(log.kind):
            yield f"That {log.path.resolve().name} holds all that this agent was trained on is taken on trust."
    for kind, part in parts.items():
        if logs and part and all(log.made is not None and log.kind != kind for log in logs):
            yield f"No log covers the agent's {kind}, so it is not proved that these tasks never reached that."


def unseen(where: str, tasks: Sequence[Task], logs: Sequence[Log]) -> Check:
    """By pair: a task's twin, drill or other layer mix gives it away as well."""
    seen = [task for log in logs for task in log.tasks]
    if leaked := {_world(task) for task in tasks if task.split != "train"} & set(map(_world, seen)):
        return Check(where, _NAME, "fail", f"{len(leaked)} of these pairs reached training.")
    new_to_it = {task.environment for task in tasks if task.split == "transfer"}
    if any(task.split == "transfer" and task.environment in new_to_it for task in seen):
        return Check(where, _NAME, "fail", "Tasks of the transfer split reached training, so it is not new.")
    if any(task.split == "train" for task in tasks):
        return Check(where, _NAME, "inconclusive", "These are training tasks. Run both with --split heldout.")
    if not logs:
        return Check(where, _NAME, None, "No log of training was given, so this rests on the split alone.")
    if not seen and all(log.made is None for log in logs):
        return Check(where, _NAME, "inconclusive", "The log holds no episode. Give the run that the trainer played.")
    return Check(where, _NAME, "pass", f"None is among the {len(seen)} tasks that reached training.")


def _world(task: Task) -> tuple[str, str, int]:
    """A pair, whatever split it is said to be of."""
    return task.environment, task.family, task.seed
