"""A model behind HTTP: retries, and deciding whose fault a lasting failure is."""

import json
import logging
import random
from dataclasses import replace
from time import sleep

from secondweek._agents.chat.failure import Failure, Kind
from secondweek._agents.chat.meter import Meter
from secondweek._agents.chat.model import Json, Message, ModelFault, Reply
from secondweek._agents.chat.sdk import Connection
from secondweek._agents.chat.wires import MISSHAPEN, Request, Wire
from secondweek._agents.chat.wires.cleaning import scrubbed
from secondweek._errors import ContextFull, SecondweekError

_RETRIES_IF_BUSY = {Kind.BUSY: 8}
_RETRIES = _RETRIES_IF_BUSY | {Kind.BROKEN: 5, Kind.UNREACHABLE: 5}
_RETRIES_BEFORE_FIRST_CONTACT = 2  # most likely a wrong address, so do not keep the user waiting
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 120.0
_THE_MODELS_DOING = (Kind.OVERFLOW, Kind.GARBLED, Kind.FILTERED)
_CONTROL = (Message("user", "Reply with the word ok."),)
_CONTROL_TOKENS = 16  # the least that the Responses API takes
_log = logging.getLogger("secondweek")


class Endpoint:
    def __init__(self, connection: Connection, wire: Wire, meter: Meter) -> None:
        self._connection, self._wire, self._meter = connection, wire, meter
        self._jitter = random.Random()
        self._has_answered = False

    def send(self, request: Request) -> Reply:
        try:
            return self._with_retries(request, _RETRIES)
        except Failure as first:
            failure = first
        if _is_in_doubt(failure, request):
            self._require_health(request)
            try:
                return self._once(request)  # it may only just have come back
            except Failure as second:
                failure = second
        elif failure.kind is Kind.REJECTED:
            raise self._outage(failure, request)

        if failure.kind in (Kind.ACCOUNT, Kind.BUSY):
            raise self._outage(failure, request)
        if failure.kind is Kind.OVERFLOW:
            raise ContextFull(f"The conversation no longer fits the model's context ({failure.brief}).")
        if failure.kind is Kind.GARBLED:
            return self._meter.charge(self._body(request), Reply(cut=True))
        _log.warning("%s failed on one conversation: %s", self._connection.where, failure.full)
        if failure.kind is Kind.FILTERED:
            raise ModelFault(f"The provider's filter stopped the conversation ({failure.brief}).")
        raise ModelFault(f"The endpoint works, but not on this conversation ({failure.brief}).")

    def _require_health(self, request: Request) -> None:
        """A void or a halt must rest on a request that holds none of the model's words and asks for few."""
        options = replace(request.options, max_tokens=_CONTROL_TOKENS)
        try:
            self._with_retries(replace(request, messages=_CONTROL, options=options), _RETRIES_IF_BUSY)
        except Failure as failure:
            if failure.kind not in _THE_MODELS_DOING:
                raise self._outage(failure, request) from None

    def _outage(self, failure: Failure, request: Request) -> SecondweekError:
        return failure.blame_endpoint(self._connection.where, request.model, self._connection.key_variable)

    def _with_retries(self, request: Request, retries: dict[Kind, int]) -> Reply:
        retry = 0
        while True:
            try:
                return self._once(request)
            except Failure as failure:
                allowed = retries.get(failure.kind, 0)
                if failure.kind is Kind.UNREACHABLE and not self._has_answered:
                    allowed = min(allowed, _RETRIES_BEFORE_FIRST_CONTACT)
                if retry >= allowed:
                    raise
                backoff = _FIRST_WAIT * 2**retry * self._jitter.uniform(0.75, 1)
                sleep(min(max(backoff, failure.wait or 0), _LONGEST_WAIT))
                retry += 1

    def _once(self, request: Request) -> Reply:
        self._meter.check()
        body = self._body(request)
        answer = self._connection.post(self._wire.PATH, body)
        try:
            reply = self._wire.decode(answer, request)
        except MISSHAPEN:
            raise Failure(Kind.BROKEN, f"it has the keys {json.dumps(list(answer))}") from None
        self._has_answered = True
        return self._meter.charge(body, reply)

    def _body(self, request: Request) -> Json:
        return scrubbed(self._wire.encode(request))


def _is_in_doubt(failure: Failure, request: Request) -> bool:
    """Whether the model could have caused this, by its earlier words or by a reply without end."""
    if failure.kind is Kind.REJECTED:
        return any(message.role == "assistant" for message in request.messages)
    return failure.kind in (Kind.TIMEOUT, Kind.UNREACHABLE, Kind.BROKEN)
