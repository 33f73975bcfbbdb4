"""Carries JSON to an agent's URL. The only place here that holds its key."""

import json
import os
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx2

from secondweek._agents.outside.lending import AgentFailed
from secondweek._errors import SecondweekError

KEY_VARIABLE = "AGENT_API_KEY"
_MOST_BYTES = 16 * 2**20
_SECONDS_TO_CONNECT = 10.0
_REAL_KEY_CHARS = 8
_LOCAL = ("127.0.0.1", "localhost", "::1")
_NOT_UP = frozenset({429, 502, 503, 504, 529})


class NoAnswer(Exception):
    """It is down, or busy, or it broke off."""


class TimeIsUp(AgentFailed):
    pass


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    kind: str  # the content type
    text: str


class Poster:
    def __init__(self, url: str) -> None:
        self.url = url
        host = _host_of(url)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise SecondweekError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        self._client = httpx2.Client(
            headers={"Content-Type": "application/json"}
            | ({"Authorization": f"Bearer {self._key}"} if self._key else {}),
            trust_env=host not in _LOCAL,
            # A kept connection that the far side has closed would look like a crash.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
        )

    def post(self, body: dict[str, Any], deadline: float) -> Answer:
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeIsUp
        timeout = httpx2.Timeout(left, connect=_SECONDS_TO_CONNECT)
        data = bytearray()
        try:
            with self._client.stream("POST", self.url, content=json.dumps(body).encode(), timeout=timeout) as got:
                if got.status_code in _NOT_UP:
                    raise NoAnswer(f"HTTP {got.status_code}")
                for part in got.iter_bytes():
                    data += part
                    if len(data) > _MOST_BYTES:
                        break  # far more than an episode can hold
                    if time.monotonic() > deadline:
                        raise TimeIsUp
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            raise TimeIsUp from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            raise NoAnswer("no connection") from None
        except httpx2.HTTPError:
            raise NoAnswer("the connection broke") from None
        text = data.decode(errors="replace")
        text = text.replace(self._key, "[key]") if len(self._key) >= _REAL_KEY_CHARS else text
        return Answer(got.status_code, got.headers.get("content-type", "").lower(), text)


def _host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        host = parts.hostname if parts.port != 0 else None
    except ValueError:
        host = None
    if not host or not url.isprintable() or " " in url:
        raise SecondweekError("--agent is not an address. Give one such as http://127.0.0.1:8080/v1/chat/completions.")
    if "@" in parts.netloc or parts.query:
        raise SecondweekError(
            f"--agent is stored with a run, so its URL may hold no password or query. Put a key in {KEY_VARIABLE}."
        )
    return host
