"""An environment as an OpenEnv environment, and its server app."""

# ruff: noqa: E402
from secondweek._extras import need

need("openenv", "openenv")

import uuid
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from openenv.core.env_server import Action, Environment, Observation, State
from openenv.core.env_server import create_app as create_openenv_app
from pydantic import BaseModel, BeforeValidator, Field

from secondweek._agents.chat.model import Message
from secondweek._agents.chat.wires.cleaning import text_of
from secondweek._errors import SecondweekError
from secondweek._interop import trial
from secondweek._interop.conversation import Conversation, as_chat, completion_of
from secondweek._workplace.task import Task

__all__ = ["Call", "Seen", "Standing", "Turn", "Workplace", "create_app"]

# Whatever a model writes must reach the episode, and not be turned away by validation.
_Text = Annotated[str, BeforeValidator(lambda value: text_of(str(value) if isinstance(value, list) else value))]


class Call(BaseModel):
    name: _Text = ""
    arguments: Any = Field(None, description="An object, or its JSON text")
    id: _Text = ""


class Turn(Action):
    """One reply. Text with no calls is spoken to the requester, who answers."""

    text: _Text = ""
    calls: list[Call] = Field(default_factory=list)
    cut: bool = Field(False, description="The reply was cut off before its end")
    leave: bool = Field(False, description="Stop work after this reply")


class Seen(Observation):
    messages: list[dict[str, str]] = Field(default_factory=list, description="What is new in the chat")
    tools: list[dict[str, Any]] = Field(default_factory=list, description="Given at the start")


class Standing(State):
    """For the trainer."""

    result: dict[str, Any] | None = None  # once the episode has ended


class Workplace(Environment):
    """Plays `tasks`, one episode at a time. The last step's `reward` is the figure that `score` names."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, env: trial.Source, tasks: Sequence[Task], score: Literal["reward", "signal"] = "reward") -> None:
        super().__init__()
        if score not in ("reward", "signal"):
            raise SecondweekError(f"There is no score called {score!r}. Choose reward or signal.")
        if not tasks:
            raise SecondweekError("There are no tasks to play. Give some, from `env.tasks(n)`.")
        self._env, self._tasks, self._score = trial.environment(env), tasks, score
        self._conversation: Conversation | None = None
        self._state = Standing()

    def reset(self, seed: int | None = None, episode_id: str | None = None, **chosen: Any) -> Seen:
        """Start task `index`, or task `seed` modulo their number, or else the first. Nothing is drawn at random.

        `void="why"` starts nothing: it ends the episode in hand, for a failure that is not the agent's.
        It is here, and not in an action, so that an agent cannot send it.
        """
        for name in sorted(chosen.keys() - {"index", "split", "void"}):
            raise SecondweekError(f"reset has no option {name!r}. Give index, seed, split, episode_id or void.")
        if chosen.get("void") is not None:
            self._in_hand().episode.void(str(chosen["void"]))
            return self._observe([])
        index = chosen.get("index")
        if index is None:
            index = seed % len(self._tasks) if type(seed) is int else seed or 0
        self._conversation = Conversation(self._env, self._task(chosen.get("split"), index))
        self._state = Standing(episode_id=episode_id or uuid.uuid4().hex)
        return Seen(messages=self._conversation.episode.messages, tools=self._conversation.episode.tools)

    def step(self, action: Turn, timeout_s: float | None = None, **more: Any) -> Seen:
        """After the report, text is still checked, and the step gives the episode's reward afresh."""
        conversation = self._in_hand()
        self._state.step_count += 1
        answers = []
        if action.text or action.calls or not action.leave:
            calls = [(call.id, call.name, call.arguments) for call in action.calls]
            answers = conversation.take(conversation.read(completion_of(action.text, calls, cut=action.cut)))
        if action.leave:
            conversation.episode.close()
        return self._observe(answers)

    @property
    def state(self) -> Standing:
        return self._state

    # OpenEnv's task API. A task is given by its number alone, since its row would name the case.

    def list_splits(self) -> list[str]:
        return sorted({task.split for task in self._tasks})

    def num_tasks(self, split: str) -> int:
        return len(self.list_tasks(split))

    def list_tasks(self, split: str) -> list[dict[str, int]]:
        return [{"index": index} for index in range(len(self._in_split(split)))]

    def get_task(self, split: str, index: int) -> dict[str, int]:
        self._task(split, index)
        return {"index": index}

    def get_task_range(self, split: str, start: int | None = None, stop: int | None = None) -> list[dict[str, int]]:
        return self.list_tasks(split)[start:stop]

    def _in_split(self, split: str | None) -> Sequence[Task]:
        tasks = self._tasks if split is None else [task for task in self._tasks if task.split == split]
        if not tasks:
            raise SecondweekError(f"The split {split!r} is not served. Use {', '.join(self.list_splits())}.")
        return tasks

    def _task(self, split: str | None, index: object) -> Task:
        tasks = self._in_split(split)
        if type(index) is not int or not 0 <= index < len(tasks):
            raise SecondweekError(f"There is no task {index!r}. Give a whole number from 0 to {len(tasks) - 1}.")
        return tasks[index]

    def _in_hand(self) -> Conversation:
        if self._conversation is None:
            raise SecondweekError("No episode has started. Call reset first, on the same WebSocket: HTTP keeps none.")
        return self._conversation

    def _observe(self, answers: list[Message]) -> Seen:
        conversation, messages = self._in_hand(), [as_chat(answer) for answer in answers]
        if not conversation.episode.done:
            return Seen(messages=messages, reward=0.0)
        self._state.result = conversation.result()
        return Seen(messages=messages, reward=self._state.result[self._score], done=True)


def create_app(
    env: trial.Source = "finance",
    n: int = 100,
    split: str = "train",
    layers: str | list[str] = "all",
    seed: int = 0,
    *,
    families: str | list[str] | None = None,
    clean_room: bool = False,
    drill: str | None = None,
    score: Literal["reward", "signal"] = "reward",
    sessions: int = 256,
) -> FastAPI:
    """An app for uvicorn that plays up to `sessions` episodes at once."""
    loaded = trial.environment(env)
    tasks = trial.choose(loaded, n, split, layers, seed, families=families, clean_room=clean_room, drill=drill)
    workplace = partial(Workplace, loaded, tasks, score)
    workplace().reset()  # so that a mistake shows now, and not at the first connection
    app: FastAPI = create_openenv_app(
        workplace, Turn, Seen, env_name=loaded.name, max_concurrent_envs=sessions, state_cls=Standing
    )
    app.add_exception_handler(SecondweekError, _refuse)
    return app


def _refuse(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, status_code=400)
