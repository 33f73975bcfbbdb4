"""Carries JSON to a provider through its own SDK. The only place that holds a key."""

import importlib
import json
import os
from typing import Any, Literal
from urllib.parse import urlsplit

from secondweek._agents.chat.failure import Failure, Kind
from secondweek._agents.chat.model import Json
from secondweek._errors import SecondweekError

Provider = Literal["openai", "anthropic"]
_REAL_KEY_CHARS = 16  # a shorter one is a placeholder, and may well be an ordinary word
_RESPONSE_ERRORS = {"rate_limit_exceeded": 429, "insufficient_quota": 429, "server_error": 500}


class Connection:
    def __init__(self, provider: Provider, base_url: str | None, timeout: float) -> None:
        self.key_variable = f"{provider.upper()}_API_KEY"
        self._sdk = _import(provider)
        self._key = os.environ.get(self.key_variable, "").strip()
        if base_url is not None:
            _check_url(base_url, self.key_variable)
        elif not self._key:
            raise SecondweekError(
                f"{self.key_variable} is not set. Set it, or give --base-url for a server that needs no key."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise SecondweekError(f"{self.key_variable} holds a character that no key has. Set it again.")
        client = self._sdk.OpenAI if provider == "openai" else self._sdk.Anthropic
        # The SDK's own retries cannot tell a spent quota from a busy minute, or a long reply from an outage.
        self._client = client(api_key=self._key or "none", base_url=base_url, timeout=timeout, max_retries=0)
        self.where = str(self._client.base_url).rstrip("/")

    def post(self, path: str, body: Json) -> Json:
        try:
            text = self._client.post(path, body=body, cast_to=str)
        except self._sdk.APIStatusError as error:
            words = error.response.text
            words = words.replace(self._key, "[key]") if len(self._key) > 3 else words
            failure = Failure.from_status(error.status_code, words, _asked_wait(error.response.headers))
        except self._sdk.APITimeoutError:
            failure = Failure(Kind.TIMEOUT, "")
        except self._sdk.APIConnectionError:
            failure = Failure(Kind.UNREACHABLE, "")
        else:
            return _read(text.replace(self._key, "[key]") if len(self._key) >= _REAL_KEY_CHARS else text)
        raise failure  # out here, so that it is not chained to an error that holds the request's headers


def _import(provider: Provider) -> Any:
    try:
        return importlib.import_module(provider)
    except ImportError:
        target = '".[anthropic]"' if provider == "anthropic" else "."
        raise SecondweekError(f"The {provider} package is missing. Install it: pip install {target}") from None


def _check_url(base_url: str, key_variable: str) -> None:
    try:
        parts = urlsplit(base_url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not base_url.isprintable() or " " in base_url:
        raise SecondweekError("--base-url is not an address. Give one such as http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or parts.query:
        raise SecondweekError(
            f"--base-url is stored with a run, so it may hold no password or query. Put a key in {key_variable}."
        )


def _asked_wait(headers: Any) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        try:
            if (wait := float(headers.get(name, "")) * seconds) >= 0:
                return wait
        except ValueError:
            continue
    return None


def _read(text: str) -> Json:
    try:
        answer = json.loads(text)
    except RecursionError:
        raise Failure(Kind.GARBLED, "nested too deep") from None
    except ValueError:
        answer = None
    if not isinstance(answer, dict):
        raise Failure(Kind.BROKEN, text)
    if error := answer.get("error"):  # gateways and the Responses API report errors under HTTP 200
        code = error.get("code") if isinstance(error, dict) else None
        status = code if isinstance(code, int) else _RESPONSE_ERRORS.get(str(code), 500)
        raise Failure.from_status(status, json.dumps(error))
    return answer
