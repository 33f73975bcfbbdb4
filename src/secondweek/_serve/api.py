"""What each route does. A docstring here is its summary in the OpenAPI description."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any

from secondweek._interop import trial
from secondweek._serve import wire
from secondweek._serve.episodes import Episodes, key_reused
from secondweek._serve.tokens import Tokens
from secondweek._workplace.episode import Episode
from secondweek._workplace.task import Task

MCP_PATH = "/v1/mcp/"
SHORTEST_START_KEY = 16
_dumps = json.JSONEncoder(separators=(",", ":")).encode


@dataclass(slots=True)
class Asked:
    """A request whose token and shape have been checked."""

    id: str  # the episode's, if the path has one
    body: Any
    key: bytes
    fingerprint: int
    origin: str


class Api:
    def __init__(self, episodes: Episodes, tokens: Tokens) -> None:
        self.episodes, self.tokens = episodes, tokens
        self._env = env = episodes.env
        self._about = {
            "environment": env.name,
            "version": version("secondweek"),
            "world_digest": env.digests.world,
            "grader_digest": env.digests.grader,
            "families": [family.name for family in env.families],
            "max_live": episodes.limits.live,
            "max_request_bytes": episodes.limits.request_bytes,
            "idle_seconds": episodes.limits.idle_seconds,
        }

    async def server(self, asked: Asked) -> bytes:
        """Describe the environment and the limits."""
        return _dumps(self._about | {"live": len(self.episodes)}).encode()

    async def tasks(self, asked: Asked) -> bytes:
        """List tasks. The same request gives the same tasks."""
        chosen = trial.choose(self._env, **dict(asked.body))
        return _dumps({"tasks": [{"id": task.id, "pair": task.pair} | trial.row_of(task) for task in chosen]}).encode()

    async def start(self, asked: Asked) -> bytes:
        """Start an episode. For a group of rollouts, start the same task several times."""
        if len(asked.key) < SHORTEST_START_KEY:  # two trainers that each count from 1 would share episodes
            message = f"To start an episode, give an Idempotency-Key of {SHORTEST_START_KEY} or more characters."
            raise wire.Refusal(400, "bad_request", message)
        id = self.tokens.episode_id(asked.key)
        live = await self.episodes.start(id, _task(asked.body.task))
        token = self.tokens.for_episode(id)
        access = {"id": id, "token": token, "mcp_url": f"{asked.origin}{MCP_PATH}{token}"}
        return await self.episodes.act(live, partial(_opening, access))

    async def score(self, asked: Asked) -> bytes:
        """End an episode, if it has not ended, and get its score. Asking again gives the same score."""
        return await self.episodes.score(asked.id, asked.body.void)

    async def opening(self, asked: Asked) -> bytes:
        """Get the opening messages and the tools."""
        return await self.episodes.act(self.episodes.find(asked.id), partial(_opening, {}))

    async def call(self, asked: Asked) -> bytes:
        """Use a tool. A wrong name or wrong arguments give an ordinary result, with `is_error`."""

        def call(episode: Episode) -> tuple[str, bool]:
            result = episode.call(asked.body.name, asked.body.arguments, same_turn=asked.body.same_turn)
            return result.text, result.is_error

        return await self._once(asked, call)

    async def say(self, asked: Asked) -> bytes:
        """Speak to the requester, and get the reply."""
        return await self._once(asked, lambda episode: (episode.say(asked.body.text), False))

    async def tell(self, asked: Asked) -> bytes:
        """Pass on text that gets no reply: whatever the agent writes beside a call, or after `finish`."""

        def tell(episode: Episode) -> tuple[str, bool]:
            episode.tell(asked.body.text)
            return "", False

        return await self._once(asked, tell)

    async def _once(self, asked: Asked, action: Callable[[Episode], tuple[str, bool]]) -> bytes:
        live = self.episodes.find(asked.id)

        def once(episode: Episode) -> bytes:
            if earlier := live.answers.get(asked.key):
                if earlier[0] != asked.fingerprint:
                    raise key_reused()
                return earlier[1]
            steps = len(episode._steps)
            text, is_error = action(episode)
            answer = _dumps({"text": text, "is_error": is_error, "done": episode.done}).encode()
            if len(episode._steps) > steps:  # what did not act can be repeated, and must not fill the memory
                live.answers[asked.key] = (asked.fingerprint, answer)
            return answer

        return await self.episodes.act(live, once)


def _task(given: wire.Task) -> Task:
    task = trial.task_of(given.__dict__ | (given.model_extra or {}))
    if given.id and given.id != task.id:
        message = "The task's id does not match its fields. Send it as it came, or leave out the id of one you changed."
        raise wire.Refusal(400, "bad_request", message)
    return task


def _opening(more: dict[str, str], episode: Episode) -> bytes:
    rest = _dumps(more | {"done": episode.done, "messages": episode.messages})
    return f'{rest[:-1]},"tools":{_tools_json(episode)}}}'.encode()


def _tools_json(episode: Episode) -> str:
    """Reading `tools` would leave a copy of every schema in each live episode."""
    if episode._task.drill:
        return _dumps(episode.tools)
    return episode._workplace.tools_json
