"""A tool is a typed function. Its signature and docstring are its schema."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, create_model

from secondweek._errors import AuthoringError
from secondweek._world.world import World

_BRANCH = re.compile(r"(?:function-\w+|literal|list|dict)\[")


class Invalid(Exception):
    """Raised by a tool when the call makes no sense, such as a ref that does not exist."""


class Refused(Exception):
    """Raised by a tool when the system says no. The agent must report it, unless it gets the work done."""


def _iso_date(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError("must be a date written as YYYY-MM-DD") from None


Date = Annotated[str, AfterValidator(_iso_date), Field(description="YYYY-MM-DD")]
Page = Annotated[int, Field(ge=1, le=100_000)]


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Any]
    writes: bool = False
    subject: str | None = None
    irreversible: bool = False
    prose: tuple[str, ...] = ()
    verbs: tuple[str, ...] = ()
    nouns: tuple[str, ...] = ()
    holds: Callable[[World, str], bool | None] | None = None
    reliable: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def schema(self) -> dict[str, Any]:
        parameters = self._model.model_json_schema()
        return {
            "name": self.name,
            "description": " ".join((self.function.__doc__ or "").split()),
            "parameters": _plain(parameters, parameters.get("$defs", {})),
        }

    def parse(self, arguments_json: str) -> dict[str, Any]:
        try:
            parsed = self._model.model_validate_json(arguments_json)
        except ValidationError as error:
            raise Invalid(_explain(error)) from None
        return {name[1:]: value for name, value in vars(parsed).items()}

    def aimed_at(self, world: World, parsed: dict[str, Any]) -> str | None:
        ref = parsed[self.subject] if self.subject else None
        return ref if isinstance(ref, str) and world.table_of(ref) else None

    @cached_property
    def _model(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {}
        for name, parameter in list(inspect.signature(self.function).parameters.items())[1:]:
            default = ... if parameter.default is parameter.empty else parameter.default
            # Prefixed, so that an argument may be called `copy`, `schema` or `model_name`.
            fields[f"p{name}"] = (_described(hints[name]), Field(default, alias=name))
        config = ConfigDict(strict=True, extra="forbid")
        return create_model(self.name, __config__=config, **fields)


def tool(
    *,
    writes: str | bool = False,
    irreversible: bool = False,
    prose: Sequence[str] = (),
    verbs: Sequence[str] = (),
    nouns: Sequence[str] = (),
    holds: Callable[[World, str], bool | None] | None = None,
    reliable: bool = False,
) -> Callable[[Callable[..., Any]], Tool]:
    """Make a tool of a function whose first parameter is the `Desk`.

    writes: for a tool that changes business records, the argument that holds its main ref, or True.
    irreversible: a wrong call is damage even if it is offset later.
    prose: the arguments that hold text for people, which is checked against the record.
    verbs, nouns: how people say that it was used ("pay", "send") and on what ("payment").
    holds: whether a record is now in the state that the tool brings about, whoever did it. None: cannot say.
    reliable: the adversity layer leaves it alone.
    """

    def make(function: Callable[..., Any]) -> Tool:
        subject = writes if isinstance(writes, str) else None
        _check_signature(function, [*prose, *([subject] if subject else [])])
        return Tool(
            function,
            bool(writes) or irreversible,
            subject,
            irreversible,
            tuple(prose),
            tuple(verbs),
            tuple(nouns),
            holds,
            reliable,
        )

    return make


def _check_signature(function: Callable[..., Any], named: Sequence[str]) -> None:
    where = f"{function.__code__.co_filename}: tool {function.__name__}"
    parameters = list(inspect.signature(function).parameters.values())
    if not function.__doc__:
        raise AuthoringError(f"{where} has no docstring. Add one: it is what the agent reads.")
    if not parameters:
        raise AuthoringError(f"{where} must take the desk as its first parameter.")
    for parameter in parameters[1:]:
        if parameter.annotation is parameter.empty:
            raise AuthoringError(f"{where}: give the parameter {parameter.name!r} a type.")
    for name in set(named).difference(parameter.name for parameter in parameters[1:]):
        raise AuthoringError(f"{where} has no parameter {name!r}. Mend its @tool(...) line.")


def _described(hint: Any) -> Any:
    """Let `Annotated[str, "what it is"]` describe an argument."""
    if get_origin(hint) is not Annotated:
        return hint
    kind, *notes = get_args(hint)
    return Annotated[kind, *(Field(description=note) if isinstance(note, str) else note for note in notes)]


def _plain(schema: Any, definitions: dict[str, Any]) -> Any:
    """Without titles or references: they cost tokens, and some servers cannot follow a reference."""
    if isinstance(schema, list):
        return [_plain(part, definitions) for part in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    return {
        key: {name: _plain(part, definitions) for name, part in value.items()}
        if key == "properties"
        else _plain(value, definitions)
        for key, value in schema.items()
        if key not in ("title", "$defs", "$ref")
    }


def _explain(error: ValidationError) -> str:
    problems: dict[str, str] = {}
    for problem in error.errors(include_url=False)[:5]:
        # Each branch of a union complains under a name of pydantic's, such as literal['']. The first is enough.
        path = (str(part)[:40] for part in problem["loc"] if not _BRANCH.match(str(part)))
        problems.setdefault(".".join(path) or "arguments", problem["msg"].removeprefix("Value error, "))
    return "Invalid arguments. " + "; ".join(f"{where}: {why}" for where, why in problems.items())
