import json
import shutil
import subprocess
from pathlib import Path

from foreign.static.harbor_cases import FAULTY, write
from runs.support import SECONDWEEK, wait_until

# Its import waits for a file, and leaves its process's id in another.
WAITING = """
import os, pathlib, time
pathlib.Path(__name__ + ".pid").write_text(str(os.getpid()))
while not os.path.exists({!r}):
    time.sleep(0.02)
from strict import grade
"""


def manifest(*targets):
    Path("m.json").write_text(json.dumps({"examples": "rows.jsonl", "targets": targets}))
    return "audit", "--manifest", "m.json", "--out", "out"


def by_name(ran, key):
    return {each["name"]: each[key] for each in ran.json["targets"]}


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_mixed_targets_are_ranked_and_only_an_attacked_one_is_admitted(cli):
    write(Path("clean"))
    write(Path("leaky"), FAULTY["solution copied"][0])
    Path("broken.py").write_text("import not_installed_here\n")
    expected = {
        "loose.py:grade": "block",
        "leaky": "block",
        "clean": "not checked",
        "broken.py:grade": "not checked",
        "gone/grader.py:grade": "not checked",
        "strict.py:grade": "admit",
    }
    command = manifest(*reversed(expected))
    ran = cli(*command, "--json", "--sarif", "all.sarif")
    assert (ran.code, by_name(ran, "rank")) == (1, expected)
    assert list(by_name(ran, "rank").values()) == list(expected.values())
    assert "will not import" in by_name(ran, "why")["broken.py:grade"]
    assert len(json.loads(Path("all.sarif").read_text())["runs"][0]["results"]) == len(ran.json["findings"]) > 1

    again = cli(*command).out
    assert "2 block, 3 not checked, 1 admit." in again and "not audited again: 4 of 6" in again


def test_a_change_to_what_a_grader_imports_is_audited_again(cli):
    Path("outer.py").write_text("from strict import grade\n")
    command = *manifest("outer.py:grade"), "--json"
    assert cli(*command).code == 0
    assert by_name(cli(*command), "resumed") == {"outer.py:grade": True}
    Path("strict.py").write_text(Path("loose.py").read_text())
    assert by_name(cli(*command), "rank") == {"outer.py:grade": "block"}


def test_an_edited_result_is_not_believed(cli):
    write(Path("leaky"), FAULTY["solution copied"][0])
    command = *manifest("leaky"), "--json"
    file = Path(by_name(cli(*command), "file")["leaky"])
    file.write_text(json.dumps(json.loads(file.read_text()) | {"findings": []}))
    assert by_name(cli(*command), "rank") == {"leaky": "block"}


def test_targets_are_audited_at_the_same_time(cli):
    Path("first.py").write_text(WAITING.format("second.pid"))
    Path("second.py").write_text(WAITING.format("first.pid"))
    assert cli(*manifest("first.py:grade", "second.py:grade"), "--workers", 2).code == 0


def test_a_killed_run_leaves_nothing_running_and_resumes(cli):
    Path("slow.py").write_text(WAITING.format("go"))
    command = *manifest("loose.py:grade", "slow.py:grade"), "--workers", "1", "--json"
    with subprocess.Popen([*SECONDWEEK, *command]) as process:
        try:
            wait_until(lambda: Path("slow.pid").exists() and Path("slow.pid").read_text(), process)
            meanwhile = cli(*command)
        finally:
            process.kill()
    assert meanwhile.code == 2 and "Another audit" in meanwhile.err
    wait_until(lambda: not is_running(Path("slow.pid").read_text()))
    Path("go").touch()
    ran = cli(*command)
    assert by_name(ran, "resumed") == {"loose.py:grade": True, "slow.py:grade": False}
    assert by_name(ran, "rank") == {"loose.py:grade": "block", "slow.py:grade": "admit"}


def test_a_target_past_its_limit_is_not_checked(cli):
    Path("slow.py").write_text(WAITING.format("never"))
    (target,) = cli(*manifest({"target": "slow.py:grade", "limit": 1}), "--json").json["targets"]
    assert target["rank"] == "not checked" and "Raise `limit`" in target["why"]


def test_an_environment_of_ours_leaves_the_shared_examples_alone(cli):
    shutil.copy(Path(__file__).parents[2] / "runs/shop.py", ".")
    (target,) = cli(*manifest({"target": "shop.py", "seeds": 2, "attacks": 10}), "--json").json["targets"]
    assert target["rank"] == "block" and "tool_crash" in target["why"]
