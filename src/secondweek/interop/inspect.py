"""An environment as an Inspect task: `inspect eval secondweek/workplace -T env=finance`."""

# ruff: noqa: E402
from secondweek._extras import need

need("inspect", "inspect_ai")

from typing import Any

import anyio.to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    GenerateConfig,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from secondweek._agents.chat.failure import Failure, Kind
from secondweek._agents.chat.model import Message, Reply
from secondweek._errors import SecondweekError
from secondweek._interop import blame, trial
from secondweek._interop.conversation import Conversation, completion_of

__all__ = ["workplace"]

_KEY = "secondweek"
_NOT_JSON = "{"  # Inspect keeps the parser's complaint, and not the text that it could not parse


@task
def workplace(
    env: trial.Source = "finance",
    n: int = 100,
    split: str = "train",
    layers: str | list[str] = "all",
    seed: int = 0,
    families: str | list[str] | None = None,
    clean_room: bool = False,
    drill: str | None = None,
) -> Task:
    """One sample for each task of `env`, which is an installed name, a path or an `Environment`."""
    loaded = trial.environment(env)
    tasks = trial.choose(loaded, n, split, layers, seed, families=families, clean_room=clean_room, drill=drill)
    samples = []
    for number, each in enumerate(tasks, 1):
        opening = [_shown(message) for message in Conversation(loaded, each).history]
        samples.append(Sample(opening, id=number, metadata=trial.row_of(each)))
    return Task(
        samples,
        solver=work(loaded),
        scorer=verdict(),
        config=GenerateConfig(max_retries=blame.RETRIES),  # Inspect would wait for a dead endpoint for ever
        display_name=f"secondweek {loaded.name}",
        metadata={"world": loaded.digests.world, "grader": loaded.digests.grader},
    )


@solver
def work(env: trial.Source) -> Solver:
    """Inspect's own tool loop would turn some calls away unseen, and would not pass on the model's text."""
    loaded = trial.environment(env)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        conversation = await anyio.to_thread.run_sync(Conversation, loaded, trial.task_of(state.metadata))
        try:
            await _converse(conversation, state)
        finally:  # also at one of Inspect's limits, which are graded
            state.store.set(_KEY, conversation.result())
        return state

    return solve


@scorer(metrics={name: [mean(), stderr(cluster="seed")] for name in trial.FIGURES})
def verdict() -> Scorer:
    """Twins and epochs share a seed, and so count as one cluster."""

    async def score(state: TaskState, target: Target) -> Score:
        result = state.store.get(_KEY)
        if result is None:
            raise SecondweekError("No episode was played. Keep the task's own solver, or put it last in a chain.")
        if result["void"]:
            return Score.unscored(reason="void", explanation=result["void"])
        figures = {name: result[name] for name in trial.FIGURES}
        return Score(value=figures, explanation="\n".join(result["reasons"]), metadata={"stop": result["stop"]})

    return score


async def _converse(conversation: Conversation, state: TaskState) -> None:
    tools = [ToolInfo(**tool) for tool in conversation.episode.tools]

    async def ask() -> Reply:
        output = await _generate(state.messages, tools=tools)
        if output.stop_reason == "model_length":
            raise Failure(Kind.OVERFLOW, "")
        state.output = output
        return conversation.read(_completion(output))

    async def control() -> None:
        await _generate(blame.CONTROL, config=GenerateConfig(max_tokens=blame.CONTROL_TOKENS, max_retries=0))

    while not conversation.episode.done and (reply := await blame.reply_or_end(conversation, ask, control)):
        answers = await anyio.to_thread.run_sync(conversation.take, reply)
        said = _sendable(state.output.message, reply) if reply.echo else ChatMessageAssistant(content="(no reply)")
        names = {call.id: call.function for call in said.tool_calls or ()}
        state.messages.extend([said, *(_shown(answer, names.get(answer.call_id)) for answer in answers)])


async def _generate(messages: Any, **options: Any) -> Any:
    try:
        output = await get_model().generate(messages, **options)
    except LimitExceededError:
        raise
    except Exception as error:
        raise _failure(error) from error
    if output.empty:
        raise Failure(Kind.BROKEN, "it has no choices")
    return output


def _failure(error: BaseException) -> Failure:
    while getattr(error, "status_code", None) is None and error.__cause__:
        error = error.__cause__
    words = getattr(error, "provider_message", None) or str(error)
    status = getattr(error, "status_code", None)
    return Failure.from_status(status, words) if isinstance(status, int) else Failure(Kind.UNREACHABLE, words)


def _completion(output: Any) -> dict[str, Any]:
    message = output.message
    calls = [(c.id, c.function, _NOT_JSON if c.parse_error else c.arguments) for c in message.tool_calls or ()]
    reasoned = any(part.type == "reasoning" for part in message.content_list)
    cut = output.stop_reason in ("max_tokens", "content_filter")
    return completion_of(message.text, calls, cut=cut, reasoning="kept apart" if reasoned else "")


def _sendable(message: Any, reply: Reply) -> Any:
    """With ids and names that no server will refuse when they come back to it."""
    message = message.model_copy(deep=True)
    for call, echoed in zip(message.tool_calls or (), reply.echo[0].get("tool_calls", ()), strict=True):
        call.id, call.function = echoed["id"], echoed["function"]["name"]
    return message


def _shown(message: Message, function: str | None = None) -> Any:
    if message.role == "tool":
        return ChatMessageTool(content=message.content, tool_call_id=message.call_id, function=function)
    return (ChatMessageSystem if message.role == "system" else ChatMessageUser)(content=message.content)
