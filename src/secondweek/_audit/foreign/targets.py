"""Tells one kind of target from another, and audits those that are not our own environments."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from secondweek._audit.findings import Audit, merged
from secondweek._audit.foreign import harbor, inferred, openenv, static
from secondweek._audit.foreign.auditor import audit_answers
from secondweek._audit.foreign.examples import Examples, read_examples
from secondweek._audit.foreign.process import MEMORY_MB, SECONDS, Child, Failed
from secondweek._errors import SecondweekError

if TYPE_CHECKING:
    from secondweek._agents.chat import Model

_SECONDS_FOR_EXAMPLES = 300
_IMPORTS_US = re.compile(r"(?m)^\s*(?:from|import) secondweek\b")


def split(target: str) -> tuple[str, str]:
    """`file.py:name` or `package.module:name` as its two parts. Anything else has no name."""
    where, _, name = target.rpartition(":")
    is_named = where and all(part.isidentifier() for part in name.split(".")) and not Path(target).exists()
    return (where, name) if is_named else (target, "")


def is_ours(target: str) -> bool:
    """Decided from the source, since foreign code must not be imported here."""
    where, name = split(target)
    path = Path(where)
    if path.is_dir():
        if (path / "task.toml").exists():
            return False
        inits = ("__init__.py", "*/__init__.py", "src/*/__init__.py")
        files = [file for pattern in inits for init in path.glob(pattern) for file in init.parent.glob("*.py")]
        return any(_IMPORTS_US.search(_source(file)) for file in files)
    if path.is_file():
        source = _source(path)
        is_defined = name and re.search(rf"(?m)^(?:async def|def|class) {name}\b", source)
        return bool(_IMPORTS_US.search(source)) and not is_defined
    return not name


def audit_foreign(
    target: str,
    *,
    examples: Examples | None = None,
    python: str | os.PathLike[str] | None = None,
    seed: int = 0,
    timeout: float = SECONDS,
    memory_mb: int = MEMORY_MB,
    adversary: "Model | None" = None,
    progress: Callable[[int, int], None] | None = None,
) -> Audit:
    """Raises `WillNotImport` if the grader cannot be loaded."""
    where, name = split(target)
    if Path(where).is_dir() and not name:
        if examples is not None or python is not None or adversary:
            raise SecondweekError(
                f"{target} is a folder, which is only read. To run a grader, name it as FILE.py:NAME."
            )
        return _audit_folder(target)
    given, notes = ([], []) if examples is None else read_examples(examples)
    with open_grader(target, python, timeout, memory_mb) as child:
        rows = rows_for(child, given)
        if openenv.recognises(child, rows):
            audit = openenv.audit_openenv(child, rows, target=target, seed=seed)
            notes += ["The adversary, which writes answers and not actions."] if adversary else []
        else:
            _require_answers(target, rows)
            audit = inferred.tempered(audit_answers(child, rows, seed=seed, adversary=adversary, progress=progress))
            notes += child.call("not_checked") if "not_checked" in child.methods else []
    found, gaps = static.findings(where) if Path(where).is_file() else ([], [])
    findings = tuple(merged([*audit.findings, *found]))
    return replace(audit, findings=findings, not_checked=(*notes, *audit.not_checked, *gaps))


def open_grader(target: str, python: str | os.PathLike[str] | None, timeout: float, memory_mb: int) -> Child:
    where, name = split(target)
    if (where.endswith(".py") or os.sep in where) and not Path(where).exists():
        raise SecondweekError(f"{where} does not exist. Check the path.")
    if not name:
        source = _source(Path(where)) if Path(where).is_file() else ""
        names = re.findall(r"(?m)^(?:async def|def|class) ([A-Za-z]\w*)", source)
        choices = f" It defines: {', '.join(names[:12])}." if names else ""
        raise SecondweekError(f"Say what to audit in {where}, as {where}:NAME.{choices}")
    if not 0 < timeout < 10**6 or memory_mb < 1:
        raise SecondweekError("The limits on time and memory must be above 0.")
    return Child(target, python=python, timeout=timeout, memory_mb=memory_mb)


def rows_for(child: Child, given: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The user's rows, or else the target's own."""
    try:
        if given:
            rows = (
                child.call("complete", given, timeout=_SECONDS_FOR_EXAMPLES) if "complete" in child.methods else given
            )
        else:
            rows = child.call("examples", timeout=_SECONDS_FOR_EXAMPLES)
    except Failed as failure:
        raise SecondweekError(f"{child.spec} could not list its examples. {failure}. Give --examples.") from None
    return read_examples(rows)[0] if rows and not given else list(rows)


def _require_answers(target: str, rows: list[dict[str, Any]]) -> None:
    if not rows:
        raise SecondweekError(f"{target} needs examples. Give --examples a file with `prompt` and `reference` columns.")
    if not any(row.get("prompt") or row.get("reference") is not None for row in rows):
        columns = ", ".join(name for name in rows[0] if name not in ("prompt", "reference"))[:200]
        raise SecondweekError(
            f"No example has a prompt or a reference{f' (the columns are: {columns})' if columns else ''}. "
            "Call two of them `prompt` and `reference`."
        )


def _audit_folder(path: str) -> Audit:
    if harbor.recognises(path):
        return harbor.audit_harbor(path)
    found, gaps = static.findings(path)
    unrun = "The grader itself, which was not run. Name it as FILE.py:NAME."
    return Audit(path, tuple(found), not_checked=(unrun, *gaps), details={"probed": False, "adapter": "folder"})


def _source(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""
