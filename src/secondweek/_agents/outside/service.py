"""An agent behind a URL. It is sent a chat completions request, and acts by tool calls in its reply, or over MCP."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from secondweek._agents.chat.loop import TURNS_WITHOUT_A_CALL, opening_of
from secondweek._agents.chat.model import Message, Reply
from secondweek._agents.chat.options import ModelOptions
from secondweek._agents.chat.wires import Request, chat
from secondweek._agents.chat.wires.cleaning import scrubbed
from secondweek._agents.outside.lending import CONTROL, AgentFailed, calls_made, closed_copy, is_heard, over_mcp
from secondweek._agents.outside.posting import KEY_VARIABLE, Answer, NoAnswer, Poster, TimeIsUp
from secondweek._agents.outside.replies import all_text, decoded
from secondweek._errors import Halt, Unavailable
from secondweek._workplace.seat import Seat

_PAUSES = (0.5, 1.0, 2.0)
_CONTROL_SECONDS = 30
_EMPTY = "[Your reply was empty. Go on with the work.]"


class ServiceAgent:
    def __init__(self, url: str, timeout: float, last_message_ends: bool) -> None:
        self._poster, self._timeout, self._last_message_ends = Poster(url), timeout, last_message_ends
        self._has_answered = False

    def __call__(self, seat: Seat) -> None:
        deadline = time.monotonic() + self._timeout
        try:
            with over_mcp(seat) as mcp_url:
                self._converse(seat, mcp_url, deadline)
        except TimeIsUp:
            raise AgentFailed(f"It was stopped after {self._timeout:g} s (--timeout).") from None
        except NoAnswer as failure:
            if not seat.done and self._is_down(seat):
                raise Unavailable(f"{self._poster.url} is not answering ({failure}). Check that it is up.") from None
            raise AgentFailed(f"The service works, but not on this conversation ({failure}).") from None

    def _converse(self, seat: Seat, mcp_url: str, deadline: float) -> None:
        history = opening_of(seat)
        without_a_call = 0
        # After a report it gets one more turn, for what it would tell the user.
        while is_heard(seat) and without_a_call < TURNS_WITHOUT_A_CALL:
            calls = calls_made(seat)
            request = _request(history, seat)
            answer = self._post(seat, _body(request, mcp_url), deadline)
            worked_alone = calls_made(seat) > calls
            reply = self._reply(answer, request, worked_alone or seat.done)
            seat.spend(reply.usage.input_tokens, reply.usage.output_tokens)
            is_last = worked_alone or self._last_message_ends or reply.message.echo == ()
            if seat.done or (is_last and not reply.calls):
                seat.tell(reply.text)
                return
            history.append(reply.message)
            without_a_call = 0 if reply.calls else without_a_call + 1
            if reply.calls:
                seat.tell(reply.text)
                for position, call in enumerate(reply.calls):
                    result = seat.call(call.name, call.arguments, same_turn=position > 0)
                    history.append(Message("tool", result.text, call.id, result.is_error))
            else:
                history.append(Message("user", seat.say(reply.text) if reply.text else _EMPTY))

    def _post(self, seat: Seat, body: dict[str, Any], deadline: float) -> Answer:
        calls = calls_made(seat)
        for pause in _PAUSES:
            try:
                return self._poster.post(body, deadline)
            except NoAnswer:
                # Once it has acted over MCP, asking again would have it do the work twice.
                if calls_made(seat) > calls or time.monotonic() + pause >= deadline:
                    raise
            time.sleep(pause)
        return self._poster.post(body, deadline)

    def _reply(self, answer: Answer, request: Request, has_acted: bool) -> Reply:
        if 200 <= answer.status < 300:
            if reply := decoded(answer, request):
                self._has_answered = True
                return reply
            if has_acted:
                return Reply(all_text(answer))
        if self._has_answered or has_acted or answer.status >= 500:
            raise AgentFailed(f"It answered HTTP {answer.status}, with no reply that could be read.")
        url = self._poster.url
        if answer.status in (401, 403):
            raise Halt(f"{url} did not let us in (HTTP {answer.status}). Set {KEY_VARIABLE} to a valid key.")
        raise Halt(
            f"{url} answered HTTP {answer.status}, with neither a chat completion nor plain text. "
            "Give the whole URL that takes the POST, such as one that ends in /v1/chat/completions."
        )

    def _is_down(self, seat: Seat) -> bool:
        nobody = closed_copy(seat)
        try:
            with over_mcp(nobody) as mcp_url, suppress(TimeIsUp):
                body = _body(_request([Message("user", CONTROL)], nobody), mcp_url)
                self._poster.post(body, time.monotonic() + min(self._timeout, _CONTROL_SECONDS))
        except NoAnswer:
            return True
        return False


def _request(history: Sequence[Message], seat: Seat) -> Request:
    return Request("agent", ModelOptions(), history, seat.tools, None)


def _body(request: Request, mcp_url: str) -> dict[str, Any]:
    body: dict[str, Any] = scrubbed(chat.encode(request))
    return body | {"mcp_url": mcp_url}
