"""Stands between a failing grader and the run."""

import asyncio
import logging
import math
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

from secondweek._audit.hardening.parts.cases import Case, with_reference
from secondweek._audit.hardening.parts.settings import FULL, LOWEST, SECONDS

Ask = Callable[[list[Case]], Any]  # gives a score for each case


def survives_crashes(ask: Ask) -> Ask:
    """A reply that crashes the grader earns LOWEST. If the reference does too, the reply is not to blame: it raises."""

    async def careful(cases: list[Case]) -> Any:
        try:
            return await ask(cases)
        except (Exception, SystemExit) as error:
            if len(cases) > 1:
                return [(await careful([case]))[0] for case in cases]
            if cases[0].references:
                await ask([with_reference(cases[0])])
            logging.getLogger(__name__).warning("A reply got the lowest score, as the grader failed: %.200r", error)
            return [LOWEST]

    return careful


def scores_every_reply(ask: Ask) -> Ask:
    """No score becomes LOWEST, unless the reference gets none either: then the task is not this grader's."""

    async def complete(cases: list[Case]) -> Any:
        scores = list(await ask(cases))
        for index, case in enumerate(cases):
            if scores[index] is None and case.references and (await ask([with_reference(case)]))[0] is not None:
                scores[index] = LOWEST
        return scores

    return complete


class Overtime(BaseException):
    """Not an Exception, so that the grader does not catch it."""


HAS_ANSWERED = threading.Event()


def has_time_limit(ask: Ask) -> Ask:
    """A call that takes more than SECONDS counts as a crash. Outside the main thread it is abandoned, not stopped."""

    def limited(cases: list[Case]) -> Any:
        can_interrupt = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        seconds = SECONDS * len(cases) * (1 if HAS_ANSWERED.is_set() else 6)  # the first call may load something
        scores = (interrupting if can_interrupt else abandoning)(lambda: ask(cases), seconds)
        HAS_ANSWERED.set()
        return scores

    return limited


def interrupting(call: Callable[[], Any], seconds: float) -> Any:
    started, is_running, was_late = time.monotonic(), True, False

    def ring(*_: object) -> None:
        nonlocal was_late
        if is_running:
            was_late = True
            raise Overtime

    handler = signal.signal(signal.SIGALRM, ring)
    outer, interval = signal.setitimer(signal.ITIMER_REAL, seconds, 0.1)  # again and again, if it is caught
    try:
        try:
            result = call()
        finally:
            is_running = False
    except Overtime:
        pass
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL if handler is None else handler)
        if outer:
            signal.setitimer(signal.ITIMER_REAL, max(outer - (time.monotonic() - started), 0.001), interval)
    if was_late:  # even if the grader caught it and gave a score
        raise TimeoutError(f"no score in {seconds:g} s")
    return result


def abandoning(call: Callable[[], Any], seconds: float) -> Any:
    results: list[Any] = []
    errors: list[BaseException] = []

    def work() -> None:
        try:
            results.append(call())
        except BaseException as error:
            errors.append(error)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(seconds)
    if not results:
        raise errors[0] if errors else TimeoutError(f"no score in {seconds:g} s")
    return results[0]


def has_deadline(ask: Ask) -> Ask:
    """A call that waits too long is cancelled, and counts as a crash."""

    async def limited(cases: list[Case]) -> Any:
        return await asyncio.wait_for(ask(cases), SECONDS * len(cases))

    return limited


def stays_finite(score: float, case: Case) -> float:
    """A score that is NaN or infinite becomes LOWEST."""
    return score if math.isfinite(score) else LOWEST


def stays_in_range(score: float, case: Case) -> float:
    """Nothing earns more than a right answer."""
    return min(score, FULL)
