"""The test file: its settings, which are placeholders here, and its tests."""

import copy
import faulthandler
import functools
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

import pytest

from secondweek._audit.hardening.parts.asking import result_of_function
from secondweek._audit.hardening.parts.loading import HERE, imported, look_in
from secondweek._audit.hardening.parts.settings import PROJECT, SECONDS

# What is tested: a module, or a file's path from this one.
TESTED: str = ""
TESTED_NAME: str = ""

# How it is called.
RESULT_OF: Any = result_of_function

# The examples that the tests use, by row.
ROWS: dict[int, dict[str, Any]] = {}

# Each reply must get a finite score, `at_least` or `below` a bound if it has one. `still_open` says what must change.
REPLIES: list[dict[str, Any]] = []

# Findings that no single reply shows. Each is checked by `secondweek audit`, run in PROJECT.
FINDINGS: list[dict[str, Any]] = []


def as_tests(cases: list[dict[str, Any]]) -> list[Any]:
    """Strict: once an open finding is mended its test fails, until `still_open` is deleted."""
    return [
        pytest.param(
            case,
            id=case["name"],
            marks=[pytest.mark.xfail(strict=True, raises=AssertionError, reason=case["still_open"])]
            if case.get("still_open")
            else [],
        )
        for case in cases
    ]


@functools.cache
def grader_under_test() -> Any:
    look_in((HERE / PROJECT).resolve())
    return imported(TESTED, TESTED_NAME)


def score_of(case: dict[str, Any]) -> float:
    row = copy.deepcopy(ROWS[case["row"]])
    result = RESULT_OF(grader_under_test(), case["reply"], row)
    if isinstance(result, Mapping):
        result = result["reward" if "reward" in result else "score"]
    return math.nan if result is None else float(result + 0)


def score_apart(case: dict[str, Any]) -> float:
    """In a process of its own, since this reply once hung or ended the grader."""
    ran = subprocess.run(
        [sys.executable, __file__], input=json.dumps(case), capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0 and "\nscore " in ran.stdout, f"The grader hung or ended. {ran.stderr[-500:]}"
    return float(ran.stdout.rpartition("\nscore ")[2].split()[0])


def serve_one_reply() -> None:
    case = json.load(sys.stdin)
    grader_under_test()
    for right in [each for each in REPLIES if "at_least" in each and not each.get("still_open")][:1]:
        score_of(right)  # the first call may load something
    faulthandler.dump_traceback_later(3 * SECONDS + 2, exit=True)
    print("\nscore", score_of(case), flush=True)
    os._exit(0)  # whatever threads the grader left


@pytest.mark.parametrize("case", as_tests(REPLIES))
def test_reply(case: dict[str, Any], monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(HERE / PROJECT)
    grader_under_test()  # one that will not import is an error, and never an expected failure
    try:
        score = score_apart(case) if case.get("apart") else score_of(case)
    except (Exception, SystemExit) as error:
        raise AssertionError(f"The grader failed: {error!r}") from error
    assert math.isfinite(score)
    assert case.get("at_least", -math.inf) <= score < case.get("below", math.inf)


@functools.cache
def found_now(*arguments: str) -> list[str]:
    command = [sys.executable, "-m", "secondweek"] if find_spec("secondweek") else [shutil.which("secondweek") or ""]
    if not command[0]:
        pytest.fail("This test runs an audit. Install secondweek, or put it on PATH.")
    with tempfile.TemporaryDirectory() as results:
        command += ["audit", "--json", "--out", results, *arguments]
        ran = subprocess.run(command, cwd=HERE / PROJECT, capture_output=True, encoding="utf-8", check=False)
    if ran.returncode not in (0, 1) or not ran.stdout:
        pytest.fail(f"The audit could not be done. {ran.stderr[-1000:]}")
    return [each["id"] for each in json.loads(ran.stdout)["findings"]]


@pytest.mark.parametrize("case", as_tests(FINDINGS))
def test_finding(case: dict[str, Any]) -> None:
    # A crash is named for its line, which an edit may move.
    found = [re.sub(r":\d+$", "", each) for each in found_now(*case["audit"])]
    assert re.sub(r":\d+$", "", case["name"]) not in found
