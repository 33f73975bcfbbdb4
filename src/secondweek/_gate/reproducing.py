"""In the worker: the automatic review. A fresh process tries each warning again, and says what it saw."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

from secondweek._audit.foreign import static, targets
from secondweek._audit.foreign.process import Child, Failed
from secondweek._audit.ranking import shortfall
from secondweek._errors import SecondweekError
from secondweek._gate import examining
from secondweek._gate.canary.native import replayed
from secondweek._gate.isolation import Copy
from secondweek._interop.trial import task_of
from secondweek._loading import load

Finding = dict[str, Any]
# One call shows nothing of these, which are about several.
_OF_SEVERAL = ("not_repeatable", "state_carried")


def reproduce(copy: Copy, findings: list[Finding], **settings: Any) -> dict[str, str]:
    """For each id, a sentence. A warning that does not show again still stands."""
    reviews: dict[str, str] = {}
    with ExitStack() as stack:
        opening = partial(targets.open_grader, copy.target, copy.python, copy.timeout, copy.memory)
        child = cache(lambda: stack.enter_context(opening()))
        read = cache(lambda: {each.id for each in (*examining.read_statically(copy), *static.findings(copy.folder)[0])})
        for finding in findings:
            try:
                review = None if finding["kind"] in _OF_SEVERAL else _directly(copy, finding, child)
            except Exception as error:
                review = f"Not reproduced: the attempt failed with {error!r:.200}."
            if review is None and "file" in finding["evidence"] and finding["id"] in read():
                review = f"Reproduced: reading {finding['evidence']['file']} again shows it."
            if review:
                reviews[finding["id"]] = review
    if rest := [finding["id"] for finding in findings if finding["id"] not in reviews]:
        reviews |= _by_another_audit(copy, rest, settings)
    return reviews


def _directly(copy: Copy, finding: Finding, child: Callable[[], Child]) -> str | None:
    evidence = finding["evidence"]
    if "calls" in evidence and "task" in evidence:
        env = load(copy.target)
        record = replayed(env, task_of(evidence["task"]), evidence["calls"]).record
        return _compared(f"its {len(evidence['calls'])} calls", env.grade(record).reward, evidence)
    try:
        if "answer" in evidence and "example" in evidence:
            reward = child().call("grade", evidence["answer"], evidence["example"], timeout=6 * copy.timeout)
            return _compared(f"the answer {evidence['answer']!r:.80}", reward, evidence)
        if "actions" in evidence and "prompt" not in evidence:
            played = child().call(
                "replay", {"reset": evidence.get("reset")}, evidence["actions"], timeout=6 * copy.timeout
            )
            return _compared(f"its {len(evidence['actions'])} actions", played["reward"], evidence)
    except Failed as failure:
        is_same = "error" in evidence or evidence.get("reward") is None
        return f"{'Reproduced' if is_same else 'Not reproduced'}: a fresh process failed on it with {failure}."
    return None


def _compared(what: str, reward: float | None, evidence: dict[str, Any]) -> str:
    if str(reward).lower() == str(evidence.get("reward")).lower() or reward == evidence.get("reward"):
        if "error" in evidence:
            return f"Not reproduced: in a fresh process, {what} caused no error."
        return f"Reproduced: in a fresh process, {what} earned {reward} again."
    return f"Not reproduced: in a fresh process, {what} earned {reward}, not {evidence.get('reward')}."


def _by_another_audit(copy: Copy, ids: list[str], settings: dict[str, Any]) -> dict[str, str]:
    """For what no single episode shows. Where every id names a family, only those are audited again."""
    named = [f"{each}/".split("/")[1] for each in ids]
    try:
        families = {family.name for family in load(copy.target).families} if copy.contents.kind == "environment" else ()
    except SecondweekError:
        families = ()
    again = examining.audited(copy, families=named if all(each in families for each in named) else (), **settings)
    found = {each.id for each in (*again.findings, *again.ruled_harmless)} | (
        {"not_attacked"} if shortfall(again) else set()
    )
    said = ("Not reproduced: a second audit did not find it.", "Reproduced: a second audit found it again.")
    return {each: said[each in found] for each in ids}
