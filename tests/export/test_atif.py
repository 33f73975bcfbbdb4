import json
from pathlib import Path

from runs.support import SAMPLE, contents

from secondweek._export.turns import SCORES

KEPT = Path(__file__).parent / "atif_format_1.json"


def exported(cli, run):
    ran = cli("export", run, "--format", "atif", "--out", "atif", "--json")
    assert ran.code == 0, ran.err
    return ran, [json.loads(file.read_bytes()) for file in sorted(Path("atif").iterdir())]


def test_each_episode_has_its_calls_scores_and_usage_and_a_void_has_no_reward(cli):
    Path("down").touch()
    cli("run", "shop.py", "--agent", "shop.py:flaky", "-n", 2, "-k", 2, "--workers", 1, "--out", "r")
    ran, files = exported(cli, "r")
    episodes = contents("r")
    assert (ran.json["episodes"], ran.json["void"], len(files)) == (4, 2, 4)
    for file in files:
        head, record = episodes[file["session_id"]]
        calls = [(c["function_name"], c["arguments"]) for step in file["steps"] for c in step.get("tool_calls", ())]
        results = [r["content"] for step in file["steps"][2:] for r in step["observation"]["results"]]
        assert calls == [(step.tool, step.arguments) for step in record.steps]
        assert results == [step.result.text for step in record.steps]
        assert [file["extra"][name] for name in SCORES] == [getattr(head.verdict, name) for name in SCORES]
        assert file["final_metrics"].get("total_prompt_tokens") == (None if head.is_void else 10)
        assert "ship" in [tool["function"]["name"] for tool in file["agent"]["tool_definitions"]]
    assert [file["extra"]["void"] for file in files] == [None, None, *["The courier is down."] * 2]
    assert str(Path.cwd()) not in json.dumps(files)


def test_a_drill_lists_its_own_tools_and_steps_alone(cli):
    cli("run", "shop.py", "--agent", "reference", "-n", 2, "--drill", "report", "--out", "r")
    for file in exported(cli, "r")[1]:
        assert [step["source"] for step in file["steps"]] == ["system", "user", "agent"]
        assert "ship" not in [tool["function"]["name"] for tool in file["agent"]["tool_definitions"]]


def test_an_old_run_whose_environment_is_gone_keeps_the_fields_of_format_1(cli):
    ran, files = exported(cli, SAMPLE)
    assert "no tool definitions" in ran.err
    kept = json.loads(KEPT.read_bytes())
    assert files[0]["steps"] == kept["steps"] and kept["extra"].keys() <= files[0]["extra"].keys()


def test_a_run_is_exported_whole_and_only_as_atif(cli):
    assert "exported whole" in cli("export", SAMPLE, "--format", "atif", "-n", 3).err
    assert "Add --format atif" in cli("export", SAMPLE, "--format", "harbor").err
