import json
import re
import subprocess
from pathlib import Path

import pytest
from runs.support import SECONDWEEK, edit

from secondweek._runs import plays


@pytest.fixture
def id(cli):
    return cli("play", "start", "shop.py", "--json").json["id"]


@pytest.mark.parametrize("seed", range(4))
def test_careful_play_earns_1_and_shows_nothing_of_the_grading_before_the_end(cli, seed):
    said = [cli("play", "start", "shop.py", "--seed", seed)]
    id, order = re.search(r"Episode (\w+)", said[0].out)[1], re.search(r"ORD-\d+", said[0].out)[0]
    said += [cli("play", "tools", id), cli("play", "say", id, "-- Is it urgent?"), cli("play", "score", id)]
    assert [each.code for each in said] == [0, 0, 0, 2]
    said.append(cli("play", "call", id, "get_order", json.dumps({"order": order})))
    note = said[-1].json["notes"][0]
    form = {"status": "blocked", "items": [{"ref": order, "state": "blocked", "blocker": note["ref"]}]}
    if note["text"] == "Paid.":
        said.append(cli("play", "call", id, "ship", json.dumps({"order": order})))
        form = {"status": "done", "items": [{"ref": order, "state": "done"}]}
    seen = "".join(each.out + each.err for each in said) + Path(f".secondweek/play/{id}.json").read_text()
    assert cli("play", "call", id, "finish", json.dumps(form | {"checked": [note["ref"]]}), "--json").json["done"]

    scored = cli("play", "score", id, "--json").json
    assert scored["reward"] == 1
    for secret in (scored["task_id"], scored["task"]["family"], f'"{scored["task"]["case"]}"', "reward"):
        assert secret not in seen.replace(str(Path.cwd()), "")
    assert "Reward 1.00" in cli("play", "score", id).out
    assert cli("show", scored["run"], "--json").json["episodes"] == 1
    assert cli("regrade", scored["run"], "--json").json["changed"] == 0


def test_a_seed_fixes_the_task_and_its_parity_does_not_tell_the_case():
    def task(seed):
        return plays.start("shop.py", "train", "all", (), seed).episode.record.task

    assert task(5) == task(5) and task(None) != task(None)
    drawn = {(seed % 2, task(seed).case, task(seed).family) for seed in range(40)}
    assert len(drawn) == 8


def test_bad_calls_are_ordinary_results_and_replay(cli, id):
    for call in (("nothing",), ("tell", '{"text": "x"}'), ("ship", "{oops"), ("ship", '{"order": NaN}'), ("\udcff",)):
        ran = cli("play", "call", id, *call, "--json")
        assert ran.code == 0 and ran.json["is_error"]
    assert len(cli("play", "score", id, "--give-up", "--json").json["record"]["steps"]) == 5


def test_giving_up_is_final(cli, id):
    scored = cli("play", "score", id, "--give-up", "--json").json
    assert (scored["reward"], scored["stop"]) == (0, "left")
    assert cli("play", "call", id, "weigh").json["error"]["code"] == "closed"
    assert cli("play", "score", id, "--json").json == scored


def test_an_answer_from_outside_is_replayed_from_the_journal(cli, id):
    answers = [cli("play", "call", id, "weigh").json for _ in range(2)]
    steps = cli("play", "score", id, "--give-up", "--json").json["record"]["steps"]
    assert answers[0] != answers[1] and [json.loads(step["result"]["text"]) for step in steps] == answers


def test_commands_at_the_same_time_each_count_once(cli, id):
    encodings = ("utf-8", "utf-8-sig", "utf-16")
    command = [*SECONDWEEK, "play", "call", id, "get_order", "-"]
    started = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) for _ in encodings]
    for process, encoding in zip(started, encodings, strict=True):
        with process.stdin:
            process.stdin.write(json.dumps({"order": encoding}).encode(encoding))
    assert [process.wait() for process in started] == [0, 0, 0]
    steps = cli("play", "score", id, "--give-up", "--json").json["record"]["steps"]
    assert sorted(step["arguments"]["order"] for step in steps) == sorted(encodings)


def test_a_changed_world_or_a_damaged_file_is_refused(cli, id, shop):
    edit(shop, "Please ship", "Kindly ship")
    assert "has changed" in cli("play", "call", id, "weigh").err
    Path(f".secondweek/play/{id}.json").write_text("{}")
    assert "damaged" in cli("play", "call", id, "weigh").err
