"""An audit as JSON: what `--json` prints, and what is kept on disk."""

import dataclasses
import hashlib
import json
import re
from pathlib import Path
from typing import Any

from secondweek._audit.findings import Audit
from secondweek._audit.ranking import rank_of, shortfall
from secondweek._errors import SecondweekError
from secondweek._runs.files import STATE, replacing
from secondweek._runs.lines import adapter, dumps

FORMAT = 1
AUDITS = STATE / "audits"


def audit_json(audit: Audit) -> dict[str, Any]:
    rank, why = rank_of(audit)
    verdict = {"passed": audit.passed and not shortfall(audit), "rank": rank, "why": why}
    # A user's example may hold NaN, which JSON cannot.
    fields = json.loads(json.dumps(dataclasses.asdict(audit), default=str), parse_constant=str)
    return {"format": FORMAT, **fields, **verdict}


def file_name(name: str) -> str:
    """Two names never share a file, even on a disk that ignores case."""
    plain = re.sub(r"[^a-z0-9_.-]+", "-", name.lower()).strip("-.")[-100:]
    mark = hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:6]
    return f"{plain}.json" if plain and plain == name else f"{plain or 'target'}-{mark}.json"


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(f"{dumps(value, indent=1)}\n".encode())


def read_audit(path: Path) -> Audit:
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise SecondweekError(
                f"{path} is in format {fields['format']}, and this secondweek reads up to {FORMAT}. Upgrade it."
            )
        audit: Audit = adapter(Audit).validate_python(fields)
    except OSError as error:
        raise SecondweekError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except (ValueError, KeyError, TypeError):
        raise SecondweekError(f"{path} is damaged, or is not a saved audit. Audit the target again.") from None
    return audit
