"""Asks the reflecting model for an edit."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace

from secondweek._agents import chat
from secondweek._agents.chat.model import Json
from secondweek._errors import ContextFull, Halt, SecondweekError, Unavailable
from secondweek._loading import import_path, split_spec
from secondweek._train.playbook.checks import ENTRY_CHARS
from secondweek._train.playbook.entries import Edit, one_line

# From a prompt and the actions on offer, to the reply and the tokens that both took.
Reflector = Callable[[str, Sequence[str]], tuple[str, int]]
_ACTIONS = ["add", "revise", "remove", "none"]
_CHARS_PER_TOKEN = 3
_CONSTRAINED_WHY_CHARS = 200


class Unreadable(Exception):
    pass


def open_reflector(spec: str, options: chat.ModelOptions) -> Reflector:
    if not chat.is_model(spec):
        return _users_own(spec)
    model = chat.open_model(spec, replace(options, constrained=False))

    def reflect(prompt: str, actions: Sequence[str]) -> tuple[str, int]:
        try:
            reply = model.reply([chat.Message("user", prompt)], schema=_schema(actions, options.constrained))
        except chat.ModelFault:
            return "", len(prompt) // _CHARS_PER_TOKEN
        except ContextFull:
            raise Halt("Two transcripts do not fit the reflecting model. Lower --transcript-chars.") from None
        except Unavailable as outage:
            raise Halt(str(outage)) from None
        return reply.text, reply.usage.input_tokens + reply.usage.output_tokens

    return reflect


def edit_in(reply: str) -> Edit | None:
    """None where the model saw nothing to learn."""
    try:
        fields = json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
        action, entry = fields["action"], int(fields.get("entry") or 0)
        text, why = (one_line(fields.get(name) or "") for name in ("text", "why"))
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise Unreadable from None
    if action not in _ACTIONS:
        raise Unreadable
    return None if action == "none" else Edit(action, entry, text, why)


def _schema(actions: Sequence[str], bounded: bool) -> Json:
    """A small model runs on without end unless the grammar stops it. Hosted APIs refuse such bounds."""
    why: Json = {"type": "string"}
    text: Json = {"type": "string"}
    if bounded:
        why["maxLength"], text["maxLength"] = _CONSTRAINED_WHY_CHARS, ENTRY_CHARS
    action = {"type": "string", "enum": list(actions)}
    fields = {"why": why, "action": action, "entry": {"type": "integer"}, "text": text}
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _users_own(spec: str) -> Reflector:
    path, name = split_spec(spec)
    if name is None or path.suffix != ".py":
        raise SecondweekError(
            f"Unknown reflector {spec!r}. Use openai:MODEL, anthropic:MODEL, manual[:DIR] or file.py:function."
        )
    function = getattr(import_path(path), name, None)
    if not callable(function):
        raise SecondweekError(f"{path} has no function called {name!r}. Define `def {name}(prompt):` in it.")

    def reflect(prompt: str, actions: Sequence[str]) -> tuple[str, int]:
        try:
            reply = function(prompt)
            text = reply if isinstance(reply, str) else json.dumps(reply)
        except Exception as error:
            raise Halt(f"The reflector {spec} failed with {error!r}. Mend it.") from error
        return text, (len(prompt) + len(text)) // _CHARS_PER_TOKEN

    return reflect
