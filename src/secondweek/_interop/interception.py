"""Talks to a model through verifiers' interception server, which records every turn for training."""

import asyncio
import json
import re
from dataclasses import replace
from typing import Any, Self

import aiohttp
import httpx
from verifiers.v1.clients.base import build_async_httpx, join_url
from verifiers.v1.configs.client import resolve_api_key, resolve_headers

from secondweek._agents.chat.failure import Failure, Kind
from secondweek._agents.chat.model import Json, Reply
from secondweek._agents.chat.wires import MISSHAPEN
from secondweek._agents.chat.wires.chat import PATH
from secondweek._agents.chat.wires.cleaning import NOTHING
from secondweek._interop import blame
from secondweek._interop.conversation import Conversation, as_chat

_PASSING = (Kind.BUSY, Kind.BROKEN, Kind.UNREACHABLE)
_FIRST_WAIT = 0.5
_CONTROL_SECONDS = 120
# verifiers also answers 503 for a dropped connection, which a model can cause.
_RELAYED_503 = re.compile(r'"message": "(upstream|Error code:) 503')


class _Stopped(Exception):
    """One of verifiers' limits was reached."""


class Intercepted:
    def __init__(self, conversation: Conversation, ctx: Any, trace: Any, url: str, secret: str, retries: int) -> None:
        self._conversation, self._ctx, self._trace, self._retries = conversation, ctx, trace, retries
        self._url, headers = url, {"Authorization": f"Bearer {secret}"}
        self._tools = [{"type": "function", "function": tool} for tool in conversation.episode.tools]
        self._messages: list[Json] = [*conversation.episode.messages]
        self._http = aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout(total=None))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._http.close()

    async def converse(self, system_prompt: str) -> None:
        conversation = self._conversation
        self._messages[0]["content"] = system_prompt  # the taskset's settings may have replaced it
        try:
            while not conversation.episode.done:
                if reply := await blame.reply_or_end(conversation, self._ask, self._control):
                    answers = await asyncio.to_thread(conversation.take, reply)
                    said = reply.echo or ({"role": "assistant", "content": NOTHING},)
                    self._messages += [*said, *map(as_chat, answers)]
        except _Stopped:
            return

    async def _ask(self) -> Reply:
        for retry in range(self._retries):
            try:
                return await self._ask_once()
            except Failure as failure:
                if failure.kind not in _PASSING:
                    raise
            await asyncio.sleep(_FIRST_WAIT * 2**retry)
        return await self._ask_once()

    async def _ask_once(self) -> Reply:
        body = {"model": self._ctx.model, "messages": self._messages, "tools": self._tools}
        try:
            async with self._http.post(self._url + PATH, json=body) as answer:
                status, text = answer.status, await answer.text(errors="replace")
        except aiohttp.ClientError as error:
            raise Failure(Kind.UNREACHABLE, str(error)) from None
        if status != 200 and self._trace.stop_condition:
            raise _Stopped
        if status == 503 and not _RELAYED_503.search(text):
            raise Failure(Kind.UNREACHABLE, text)
        if status != 200:
            raise Failure.from_status(status, text)
        try:
            completion = json.loads(text)
            reply = self._conversation.read(completion)
        except MISSHAPEN:
            raise Failure(Kind.BROKEN, "it is no chat completion") from None
        return _as_it_came(reply, completion) if self._ctx.client.type == "train" else reply

    async def _control(self) -> None:
        """Straight to the provider, so that it does not become a branch of the trace, to be trained on."""
        client = self._ctx.client
        headers = {"Authorization": f"Bearer {resolve_api_key(client)}", **resolve_headers(client)}
        messages = [{"role": "user", "content": blame.CONTROL}]
        body = {"model": self._ctx.model, "messages": messages, "max_completion_tokens": blame.CONTROL_TOKENS}
        try:
            async with build_async_httpx(client) as http:  # so that it takes the same route, proxies included
                url = join_url(client.base_url, PATH)
                answer = await http.post(url, json=body, headers=headers, timeout=_CONTROL_SECONDS)
        except httpx.HTTPError as error:
            raise Failure(Kind.UNREACHABLE, str(error)) from None
        if answer.is_error:
            raise Failure.from_status(answer.status_code, answer.text)


def _as_it_came(reply: Reply, completion: Json) -> Reply:
    """A mended turn would be tokenised again, and would split the trace in two."""
    message = completion["choices"][0]["message"]
    calls = zip(reply.calls, message.get("tool_calls") or (), strict=True)
    return replace(reply, calls=tuple(replace(call, id=came["id"]) for call, came in calls), echo=(message,))
