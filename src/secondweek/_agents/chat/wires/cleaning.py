"""Makes a model's output safe to show and to send back. No server may choke on its own model's words."""

import json
import re

from secondweek._agents.chat.model import Call, Json
from secondweek._agents.chat.wires import Request
from secondweek._workplace.arguments import UNREADABLE, admit, printable

NOTHING = "(no reply)"  # servers refuse an empty turn
_ECHO_CHARS = 1_000_000
_TAG = r"(?:<{0}(?:seed:)?(?:think|thinking|thought|reasoning)>|\[{0}THINK\])"
_OPENER, _CLOSER = (re.compile(_TAG.format(slash), re.IGNORECASE) for slash in ("", "/"))


def text_of(value: object) -> str:
    """Text with no NUL or lone surrogate, from a string, None, or a list of typed parts."""
    if isinstance(value, list):
        return "".join(
            text_of(part.get("text") or part.get("refusal"))
            for part in value
            if part.get("type") in ("text", "output_text", "refusal")
        )
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    return printable(text, len(text))


def spoken(text: str, request: Request) -> str:
    """What is left once reasoning is taken out. A chat template may have written the opening tag."""
    if request.schema is not None and UNREADABLE not in admit(text, _ECHO_CHARS)[0]:
        return text.strip()  # a tag inside a JSON string is part of the answer
    *closed, last = _CLOSER.split(text)
    kept = [part[: opener.start()] for part in closed if (opener := _OPENER.search(part))]
    if len(kept) < len(closed):
        kept = []  # with a tag unmatched, only what follows the last is surely not reasoning
    return "".join([*kept, _OPENER.split(last)[0]]).strip()


def ends_reasoning(text: str) -> bool:
    return _CLOSER.search(text) is not None


def count(usage: Json | None, *keys: str) -> int:
    values = [(usage or {}).get(key) for key in keys]
    return sum(value for value in values if isinstance(value, int) and value > 0)


def scrubbed(body: Json) -> Json:
    """A request without its unset fields, and without lone surrogates, which cannot be sent."""
    text = json.dumps({key: value for key, value in body.items() if value is not None}, ensure_ascii=False)
    clean: Json = json.loads(text.encode(errors="replace"))
    return clean


class Calls:
    """The calls of one reply, each with an id that is well-formed and new to the conversation."""

    def __init__(self, request: Request) -> None:
        self.made: list[Call] = []
        self._taken = {message.call_id for message in request.messages if message.call_id}

    def add(self, id: object, name: object, arguments: object, cut: bool) -> tuple[str, str, Json]:
        """Note the call as it came. Returns the id, name and arguments that stand for it in the history."""
        if not isinstance(id, str) or id in self._taken or not re.fullmatch(r"[!-~]{1,2000}", id):
            id = next(new for n in range(len(self._taken) + 1) if (new := f"call{n:05}") not in self._taken)
        self._taken.add(id)
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        if cut and not (isinstance(arguments, str) and arguments.strip()):
            # The server closed the braces itself. Half a call must not run with defaults for the rest.
            written = written[:-1] or "{"
        self.made.append(Call(id, text_of(name), written))
        plain, _ = admit(written, _ECHO_CHARS)
        safe_name = re.sub(r"[^A-Za-z0-9_-]", "_", text_of(name)[:64]) or "unnamed"
        return id, safe_name, {} if UNREADABLE in plain else plain
