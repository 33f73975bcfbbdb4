import json
import subprocess
import sys
from pathlib import Path

import pytest
from certify.agents import gives_up, run
from measure.making import careful

from secondweek._certify.suites.questions import is_right

PEERS = Path(__file__).parents[2] / "scripts/peers.py"
STAND_INS = """
import re

def adds(seat):
    seat.tell(f"Let me see.\\nAnswer: {sum(map(int, re.findall(r'[0-9]+', seat.messages[-1]['content'])))}.")

def also_adds(seat):
    adds(seat)

def only_calls_tools(seat):
    seat.call("finish", {})
"""
TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match

@task
def sums():
    return Task([Sample(f"What is {n} plus 2?", target=str(n + 2)) for n in range(12)], scorer=match(numeric=True))
"""


@pytest.fixture(autouse=True)
def runs(shop):
    Path("agents.py").write_text(STAND_INS)
    Path("sums.csv").write_text("Question;Answer\n" + "".join(f"What is {n} plus 2?;{n + 2}\n" for n in range(12)))
    run("before", gives_up, 16, name="agents.py:adds")
    run("kept", careful, 16, name="agents.py:also_adds")
    run("forgot", careful, 16, name="agents.py:only_calls_tools")


def suite_check(printed):
    return next(check for check in printed["checks"] if check["name"] == "score")


def test_an_agent_that_forgot_its_sums_fails(cli):
    kept = cli("certify", "before", "kept", "--suite", "sums.csv", "--json").json
    assert (kept["result"], suite_check(kept)["after"]) == ("pass", 1)
    forgot = cli("certify", "before", "forgot", "--suite", "sums.csv", "--out", "c", "--json").json
    assert (forgot["result"], suite_check(forgot)["result"], forgot["gain"]) == ("fail", "fail", 1)
    assert cli("certify", "--verify", "c", "--json").json["verified"]
    stored = next(Path("c/suites").glob("*-after.json"))
    stored.write_text(stored.read_text().replace('"score": 0.0', '"score": 1.0'))
    assert not cli("certify", "--verify", "c", "--json").json["verified"]


def test_a_suite_on_which_no_fall_could_show_does_not_meet_the_plan(cli):
    before = run("mute", gives_up, 16, name="agents.py:only_calls_tools")
    after = run("planned", careful, 16, name="agents.py:adds", plan='needs = ["sums.csv"]')
    checks = cli("certify", before, after, "--suite", "sums.csv", "--json").json["checks"]
    assert [check["where"] for check in checks if check["result"] == "inconclusive"] == ["sums.csv"]


def test_an_agent_that_changed_since_its_run_is_not_asked(cli):
    Path("agents.py").write_text(STAND_INS + "\n# changed")
    assert "has changed since" in cli("certify", "before", "kept", "--suite", "sums.csv").err


@pytest.mark.parametrize(
    ("text", "cause"), [("a,b\n1,2\n", "a question and an answer"), ("question,answer\nx,\n", "row 1")]
)
def test_a_file_that_is_no_suite_is_refused(cli, text, cause):
    Path("sums.csv").write_text(text)
    ran = cli("certify", "before", "kept", "--suite", "sums.csv")
    assert ran.code == 2 and cause in ran.err


@pytest.mark.parametrize(
    ("reply", "right", "expected"),
    [
        ("So:\nThe answer is **Paris**.", "paris", True),
        ("1,200.0", "1200", True),
        ("3 or 4", "4", False),
        ("4\nor perhaps 5", "4", False),
        ("14", "4", False),
        ("-4", "4", False),
        ("", "4", False),
    ],
)
def test_only_the_one_answer_is_right(reply, right, expected):
    assert is_right(reply, right) is expected


@pytest.mark.full
def test_an_inspect_task_is_run_and_scored_by_inspect():
    python = subprocess.check_output([sys.executable, PEERS, "inspect"], text=True).strip()
    Path("sums.py").write_text(TASK)
    command = [python, "-m", "secondweek", "certify", "before", "forgot", "--suite", "sums.py@sums", "--json"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 1, ran.stderr
    check = suite_check(json.loads(ran.stdout))
    assert (check["where"], check["before"], check["after"], check["result"]) == ("sums.py@sums", 1, 0, "fail")
