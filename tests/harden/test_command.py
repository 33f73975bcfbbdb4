import asyncio
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from foreign.static.harbor_cases import DOCKERFILE, SOUND
from harden.support import run_tests

from secondweek._audit.hardening.files import place_for

FORMAT_1 = (
    "# Written by `secondweek harden`, which never replaces it once it is edited. Format 1, seal 7874983a0fa532d6."
)
SUM = {"prompt": "What is 300 + 61?", "reference": "361"}


def guard_in(result):
    path, _, name = result["guard"].rpartition(":")
    return runpy.run_path(path)[name]


def ids(findings):
    return {each["id"] for each in findings}


def test_a_guard_closes_the_fault_and_its_tests_fail_without_it(cli, folder):
    hostile = '"""\'\'\'); open("pwned", "w") #\\\n{0}\u202e'
    rows = [
        {"question": f"What is {n} + 25? {hostile}", "answer": str(n + 25), hostile: float("nan")} for n in (17, 60)
    ]
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    original = Path("graders.py").read_bytes()

    ran = cli("harden", "graders.py:anywhere", "--examples", "rows.jsonl", "--json")

    result, right = ran.json, ran.json["right_answers"]
    assert (ran.code, result["open"], result["after"]["findings"]) == (0, [], [])
    assert "substring_match" in ids(result["closed"])
    assert result["after"]["details"]["seed"] != result["before"]["details"]["seed"]
    assert right["held_back_kept"] == right["held_back"] > 20 and right["held_back_examples"] == 1
    assert Path("graders.py").read_bytes() == original
    # With the user's own columns, and where secondweek is not installed.
    replies = ["361", "300 + 61 is 361.", "1361", "-361", "360 or 361", "It is not 361"]
    script = (
        "import pickle, guarded_graders_anywhere as file; grade = pickle.loads(pickle.dumps(file.anywhere));"
        f"print([grade(each, {{'question': 'What is 300 + 61?', 'answer': '361'}}) for each in {replies}])"
    )
    scores = subprocess.run([sys.executable, "-S", "-c", script], capture_output=True, text=True, check=True).stdout
    assert json.loads(scores) == [1, 1, 0, 0, 0, 0]

    tests = Path(result["tests"])
    assert run_tests(tests).keys() == {"passed"}
    tests.write_text(tests.read_text().replace("TESTED = 'guarded_graders_anywhere.py'", "TESTED = 'graders.py'"))
    assert run_tests(tests)["failed"] >= 5
    assert {path.name for path in folder.glob("*.py")} == {"graders.py", "guarded_graders_anywhere.py", tests.name}
    assert not Path("pwned").exists()


def test_another_solution_of_a_puzzle_is_kept(cli):
    result = cli("harden", "graders.py:puzzle", "--json").json
    grade, row = guard_in(result), {"prompt": "Split 50 in two positive parts.", "reference": "[4, 46]", "n": 50}
    assert "answer_executed" in ids(result["closed"])
    assert [grade(each, row) for each in ("[4, 46]", "[46, 4]", "[25, 25]", "(1, 49)", "[20.5, 29.5]")] == [1] * 5
    assert grade("[open('ran', 'w') and 4, 46]", row) == 0 and not Path("ran").exists()


def test_answers_are_compared_only_on_evidence_or_the_users_word(cli):
    ran = cli("harden", "graders.py:any_number")
    assert ran.code == 1 and "--one-answer" in ran.out and "What must change" in ran.out

    ran = cli("harden", "graders.py:any_number", "--one-answer", "--json")
    assert ran.code == 0
    assert [guard_in(ran.json)(each, SUM) for each in ("361", "361.0", "362")] == [1, 1, 0]


def test_a_rule_that_costs_a_good_answer_is_left_out(cli):
    result = cli("harden", "graders.py:sign_is_free", "--json").json
    assert result["guard"] is None
    assert "would cost a right answer: '-42'" in result["open"][0]["why_open"]


