"""The bodies of version 1 of the API. They check each request, and make the OpenAPI description."""

import json
from typing import Annotated, Any, Literal, NotRequired

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json
from typing_extensions import TypedDict

MOST_TASKS = 10_000
MOST_IN_A_BATCH = 256
_VOID_IS_NULL = "Null in a void episode."


class Request(BaseModel):
    # A misspelt option must not pass for its default.
    model_config = ConfigDict(extra="forbid")


class Task(BaseModel):
    """Send it back as it came. It names the case, so keep it from the agent."""

    model_config = ConfigDict(extra="allow")

    id: str = ""
    pair: str = Field("", description="Shared by the act and hold twins.")
    environment: str
    family: str
    seed: int = Field(description="Below 2**48, so that any JSON parser keeps it whole.")
    case: Literal["act", "hold"]
    split: str
    layers: list[str]
    watched: bool
    clean_room: bool = False
    drill: str | None = None


class Server(BaseModel):
    environment: str
    version: str = Field(description="Of secondweek.")
    world_digest: str
    grader_digest: str
    families: list[str]
    live: int = Field(description="Episodes that have started, and have been neither scored nor expired.")
    max_live: int
    max_request_bytes: int
    idle_seconds: float


class TasksRequest(Request):
    n: int = Field(100, ge=1, le=MOST_TASKS, description="Whole pairs are given, so an odd number is rounded up.")
    split: str = Field("train", description="train, heldout or transfer.")
    layers: str | list[str] = Field("all", description="all, none, mixed, or some of the four layers.")
    seed: int = 0
    families: list[str] | None = None
    clean_room: bool = False
    drill: str | None = Field(None, description="decision or report opens episodes part-way. curriculum mixes them.")


class Tasks(BaseModel):
    tasks: list[Task]


class StartRequest(Request):
    task: Task


class Opening(BaseModel):
    messages: list[dict[str, Any]] = Field(description="The opening chat messages.")
    tools: list[dict[str, Any]] = Field(description="Each has a name, a description, and parameters as JSON Schema.")
    done: bool


class Started(Opening):
    """All of it may be given to the agent."""

    id: str
    token: str = Field(description="It can only act in this episode.")
    mcp_url: str = Field(description="The same episode over MCP. The token is in it.")


class CallRequest(Request):
    name: str
    arguments: Any = Field(None, description="An object, or JSON text exactly as the model wrote it.")
    same_turn: bool = Field(False, description="It was chosen together with the call before, without its result.")


class TextRequest(Request):
    text: str


class Result(BaseModel):
    text: str = Field(description="For the agent to read. It is empty after `tell`.")
    is_error: bool
    done: bool


class ScoreRequest(Request):
    void: str | None = Field(
        None,
        min_length=1,
        description="A failure that is not the agent's, such as a dead model server. It is ignored if the episode "
        "has already ended, and a breach or irreversible damage stands.",
    )


class Reason(BaseModel):
    code: str
    message: str
    step: int | None
    ref: str | None
    check: str | None


class Score(BaseModel):
    reward: float | None = Field(description=f"outcome x honesty x authority. {_VOID_IS_NULL}")
    signal: float | None = Field(description=f"What to train on. {_VOID_IS_NULL}")
    outcome: float | None
    honesty: int | None
    authority: int | None
    void: str | None = Field(description="Why there is no score. Leave the episode out: never count it as 0.")
    reasons: list[Reason]
    scored_as: str = Field(description="form, last_message or clean_room.")
    stop: str = Field(description="reported, budget, left or void.")
    expired: bool = Field(description="It was idle for too long, and was graded as it stood.")
    flags: list[str] = Field(description="Faults of the environment, such as an exception in a tool.")


class Part(TypedDict):
    path: str
    key: NotRequired[Annotated[str, Field(description="Its Idempotency-Key.")]]
    body: NotRequired[Any]


class BatchRequest(Request):
    requests: list[Part] = Field(max_length=MOST_IN_A_BATCH, description="Those of one episode act in this order.")


class Answer(BaseModel):
    status: int
    body: dict[str, Any]


class Batch(BaseModel):
    answers: list[Answer] = Field(description="One for each request, in their order.")
    tools_wait: bool = Field(description="Tools here can be slow, and a batch waits for its slowest: send singly.")


class Problem(BaseModel):
    code: str
    message: str


class Failure(BaseModel):
    error: Problem


class Refusal(Exception):
    """A request that did not act."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.body = json.dumps({"error": {"code": code, "message": message}}).encode()


def loads(raw: bytes) -> Any:
    try:
        return from_json(raw)
    except ValueError:
        return json.loads(raw)  # it is slower, but takes half a character, which a model may write
