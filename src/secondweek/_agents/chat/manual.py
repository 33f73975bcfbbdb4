"""A model that is a folder: requests go out as files, and a person or a program writes the replies."""

import json
import sys
import time
from pathlib import Path

from filelock import FileLock

from secondweek._agents.chat.meter import Meter
from secondweek._agents.chat.model import Json, Reply
from secondweek._agents.chat.wires import MISSHAPEN, Request, chat
from secondweek._agents.chat.wires.cleaning import scrubbed
from secondweek._errors import Halt, SecondweekError

_POLL_SECONDS = 0.05
_FORM = '{"content": "words"} or {"tool_calls": [{"name": "a_tool", "arguments": {}}]}'


class Folder:
    def __init__(self, path: Path, meter: Meter) -> None:
        self._path, self._meter = path, meter
        self._number = 0
        self._announced = False
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SecondweekError(
                f"The folder {path} cannot be made: {error.strerror}. Name another, as manual:DIR."
            ) from None

    def send(self, request: Request) -> Reply:
        self._meter.check()
        body = scrubbed(chat.encode(request))
        try:
            return self._meter.charge(body, self._wait(self._post(body), request))
        except OSError as error:
            raise Halt(f"The folder {self._path} cannot be used: {error.strerror}. Mend it and resume.") from None

    def _file(self, number: int, kind: str) -> Path:
        return self._path / f"{number:06}.{kind}"

    def _post(self, body: Json) -> int:
        with FileLock(self._path / ".lock"):  # against other threads, and other runs in this folder
            number = self._number + 1
            while any(self._file(number, kind).exists() for kind in ("request.json", "reply.json", "expired")):
                number += 1
            self._number = number
            draft = self._path / ".draft"
            draft.write_text(json.dumps(body, indent=1, ensure_ascii=False), encoding="utf-8")
            draft.replace(self._file(number, "request.json"))
            if not self._announced:
                self._announced = True
                print(
                    f"Answer each N.request.json in {self._path} with N.reply.json, holding {_FORM}.",
                    file=sys.stderr,
                )
        return number

    def _wait(self, number: int, request: Request) -> Reply:
        path, problem = self._file(number, "reply.json"), self._file(number, "problem.txt")
        deadline = time.monotonic() + request.options.timeout
        tried = None
        while time.monotonic() < deadline:
            try:
                written = path.read_bytes()
            except FileNotFoundError:
                written = None
            if written and written != tried:
                tried = written
                try:
                    reply = chat.decode(_as_completion(json.loads(written)), request)
                except MISSHAPEN as error:  # half-written or mistyped: it can still be mended
                    problem.write_text(f"{path.name} cannot be read: {error!r}\nWrite {_FORM}\n", "utf-8")
                else:
                    problem.unlink(missing_ok=True)
                    return reply
            time.sleep(_POLL_SECONDS)
        self._file(number, "request.json").replace(self._file(number, "expired"))
        # Not a void: whoever plays the model could then escape any episode by saying nothing.
        raise Halt(
            f"No usable reply came in {path} within {request.options.timeout:g} seconds. "
            "Resume the run, with a longer --timeout if needed."
        )


def _as_completion(reply: Json) -> Json:
    """Takes a whole chat completion, its message alone, or a message with calls in the short form."""
    if "choices" in reply:
        return reply
    if "content" not in reply and "tool_calls" not in reply:
        raise ValueError("it has neither content nor tool_calls")
    calls = [
        call if "function" in call else {"function": {"name": call["name"], "arguments": call.get("arguments")}}
        for call in reply.get("tool_calls") or ()
    ]
    return {"choices": [{"message": reply | {"tool_calls": calls}}], "usage": reply.get("usage")}
