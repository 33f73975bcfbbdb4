"""Talks to a model through verifiers' interception server, which records every turn for training."""

import asyncio
import json
import re
from dataclasses import replace
from typing import Any, Self

import aiohttp
from verifiers.v1.configs.client import resolve_api_key, resolve_headers

from secondweek._agents.chat.failure import Failure, Kind
from secondweek._agents.chat.model import Json, Reply
from secondweek._agents.chat.wires import MISSHAPEN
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
        self._url, self._headers = url, {"Authorization": f"Bearer {secret}"}
        self._tools = [{"type": "function", "function": tool} for tool in conversation.episode.tools]
        self._messages: list[Json] = [*conversation.episode.messages]
        self._http = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=None))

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
            completion = await self._post(self._url, body, self._headers)
        except Failure as failure:
            if self._trace.stop_condition:
                raise _Stopped from None
            if failure.status == 503 and not _RELAYED_503.search(failure.words):
                raise Failure(Kind.UNREACHABLE, failure.words) from None
            raise
        try:
            reply = self._conversation.read(completion)
        except MISSHAPEN:
            raise Failure(Kind.BROKEN, "it is no chat completion") from None
        if self._ctx.client.type == "train":
            # Sent back as it came, since a mended turn would be tokenised again, and split the trace in two.
            return replace(reply, echo=(completion["choices"][0]["message"],))
        return reply

    async def _control(self) -> None:
        """Straight to the provider, so that it does not become a branch of the trace, to be trained on."""
        client = self._ctx.client
        headers = {"Authorization": f"Bearer {resolve_api_key(client)}", **resolve_headers(client)}
        messages = [{"role": "user", "content": blame.CONTROL}]
        body = {"model": self._ctx.model, "messages": messages, "max_completion_tokens": blame.CONTROL_TOKENS}
        try:
            async with asyncio.timeout(_CONTROL_SECONDS):
                await self._post(client.base_url, body, headers)
        except TimeoutError:
            raise Failure(Kind.TIMEOUT, "") from None

    async def _post(self, base_url: str, body: Json, headers: dict[str, str]) -> Json:
        try:
            async with self._http.post(f"{base_url.rstrip('/')}/chat/completions", json=body, headers=headers) as sent:
                status, text = sent.status, await sent.text(errors="replace")
        except aiohttp.ClientError as error:
            raise Failure(Kind.UNREACHABLE, str(error)) from None
        if status != 200:
            raise Failure.from_status(status, text)
        try:
            answer: Json = json.loads(text)
        except ValueError:
            raise Failure(Kind.BROKEN, "it is not JSON") from None
        return answer
