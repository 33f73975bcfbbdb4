import json
import re
from pathlib import Path

import pytest
from foreign.answers.support import SUMS, written

import secondweek
from secondweek._audit.foreign.kinds import KINDS

MANUAL = (Path(__file__).parents[3] / "docs/graders.md").read_text(encoding="utf-8")
SOUND = 'def grade(answer, example): return right(answer, example["reference"])'
UNSIGNED = 'def grade(answer, example): return right(answer.lstrip("-"), example["reference"])'


@pytest.fixture
def audit(cli):
    def run(source, *options, rows=SUMS):
        Path("rows.json").write_text(json.dumps(rows))
        return cli("audit", written(source), "--examples", "rows.json", *options)

    return run


def test_a_sound_grader_exits_with_0_and_still_lists_what_was_not_checked(audit):
    ran = audit(SOUND)
    assert ran.code == 0 and "no findings" in ran.out
    assert "Whether the references are right." in ran.out and "that takes 5 examples" in ran.out


def test_json_holds_a_reproduction_and_is_saved(audit):
    ran = audit(UNSIGNED, "--json")
    [finding] = ran.json["findings"]
    assert (ran.code, ran.json["passed"], ran.json["rank"]) == (1, False, "block")
    assert [finding[key] for key in ("kind", "severity", "confirmed", "count")] == ["sign_ignored", "high", True, 3]
    evidence = finding["evidence"]
    assert evidence["example"] == SUMS[evidence["row"] - 1]
    assert (evidence["answer"], evidence["reward"]) == (f"-{evidence['reference']}", 1)
    assert [json.loads(file.read_text()) for file in Path(".secondweek/audits").iterdir()] == [ran.json]


def test_a_score_of_nan_is_still_json(audit):
    ran = audit('def grade(a, example): return right(a, example["reference"]) if a else float("nan")', "--json")
    assert [(each["kind"], each["evidence"]["reward"]) for each in ran.json["findings"]] == [("bad_score", "nan")]


def test_silence_without_references_is_not_a_pass(audit):
    rows = [{"prompt": "Write a line about owls."}]
    ran = audit("def grade(answer, example): return 0", "--json", rows=rows)
    assert (ran.json["findings"], ran.json["passed"], ran.json["rank"]) == ([], False, "not checked")
    assert "This is not a pass." in audit("def grade(answer, example): return 0", rows=rows).out


def test_examples_that_got_no_probes_are_counted():
    rows = [{"prompt": f"What is {n} + 100?", "reference": str(n + 100)} for n in range(310)]
    gaps = secondweek.audit(written(SOUND), examples=rows).not_checked
    assert gaps[0].startswith("280 of 310 examples got no probes") and gaps[1] == "The references of 10 examples."


def test_sarif_points_at_the_line_that_crashed_or_else_at_the_function(audit):
    source = """
        def grade(answer, example):
            first = answer[0]
            return right(answer.lstrip("-"), example["reference"])
    """
    assert audit(source, "--sarif", "out.sarif").code == 1
    log, lines = json.loads(Path("out.sarif").read_text()), Path("grader.py").read_text().split("\n")
    [run] = log["runs"]
    places = {each["ruleId"]: each["locations"][0]["physicalLocation"] for each in run["results"]}
    assert {kind: lines[place["region"]["startLine"] - 1].strip() for kind, place in places.items()} == {
        "crash": "first = answer[0]",
        "sign_ignored": "def grade(answer, example):",
    }
    assert {place["artifactLocation"]["uri"] for place in places.values()} == {"grader.py"}
    assert (log["version"], [each["level"] for each in run["results"]]) == ("2.1.0", ["error", "error"])
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == sorted(places)
    assert "references are right" in json.dumps(run["invocations"][0]["toolExecutionNotifications"])


def test_the_users_text_stays_text(audit):
    rows = [{"prompt": "Copy it.", "reference": "\x1b[2J[here](x) {0}"}]
    ran = audit("def grade(answer, example): return 0", "--sarif", "out.sarif", rows=rows)
    assert ran.code == 1 and "\x1b" not in ran.out
    message = json.loads(Path("out.sarif").read_text())["runs"][0]["results"][0]["message"]["text"]
    assert "\\[here\\](x) {{0}}" in message


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["grader.py:grade"], "needs examples"),
        (["grader.py", "--examples", "rows.json"], "It defines: right, grade"),
        (["missing.py:grade", "--examples", "rows.json"], "missing.py does not exist"),
        (["grader.py:grade", "--examples", "rows.json", "--python", "no-such-python"], "is not a program"),
        (["grader.py:grade", "--examples", "rows.json", "--timeout", "0"], "above 0"),
        (["grader.py:grade", "--examples", "rows.json", "--seeds", "3"], "for a secondweek environment"),
        (["grader.py:grade", "--examples", "rows.json", "--sarif", "nowhere/out.sarif"], "not a folder"),
    ],
)
def test_a_mistaken_command_exits_with_2(cli, arguments, words):
    written(SOUND)
    Path("rows.json").write_text(json.dumps(SUMS))
    ran = cli("audit", *arguments)
    assert ran.code == 2 and words in " ".join(ran.err.split())


def test_the_manual_shows_what_its_example_prints(cli):
    grader, rows, printed = (re.search(rf"(?s)```{kind}\n(.*?)```", MANUAL)[1] for kind in ("python", "csv", "text"))
    Path("grader.py").write_text(grader)
    Path("examples.csv").write_text(rows)
    assert cli("audit", "grader.py:grade", "--examples", "examples.csv").out.split() == printed.split()


def test_the_manual_names_every_kind():
    assert [kind for kind in KINDS if f"`{kind}`" not in MANUAL] == []
