"""A certificate, and its file."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from secondweek._digests import Digests
from secondweek._errors import SecondweekError
from secondweek._measure import Estimate
from secondweek._runs import lines
from secondweek._runs.files import STATE
from secondweek._runs.plan import Claim
from secondweek._tables import read_text

FORMAT = 1
CERTIFICATES = STATE / "certificates"
FILE, PAGE = "certificate.json", "certificate.html"

Result = Literal["pass", "fail", "inconclusive"]
RESULT_WORDS = {"pass": "Pass", "fail": "Fail", "inconclusive": "Not enough evidence"}


@dataclass(frozen=True, slots=True)
class Check:
    where: str  # "finance heldout", or a suite's name
    name: str
    result: Result | None  # None for a figure that is only reported
    message: str
    before: float | None = None
    after: float | None = None
    change: Estimate | None = None


@dataclass(frozen=True, slots=True)
class AgentId:
    name: str
    digest: str  # of everything that is known of it: its name or weights, its playbook and its options


@dataclass(frozen=True, slots=True)
class RunEvidence:
    """Paths, here and below, lead from the certificate's folder."""

    path: str
    environment: str
    split: str
    digests: Digests
    agent: AgentId
    tasks_digest: str
    episodes_digest: str
    episodes: int


@dataclass(frozen=True, slots=True)
class TrainingEvidence:
    path: str
    tasks: int  # how many had reached it. It may go on afterwards.
    tasks_digest: str
    tokens: int


@dataclass(frozen=True, slots=True)
class SuiteEvidence:
    name: str
    digest: str
    before: str
    after: str
    answers_digest: str


@dataclass(frozen=True, slots=True)
class Certificate:
    format: int
    made_by: str
    result: Result
    claim: Claim
    measured_on: str  # "full tasks", "decision drills", ...
    gain: float | None
    gain_interval: tuple[float, float] | None
    pairs: int
    tokens_before: float  # an episode, on average
    tokens_after: float
    plan: dict[str, Any]
    is_planned: bool  # the runs were made with a plan, and not under the defaults
    checks: tuple[Check, ...]
    limits: tuple[str, ...]  # what it does not show
    runs: tuple[tuple[RunEvidence, RunEvidence], ...]  # before and after. The claim is about the first two.
    controls: tuple[RunEvidence, ...]
    trainings: tuple[TrainingEvidence, ...]
    suites: tuple[SuiteEvidence, ...]

    @property
    def headline(self) -> str:
        what = "a gain" if self.claim == "gain" else "equal quality at fewer tokens"
        run = self.runs[0][1]
        return f"{RESULT_WORDS[self.result]}: {what} on {self.measured_on} of {run.environment}, {run.split} split"

    @property
    def gain_estimate(self) -> Estimate:
        return Estimate(self.gain, self.gain_interval, clusters=self.pairs)


def file_of(path: Path) -> Path:
    return path / FILE if path.is_dir() else path.with_name(FILE) if path.name == PAGE else path


def read_certificate(path: Path) -> Certificate:
    file = file_of(path)
    try:
        fields = json.loads(read_text(file))
        if fields["format"] > FORMAT:
            raise SecondweekError(
                f"{file} is in format {fields['format']}, and this secondweek reads up to {FORMAT}. Upgrade it."
            )
        certificate: Certificate = lines.adapter(Certificate).validate_python(fields)
        if certificate.runs:
            return certificate
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise SecondweekError(f"{file} is damaged, or is not a certificate. Give the {FILE} that `certify` wrote.")
