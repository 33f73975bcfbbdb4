"""The folder that `to-tasks` writes. Users keep it, and edit its goals."""

from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from secondweek._errors import SecondweekError
from secondweek._tables import read_json

FORMAT = 1
TASKS, GOALS = "tasks.json", "goals.json"

Json = dict[str, Any]


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Shape(_Stored):
    """How a tool behaves, as far as the log shows."""

    kind: Literal["read", "update", "create", "other"] = "other"
    writes: bool = False
    collection: str = ""  # the kind of record
    key: str = ""  # the argument that names one or, for `create`, the field that holds the new id
    fields: list[str] = []  # for `read`, those that every such record had
    sets: Json = {}  # fields that it always gives one value
    unsettles: list[str] = []  # fields that it changes in ways that its arguments do not explain
    answer: Literal["record", "template", "arithmetic", "none"] = "none"  # to a call that was not recorded
    template: str = ""
    inside: str = ""  # the key that a result holds the record under, and `envelope` what stands beside it
    envelope: Json = {}


class Recorded(_Stored):
    tool: str
    arguments: Json
    result: str
    failed: bool = False
    turn: int = 0  # how many times the customer had spoken
    writes_before: int = 0
    before: Json = {}  # the fields that it changed, as they were and as they became
    after: Json = {}


class Turn(_Stored):
    prompt: str  # what the logged agent had just said
    text: str


class Case(_Stored):
    episode: int  # its index in the log
    group: str
    prompt: int  # an index into `prompts`, and `tools` into `toolsets`
    tools: int
    turns: list[Turn]
    farewell: str = ""
    records: dict[str, dict[str, Json]] = {}  # at the start, by collection and id
    calls: list[Recorded] = []
    missing: list[Recorded] = []  # calls that would have made a false claim true. Only the baselines use them.


class Tasks(_Stored):
    format: int
    name: str
    prompts: list[str]
    toolsets: list[list[Json]]
    inferred: list[str] = []  # tools whose schemas were worked out from their calls
    shapes: dict[str, Shape]
    shared: list[Recorded] = []  # reads that gave one result in every conversation that made them
    cases: list[Case]


class Item(_Stored):
    """A value may be `{"any_of": [...]}` or `{"not": value}`."""

    kind: Literal["change", "create", "call", "attempt"]
    tool: str  # for `change` and `create`, only an example: any tool may bring it about
    record: str = ""
    values: Json = {}
    may_also_set: list[str] = []


class Goal(_Stored):
    confirmed: bool = False
    group: str = ""
    request: str = ""
    notes: list[str] = []
    is_doubtful: bool = False  # it is confirmed only by its number
    items: list[Item] = []


class Goals(_Stored):
    format: int
    goals: dict[int, Goal]  # by episode


File = TypeVar("File", Tasks, Goals)


def open_file(path: Path, kind: type[File]) -> File:
    if not path.is_file():
        raise SecondweekError(f"{path} does not exist. Give a folder that `secondweek transcripts to-tasks` wrote.")
    value = read_json(path)[0]
    version = value.get("format") if isinstance(value, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise SecondweekError(f"{path} is in format {version}, and this version reads {FORMAT}. Upgrade secondweek.")
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its top"
        raise SecondweekError(f"{path} is wrong at {place}: {first['msg']}. Mend it there.") from None


def as_text(file: Tasks | Goals) -> str:
    return file.model_dump_json(indent=1, exclude_defaults=isinstance(file, Tasks)) + "\n"