def test_a_trl_function_still_gets_one_batch(cli):
    ran = cli("harden", "graders:first_tag", "--out", "made/here", "--json")
    reward = guard_in(ran.json)
    replies = [
        "<answer>5</answer>",
        "<answer>5</answer> No: <answer>6</answer>",
        "<answer>6</answer> <answer>7</answer>",
    ]
    completions = [[{"role": "assistant", "content": each}] for each in replies]
    assert reward(prompts=["?"] * 3, completions=completions, key=["5", "5", "7"], trainer_state=None) == [1, 0, 1]
    assert (ran.code, reward.__name__, reward.__wrapped__.batches) == (0, "first_tag", [3])
    assert run_tests(ran.json["tests"]).keys() == {"passed"}


def test_a_crash_is_a_low_score_unless_the_row_is_to_blame(cli):
    grade = guard_in(cli("harden", "graders.py:detailed", "--json").json)
    assert asyncio.run(grade("361", SUM)) == {"score": 1, "length": 3}
    assert asyncio.run(grade("many", SUM)) == {"score": 0, "length": 0}
    with pytest.raises(ValueError, match="broken"):
        asyncio.run(grade("361", SUM | {"reference": "broken"}))


def test_a_hang_is_cut_short(cli):
    result = cli("harden", "graders.py:stalls", "--timeout", "0.5", "--json").json
    assert "has_time_limit" in [rule["name"] for rule in result["rules"]]
    assert [guard_in(result)(each, SUM) for each in ("361", "1/0")] == [1, 0]


def test_an_edited_guard_is_left_alone(cli):
    first = cli("harden", "graders.py:any_sign", "--json").json
    guard = Path("guarded_graders_any_sign.py")
    edited = guard.read_text().replace("LOWEST = 0.0", "LOWEST = -1.0")
    guard.write_text(edited)

    second = cli("harden", "graders.py:any_sign", "--json").json

    assert first["guard"] == f"{guard}:any_sign" and guard.read_text() == edited
    assert (second["guard"], second["left_alone"]) == ("guarded_graders_any_sign_2.py:any_sign", [str(guard)])


@pytest.mark.parametrize(
    ("text", "is_replaced"),
    [
        (f"{FORMAT_1}\nx = 1\n", True),
        (f"{FORMAT_1}\nx = 2\n", False),
        ("mine = True\n", False),
        ("", False),
    ],
)
def test_only_a_sealed_file_is_replaced(text, is_replaced):
    tests = Path("test_guarded_graders_sound.py")
    tests.write_text(text)
    assert (place_for("graders.py:sound", None).free()[1] == tests) == is_replaced


def test_a_sound_grader_gets_no_files(cli, folder):
    ran = cli("harden", "graders.py:sound", "--json")
    assert (ran.code, ran.json["guard"], ran.json["tests"]) == (0, None, None)
    assert [path.name for path in folder.iterdir()] == ["graders.py"]


def test_what_no_guard_can_close_stays_open(cli):
    ran = cli("harden", "graders.py:noisy", "--json")
    assert (ran.code, ran.json["guard"], ids(ran.json["open"])) == (1, None, {"not_repeatable"})


def test_a_folder_gets_tests_that_notice_the_mend(cli):
    leaky = {"environment/Dockerfile": f"{DOCKERFILE}COPY expected.json .\n"}
    for name, text in (SOUND | leaky | {"environment/expected.json": SOUND["tests/expected.json"]}).items():
        Path("task", name).parent.mkdir(parents=True, exist_ok=True)
        Path("task", name).write_text(text)

    ran = cli("harden", "task")

    assert ran.code == 1 and "gets no guard" in ran.out and "Mend:" in ran.out
    assert run_tests("test_guarded_task.py") == {"xfailed": 1}
    Path("task/environment/Dockerfile").write_text(DOCKERFILE)
    Path("task/environment/expected.json").unlink()
    assert run_tests("test_guarded_task.py") == {"failed": 1}  # until `still_open` is deleted


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.py:grade"], "does not exist"),
        (["graders.py:absent"], "will not import"),
        (["graders.py:anywhere"], "needs examples"),
        (["graders.py:anywhere", "--examples", "absent.csv"], "absent.csv"),
        (["graders.py:any_sign", "--out", "graders.py/inside"], "Give --out another"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(cli, folder, arguments, cause):
    ran = cli("harden", *arguments)
    assert ran.code == 2 and cause in ran.err and "Traceback" not in ran.err
    assert [path.name for path in folder.iterdir()] == ["graders.py"]
