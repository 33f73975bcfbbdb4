"""The digests that tie a certificate to its agents, tasks and episodes."""

import dataclasses
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from secondweek._agents import kinds
from secondweek._agents.chat import ModelOptions
from secondweek._certify.certificate import AgentId, RunEvidence
from secondweek._runs import Follower
from secondweek._runs.settings import Manifest, agent_name, agent_title

# Where a model is served, and what it may cost, do not make it another agent.
_OPTIONS_OF_AN_AGENT = ("api", "constrained", "max_tokens", "temperature", "episode_tokens")


def digest(parts: Iterable[str | bytes]) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(hashlib.sha256(part if isinstance(part, bytes) else part.encode(errors="replace")).digest())
    return whole.hexdigest()


def agent_id(manifest: Manifest) -> AgentId:
    wanted = manifest.settings
    name = "weights" if kinds.is_weights(wanted.agent) else agent_name(wanted.agent)
    given = dataclasses.asdict(wanted.model) if wanted.model else {}
    options = [given.get(option) for option in _OPTIONS_OF_AN_AGENT]
    parts = [name, manifest.agent_digest, manifest.playbook_digest, *options]
    return AgentId(agent_title(wanted), digest(map(repr, parts)))


def differing_options(before: Manifest, after: Manifest) -> list[str]:
    """The limits and settings, as flags, by which one model could be made to beat itself."""
    one, other = before.settings.model or ModelOptions(), after.settings.model or ModelOptions()
    names = (name for name in _OPTIONS_OF_AN_AGENT if name != "api" and getattr(one, name) != getattr(other, name))
    return [f"--{name.replace('_', '-')}" for name in names]


def relative(path: Path, folder: Path) -> str:
    """So that a certificate and its runs can move together."""
    return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()


def run_evidence(followed: Follower, folder: Path) -> RunEvidence:
    run, manifest = followed.run, followed.run.manifest
    counted = {row.offset for row in followed.rows}
    episodes = sorted(digest([line.strip()]) for offset, line in run.lines() if offset in counted)
    return RunEvidence(
        relative(run.path, folder),
        manifest.name,
        manifest.settings.split,
        manifest.digests,
        agent_id(manifest),
        digest(sorted({row.task(manifest.name).id for row in followed.rows})),
        digest(episodes),
        len(episodes),
    )
