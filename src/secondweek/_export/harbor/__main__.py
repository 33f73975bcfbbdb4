"""What the containers of an exported task run. Each export carries its own copy, so none of this is promised."""

import sys
from dataclasses import asdict
from pathlib import Path

from secondweek._errors import SecondweekError
from secondweek._export.folder import write_json
from secondweek._export.harbor.case import Case
from secondweek._export.harbor.evidence import Evidence
from secondweek._export.selection import solved
from secondweek._export.turns import scores


def serve(case: str, evidence: str, port: str) -> None:
    from secondweek._export.harbor import workplace

    workplace.serve(Case.read(Path(case)), Evidence(Path(evidence)), int(port))


def seal(evidence: str) -> None:
    Evidence(Path(evidence)).seal()


def grade(case_file: str, evidence: str, logs: str) -> None:
    """A void episode has no reward file, which is Harbor's own way to say so."""
    case, record, folder = Case.read(Path(case_file)), Evidence(Path(evidence)).record(), Path(logs).absolute()
    if record is None:
        raise SecondweekError("Void: no record came from the workplace.")
    if record.task != case.task:
        raise SecondweekError("Void: the record is of another task.")
    verdict = case.load().grade(record)
    write_json(folder / "verdict.json", asdict(verdict))
    if verdict.reward is None:
        raise SecondweekError(f"Void: {verdict.void}")
    write_json(folder / "reward.json", scores(verdict))
    for reason in verdict.reasons:
        print(f"{reason.code}: {reason.message}")


def check(case_file: str) -> None:
    case = Case.read(Path(case_file))
    solved(case.load(), case.task)


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    try:
        {"serve": serve, "seal": seal, "grade": grade, "check": check}[command](*arguments)  # type: ignore[operator]
    except SecondweekError as error:
        sys.exit(str(error))
