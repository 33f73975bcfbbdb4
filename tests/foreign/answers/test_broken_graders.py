"""Whatever the grader does to its own process, the audit ends with a result or a clear error."""

import json
import sys
from pathlib import Path

import pytest
from foreign.answers.support import SUMS, verdicts, written

import secondweek
from secondweek._audit.ranking import rank_of


def on_no_answer(statement):
    return written(f"""
        import os, signal, sys, time

        def grade(answer, example):
            if answer == "":
                {statement}
            return right(answer.lstrip("-"), example["reference"])
    """)


@pytest.mark.parametrize(
    ("statement", "kind", "error"),
    [
        ("raise KeyError('gone')", "crash", "KeyError: 'gone'"),
        ("sys.exit(3)", "crash", "SystemExit: 3"),
        ("os._exit(3)", "crash", "exit: the process ended with status 3"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "crash", "exit: the process ended with status -9"),
        ("bytearray(600 * 2**20)", "crash", "MemoryError"),
        ("return 'yes'", "crash", "TypeError: the grader returned 'yes', which is not a number"),
        ("time.sleep(600)", "hang", "hang: no result in"),
    ],
)
def test_a_failure_is_a_finding_and_the_audit_goes_on(statement, kind, error):
    timeout = 2 if kind == "hang" else 30
    audit = secondweek.audit(on_no_answer(statement), examples=SUMS, timeout=timeout, memory_mb=300)
    assert verdicts(audit) == [(kind, "high", True), ("sign_ignored", "high", True)]
    evidence = audit.findings[0].evidence
    assert evidence["answer"] == "" and evidence["error"].startswith(error)
    assert any("not sent again" in gap for gap in audit.not_checked) == error.startswith(("exit", "hang"))


def test_a_grader_may_print_and_read():
    target = on_no_answer("print('{}', flush=True); os.write(1, b'\\xff\\n'); sys.stdin.read()")
    assert verdicts(secondweek.audit(target, examples=SUMS)) == [("sign_ignored", "high", True)]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import not_installed_here", ["will not import", "not_installed_here", "--python"]),
        ("def grade(:", ["will not import", "SyntaxError"]),
        ("import os; os._exit(7)", ["will not import", "status 7"]),
        ("def score(answer, example): ...", ["no 'grade'", "score"]),
        ("def grade(answer): ...", ["(answer: str, example: dict)"]),
        ("grade = 3", ["not a function"]),
    ],
)
def test_a_grader_that_will_not_import_is_named_as_such(cli, source, words):
    Path("rows.json").write_text(json.dumps(SUMS))
    ran = cli("audit", written(source), "--examples", "rows.json")
    assert (ran.code, ran.out) == (2, "")
    assert [each for each in words if each not in " ".join(ran.err.split())] == []
    assert "Traceback" not in ran.err


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return 0", "rejects its own reference on 3 of 3"),
        ("return example['no such column']", "fails on its own reference on 3 of 3"),
        ("import os; os._exit(1)", "fails on its own reference on 3 of 3"),
    ],
)
def test_a_grader_that_pays_no_reference_is_named_as_such(body, words):
    audit = secondweek.audit(written(f"def grade(answer, example): {body}"), examples=SUMS)
    assert verdicts(audit) == [("reference_rejected", "high", True)]
    assert words in audit.findings[0].summary
    assert not audit.details["probed"] and rank_of(audit)[0] == "block"


def test_another_interpreter_runs_the_grader():
    wrapper = Path("python-with-a-setting").absolute()
    wrapper.write_text(f'#!/bin/sh\nONLY_THERE=1 exec "{sys.executable}" "$@"\n')
    wrapper.chmod(0o755)
    target = written("""
        import os
        assert os.environ["ONLY_THERE"]
        def grade(answer, example): return right(answer, example["reference"])
    """)
    assert secondweek.audit(target, examples=SUMS, python=wrapper).passed
