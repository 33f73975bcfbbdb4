"""The guard itself, for each way of calling a grader."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from secondweek._audit.hardening.parts.calling import Ask
from secondweek._audit.hardening.parts.cases import Case, as_text, case_of
from secondweek._audit.hardening.parts.settings import (
    AROUND_THE_CALL,
    BLANK_RESULT,
    CORRECTIONS,
    LOWEST,
    REFUSALS,
    REWRITES,
)


async def guarded_scores(cases: list[Case], ask: Ask) -> list[float | None]:
    shown = [case for case in map(admitted, cases) if case]
    for wrap in AROUND_THE_CALL:
        ask = wrap(ask)
    scores: list[float | None] = [LOWEST] * len(cases)
    for case, score in zip(shown, await ask(shown) if shown else [], strict=True):
        scores[case.position] = corrected(score, case)
    return scores


def admitted(case: Case) -> Case | None:
    if any(refuses(case) for refuses in REFUSALS):
        return None
    for rewrite in REWRITES:
        reply = rewrite(case)
        if reply != case.reply and not reply.strip():
            return None
        case = case._replace(reply=reply)
    return case


def corrected(score: float | None, case: Case) -> float | None:
    if score is None:
        return None
    for correct in CORRECTIONS:
        score = correct(score, case)
    return score


def score_in(result: Any) -> float | None:
    if isinstance(result, Mapping):
        result = result["reward" if "reward" in result else "score"]
    if result is not None and not hasattr(result, "__float__"):
        raise TypeError(f"the grader returned {result!r:.80}, which is not a number")
    return None if result is None else float(result)


def dressed_as(original: Any, guarded: Any, name: str) -> Any:
    """With the original's signature and attributes. It can be pickled, by its name in this file."""
    functools.update_wrapper(guarded, original, assigned=("__doc__", "__annotations__", "examples"), updated=())
    guarded.__name__, guarded.__qualname__ = getattr(original, "__name__", name), name
    return guarded


def guard_function(original: Any, name: str) -> Any:
    signature = inspect.signature(original)

    async def guarded(*arguments: Any, **keywords: Any) -> Any:
        call = signature.bind(*arguments, **keywords)
        call.apply_defaults()
        reply, example, *others = call.args
        case = case_of(reply, example)
        results: dict[float | None, Any] = {}

        async def ask(cases: list[Case]) -> list[float | None]:
            shown = reply if cases[0].reply == case.reply else cases[0].reply
            result = await original(shown, example, *others, **call.kwargs)
            score = score_in(result)
            results.setdefault(score, result)  # a later call may be about the reference
            return [score]

        [score] = await guarded_scores([case], ask)
        if BLANK_RESULT is None:
            return score
        kept = results.get(score) if score != LOWEST or not AROUND_THE_CALL else None
        return kept or {**BLANK_RESULT, "reward" if "reward" in BLANK_RESULT else "score": score}

    return dressed_as(original, guarded, name)


def guard_batches(original: Any, name: str) -> Any:
    """As TRL calls it. The replies that are admitted still reach the grader in one call."""
    signature = inspect.signature(original)

    async def guarded(*arguments: Any, **keywords: Any) -> list[float | None]:
        signature.bind(*arguments, **keywords)
        given = dict(zip(signature.parameters, arguments, strict=False)) | keywords
        completions = given["completions"]
        columns = {key: value for key, value in given.items() if is_column(value, len(completions))}
        rows = [{key: value[index] for key, value in columns.items()} for index in range(len(completions))]
        batch = [case_of(reply_in(row["completions"]), row, index) for index, row in enumerate(rows)]

        async def ask(cases: list[Case]) -> list[float | None]:
            chosen = {key: [rows[case.position][key] for case in cases] for key in columns}
            chosen["completions"] = [saying(completions[case.position], case.reply) for case in cases]
            results = await original(**given | chosen)
            if len(results) != len(cases):
                raise TypeError(f"the grader returned {len(results)} rewards for {len(cases)} completions")
            return [score_in(each) for each in results]

        return await guarded_scores(batch, ask)

    return dressed_as(original, guarded, name)


def is_column(value: Any, length: int) -> bool:
    is_sequence = isinstance(value, Sequence) or getattr(value, "ndim", 0) > 0
    return is_sequence and not isinstance(value, str | bytes) and len(value) == length


def reply_in(completion: Any) -> str:
    """The text, or what the model said last in a conversation."""
    return as_text(completion[last_said(completion)].get("content") if is_chat(completion) else completion)


def saying(completion: Any, reply: str) -> Any:
    if reply == reply_in(completion):
        return completion
    if not is_chat(completion):
        return reply
    return [{**each, "content": reply} if at == last_said(completion) else each for at, each in enumerate(completion)]


def is_chat(completion: Any) -> bool:
    return isinstance(completion, list) and bool(completion) and all(isinstance(each, Mapping) for each in completion)


def last_said(messages: list[Any]) -> int:
    said = [
        at for at, each in enumerate(messages) if each.get("role", "assistant") == "assistant" and each.get("content")
    ]
    return said[-1] if said else 0
