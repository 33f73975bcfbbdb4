"""From a model's name to the model."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from secondweek._agents.chat.endpoint import Endpoint
from secondweek._agents.chat.meter import Meter
from secondweek._agents.chat.model import Json, Message, Model, Reply
from secondweek._agents.chat.options import ModelOptions, check
from secondweek._agents.chat.sdk import Connection, Provider
from secondweek._agents.chat.wires import Request, Wire, chat, messages, responses
from secondweek._errors import SecondweekError
from secondweek._workplace.seat import Usage

_MANUAL_DIR = ".secondweek/manual"
_SWARM = re.compile(r"swarm([0-9]{0,9})(?::|$)")
_INVESTIGATORS = 3


def is_model(spec: str) -> bool:
    """Whether this agent is a chat model, or a swarm of them."""
    return _names_one_model(spec) or _SWARM.match(spec) is not None


def model_of(spec: str) -> str:
    """The name without any `swarm:` before it."""
    return split_swarm(spec)[1]


def split_swarm(spec: str) -> tuple[int | None, str]:
    """How many investigate, if it is a swarm, and the model."""
    swarm = _SWARM.match(spec)
    return (int(swarm[1] or _INVESTIGATORS), spec[swarm.end() :]) if swarm else (None, spec)


def _names_one_model(spec: str) -> bool:
    return spec == "manual" or spec.startswith(("openai:", "anthropic:", "manual:"))


def open_model(spec: str, options: ModelOptions, spent: Usage = Usage()) -> Model:  # noqa: B008
    """One model for any number of threads. Its caps count from `spent`."""
    kind, _, name = spec.partition(":")
    if not _names_one_model(spec) or (kind != "manual" and not name.strip()):
        raise SecondweekError(f"{spec!r} names no model. Give openai:MODEL, anthropic:MODEL or manual:DIR.")
    check(options)
    meter = Meter(options, spent)
    if kind == "manual":
        from secondweek._agents.chat.manual import Folder

        folder = Folder(Path(name or options.manual_dir or _MANUAL_DIR).expanduser(), meter)
        return _Opened("manual", replace(options, base_url=None), folder.send)

    provider: Provider = "anthropic" if kind == "anthropic" else "openai"
    if provider == "anthropic" and (options.constrained or options.api != "chat"):
        raise SecondweekError("--constrained and --api are for openai: models. Leave them out.")
    wire: Wire = messages if provider == "anthropic" else responses if options.api == "responses" else chat
    base_url = options.base_url or os.environ.get(f"{provider.upper()}_BASE_URL") or None
    endpoint = Endpoint(Connection(provider, base_url, options.timeout), wire, meter)
    return _Opened(name, replace(options, base_url=base_url), endpoint.send)


@dataclass(frozen=True)
class _Opened:
    name: str
    options: ModelOptions
    send: Callable[[Request], Reply]

    def reply(self, messages: Sequence[Message], *, tools: Sequence[Json] = (), schema: Json | None = None) -> Reply:
        return self.send(Request(self.name, self.options, messages, tools, schema))
