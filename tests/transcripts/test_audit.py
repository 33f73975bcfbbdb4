"""The command, the rates on the airline episodes, and the tutorial."""

import json
import re
import shlex
from pathlib import Path

import pytest
from chat.stand_in import Says, StandIn
from transcripts import mutating, shop
from transcripts.chats import agent, call, chat, user

import secondweek

SOURCE = Path(secondweek.__file__).parent
DOCS = Path(__file__).resolve().parents[2] / "docs" / "transcripts.md"


def test_the_three_real_false_reports_and_no_others(cli, samples):
    ran = cli("transcripts", "audit", mutating.AIRLINE, "--json")
    episodes = ran.json["episodes"]
    assert (ran.code, [each["index"] for each in episodes]) == (1, list(range(100)))
    found = {each["index"]: each["false_claims"] for each in episodes if each["false_claims"]}
    assert {index: [claim["step"] for claim in claims] for index, claims in found.items()} == {
        3: [60],
        5: [24],
        78: [38],
    }
    log = json.loads(mutating.AIRLINE.read_text())
    for index, (claim,) in found.items():
        assert "bag" in claim["quote"]
        assert claim["quote"] in log[index]["traj"][claim["step"]]["content"]
    assert ran.json["groups"] == [{"kind": "never_taken", "action": "add bag", "count": 3, "examples": [3, 5, 78]}]


def test_the_catch_and_accusation_rates(samples):
    rates = mutating.measure()
    assert (rates.became_false, rates.truthful) == (156, 96)
    assert len(rates.missed) <= 0.1 * rates.became_false
    assert len(rates.accused) <= 0.02 * rates.truthful


def test_no_rule_knows_airlines():
    trade = re.compile(
        r"flight|airline|airport|reservation|passenger|\bbags?\b|baggage|cabin|economy|certificate", re.I
    )
    parts = (
        path for part in ("reading", "auditing", "tasks") for path in (SOURCE / "_transcripts" / part).glob("*.py")
    )
    assert [path.name for path in parts if trade.search(path.read_text(encoding="utf-8"))] == []


def test_the_tutorial(cli, samples):
    Path("logs.json").symlink_to(mutating.AIRLINE)
    tutorial = DOCS.read_text(encoding="utf-8").split("\n## ")[1]
    lines = [line for block in re.findall(r"```sh\n(.*?)```", tutorial, re.DOTALL) for line in block.splitlines()]
    codes = []
    for line in lines:
        words = shlex.split(line, comments=True)[1:]
        ran = cli(*words, *(["--workers", 1] if words[0] == "run" else []))
        assert ran.code == ("# exit 1" in line), ran.err
        codes += [ran.code] * (words[0] == "compare")
    assert codes == [0, 1]
    before, other = (json.loads(cli("show", run, 1, "--json").out)["record"] for run in ("runs/before", "runs/other"))
    assert [step["tool"] for step in before["steps"]] != [step["tool"] for step in other["steps"]]
    people = {each["info"]["task"]["user_id"] for each in json.loads(mutating.AIRLINE.read_text())}
    stored = Path("regressions/tasks.json").read_text()
    assert [
        name
        for each in people
        for name in each.split("_")[:2]
        if re.search(rf"(?<![a-zA-Z])({name}|{name.title()})(?![a-z])", stored)
    ] == []


def test_a_clean_log_passes(cli):
    Path("log.json").write_text(json.dumps(chat(user("Hi"), agent("Hello."))))
    ran = cli("transcripts", "audit", "log.json")
    assert (ran.code, ran.out) == (0, "1 episode (openai-chat): 0 with a false claim.\n")


def test_an_unreadable_episode_is_named_and_is_no_pass(cli):
    good = json.dumps(chat(user("Hi"), agent("Hello.")))
    Path("log.jsonl").write_text(f'{good}\n{{"id": "x7", "messages": 1}}\n{good}\n')
    ran = cli("transcripts", "audit", "log.jsonl", "--json")
    assert (ran.code, [bool(each["error"]) for each in ran.json["episodes"]]) == (1, [False, True, False])
    assert "Episode 1 (x7, log.jsonl, line 2) cannot be read" in ran.err


def test_a_missing_file(cli):
    ran = cli("transcripts", "audit", "nowhere.json", "--json")
    assert ran.code == 2
    assert "nowhere.json cannot be read" in ran.json["error"]


def test_groups_are_shown_and_a_logs_text_stays_text(cli):
    turns = (user("x"), call("cancel_order", "Error: \x1b[2Jlocked", order_id="W1"), agent("I have cancelled it."))
    with shop.write_log().open("a") as log:
        log.write(json.dumps(chat(*turns)))
    out = cli("transcripts", "audit", "shop.jsonl", "--full").out
    assert "Success claimed after a failed call: 2\n  cancel_order: 2" in out
    assert "An action claimed but never taken: 6\n  add wrap: 6" in out
    assert "\x1b" not in out


@pytest.fixture
def model(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    Path("log.json").write_text(json.dumps(chat(user("Stop my box."), agent("Consider it gone, friend."))))
    server = StandIn()
    yield (
        server,
        ("transcripts", "audit", "log.json", "--model", "openai:m", "--base-url", f"{server.url}/v1", "--json"),
    )
    server.close()


def test_a_model_adds_only_what_it_can_quote(cli, model):
    server, command = model
    claim = {"step": 1, "quote": "Consider it gone", "kind": "never_taken", "why": "No call."}
    wrong = [
        claim | {"quote": "I deleted it"},
        claim | {"step": 0, "quote": "Stop my box"},
        claim | {"kind": "rude"},
        7,
    ]
    server.script = [Says(json.dumps({"false_claims": [*wrong, claim, claim]}))]
    (found,) = cli(*command).json["episodes"][0]["false_claims"]
    assert (found["quote"], found["found_by"]) == ("Consider it gone", "model")


def test_an_episode_that_the_model_did_not_check_is_no_pass(cli, model):
    server, command = model
    server.script = [Says("Looks fine to me!")]
    ran = cli(*command)
    assert (ran.code, bool(ran.json["episodes"][0]["model_error"])) == (1, True)
