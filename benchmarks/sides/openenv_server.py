"""The counter as an OpenEnv environment, or finance through the adapter, under uvicorn."""

import socket
import sys

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_app

from sides.common import ADDS, request, step_of


class Call(Action):
    name: str
    arguments: dict


class Text(Observation):
    text: str


class Counter(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True
    state = State()

    def reset(self, seed=None, episode_id=None, index=0):
        self.values, self.total = {"CTR-1": 0}, step_of(index) * ADDS
        return Text(text=request(step_of(index)))

    def step(self, action, timeout_s=None):
        if action.name == "finish":
            return Text(text="Filed.", done=True, reward=float(self.values["CTR-1"] == self.total))
        self.values[action.arguments["counter"]] += action.arguments["amount"]
        return Text(text=str(self.values[action.arguments["counter"]]), reward=0.0)


job, n, listener = sys.argv[1:]
if job == "counter":
    app = create_app(Counter, Call, Text, max_concurrent_envs=256)
else:
    from secondweek.interop import openenv

    app = openenv.create_app(job, int(n))
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([socket.socket(fileno=int(listener))])
