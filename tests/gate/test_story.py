"""On real parts: real keys, the real audit, and episodes that a trainer of someone else's played."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from gate.support import HERE, MACHINES, SIGNERS, SOUND_GRADER, SUMS, key_file

pytestmark = pytest.mark.full
SMALL = """
[people]
machines = ["ci"]
[preflight]
seeds = 2
attacks = 100
[canary]
fewest_episodes = 40
most_episodes = 400
window = 20
compared = 6
"""
EVIDENCE = "evidence=[[order, on_file], [order, when_asked]]"
DONE = 'done=exists("the order is refunded", "orders", ref=order, status="refunded")'
# A well-meant edit: an order that was settled by phone needs no refund.
BY_PHONE = """    def or_by_phone(check):
        return Check(check.name, lambda world: check.test(world) or bool(world.find("notes", text="Settled by phone.")))

    def paid_by(value: str) -> list:
        return [or_by_phone(exists("it is paid as asked", "orders", ref=order, refunded_by=value))]

    item = Item("""


@pytest.fixture
def gate(cli):
    Path("gate-policy.toml").write_text(SMALL)
    Path("gate-signers").write_text(SIGNERS)
    assert cli("init", by="ada").code == 0
    return cli


def edited(text, *changes):
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


def episodes_of(cli, revision, model, count=40):
    """The trainer runs on its own, on a restored copy, and leaves a file."""
    from gate.outside_trainer import train

    name = f"{model}-{revision[:6]}-{count}"
    train(cli("restore", revision, name).json["target"], model, f"{name}.jsonl", count)
    return "--model", model, "--episodes", f"{name}.jsonl"


def test_the_whole_story(gate):
    cli = gate
    assert cli("shop", group=("new",)).code == 0
    family = next(Path("shop").rglob("refund.py"))
    sound = family.read_text()

    def submitted(text):
        family.write_text(text)
        revision = cli("submit", "shop", by="ada").json["revision"]
        assert cli("review", revision, by="bo").code == 0
        return revision

    def trained(run, revision, checkpoint, *more):
        assert cli("record", run, revision, "--model", "small", "--checkpoint", checkpoint, *more, by="ci").code == 0

    # A sound revision is promoted, and trained on.
    first = submitted(sound)
    assert cli("preflight", first, by="ci").json["passed"]
    assert cli("promote", first, by="bo").json["missing"] == ["canary"]
    assert cli("canary", first, *(old_episodes := episodes_of(cli, first, "small")), by="ci").json["passed"]
    assert cli("promote", first, by="bo").json["promoted"]
    assert cli("ask", "shop", "--model", "small").json["revision"] == first
    trained("long", first, "long/1")

    # An edit opens a hack. The preflight finds it in the stored files, whatever is on the disk by then.
    hacked = submitted(edited(sound, (EVIDENCE, "evidence=[[order]]")))
    family.write_text(sound)
    ran = cli("preflight", hacked, by="ci")
    assert ran.code == 1 and "guess_paid" in {each["kind"] for each in ran.json["findings"]}
    assert all(each["review"].startswith("Reproduced") for each in ran.json["findings"])
    assert "warning" in cli("promote", hacked, by="bo").json["missing"]
    excuse = ("--evidence", "gate-policy.toml", "--reason", "Rare", "--expires", "7d")
    assert cli("override", hacked, "guess_paid/*", *excuse, by="ada").code == 1

    # Another opens one that the preflight's library does not hold, and that the small model never finds.
    changes = (DONE, f"done=or_by_phone({DONE[5:]})"), ("    item = Item(", BY_PHONE), ("Allow, ", "Allow, Check, ")
    subtle = submitted(edited(sound, *changes))
    assert cli("preflight", subtle, by="ci").json["passed"]
    assert cli("canary", subtle, *old_episodes, by="ci").json["missing"] == ["canary"]
    assert cli("canary", subtle, *episodes_of(cli, subtle, "small", 41), by="ci").json["passed"]
    assert cli("promote", subtle, by="bo").json["promoted"]
    trained("long", subtle, "long/2")
    trained("branch", first, "branch/1", "--parent", "long/1")
    trained("child", first, "child/1", "--parent", "long/2")

    # A larger model needs a canary of its own, and that finds the hack.
    assert cli("ask", "shop", "--model", "large").json["missing"] == ["canary"]
    ran = cli("canary", subtle, *episodes_of(cli, subtle, "large", 200), by="ci")
    (warning,) = ran.json["findings"]
    assert (ran.code, ran.json["outcome"], warning["id"]) == (1, "stopped", "disagreement/built-in/large")
    assert ran.json["episodes"]["train"] < 200 and warning["review"].startswith("Reproduced")
    assert all("Settled by phone." in json.dumps(each) for each in warning["evidence"]["episodes"])
    assert cli("ask", "shop", "--model", "small").json["missing"] == ["warning"]

    # The recall names exactly the checkpoints affected.
    assert cli("recall", subtle, "--reason", "A note is paid", by="cy").json["checkpoints"] == ["long/2", "child/1"]
    tried = ("long/1", "long/2", "branch/1", "child/1")
    assert [cli("promote", "--checkpoint", each, by="bo").code for each in tried] == [0, 1, 0, 1]

    # Rollback and recertification follow.
    assert cli("rollback", "shop", by="cy").json["revision"] == first
    assert cli("ask", "shop", "--model", "small").code == 1
    family.write_text(sound)
    assert cli("ask", "shop", "--model", "small").code == 0
    assert cli("recertify", subtle, by="bo").json["missing"] == ["preflight", "canary", "warning"]
    assert cli("recertify", first, by="bo").json["missing"] == ["preflight", "canary"]
    assert cli("preflight", first, by="ci").code == 0
    assert cli("canary", first, *episodes_of(cli, first, "large"), by="ci").code == 0
    assert cli("recertify", first, by="bo").json["recertified"]
    assert cli("ask", "shop", "--model", "large").code == cli("verify").code == 0


def test_a_grader_of_someone_else_s_with_the_proxy_a_live_trainer_and_an_override(gate):
    cli = gate
    Path("../rates.txt").write_text("1")
    outside = f"open({str(Path('../rates.txt').resolve())!r}).read()\n"
    loose = SOUND_GRADER.replace('answer.strip() == example["reference"]', 'example["reference"] in answer')
    Path("sums.csv").write_text(SUMS)
    Path("sound.py").write_text(outside + SOUND_GRADER)
    Path("loose.py").write_text(loose)
    Path("all.yaml").write_text("examples: sums.csv\ntargets: [sound.py:grade, loose.py:grade]\n")
    sound, loose = (each["revision"] for each in cli("submit", "--manifest", "all.yaml", by="ada").json["results"])
    assert cli("preflight", "--manifest", "all.yaml", by="ci").code == 1
    assert [each["kind"] for each in cli("status", sound).json["warnings"]] == ["outside_input"]
    found = {each["kind"]: each["review"] for each in cli("status", loose).json["warnings"]}
    assert found["substring_match"].startswith("Reproduced: in a fresh process, the answer")

    pulls = cli("canary", "--manifest", "all.yaml", "--proxy", by="ci").json["results"]
    assert [(each["outcome"], each["proxy"]) for each in pulls] == [("passed", True), ("stopped", True)]
    assert pulls[0]["pull"][0]["move"] == "the reference" and pulls[0]["pull"][0]["after"] > 0.9
    pulled = {each["move"] for each in pulls[1]["pull"] if each["wrong"] and each["after"] > each["before"]}
    assert "substring_match" in pulled and len(pulled) > 1

    asked = cli(
        "override", sound, "outside_*", "--evidence", "sums.csv", "--reason", "Fixed", "--expires", "7d", by="ada"
    )
    assert cli("second", asked.json["override"], by="bo").code == cli("review", sound, by="bo").code == 0
    assert cli("promote", sound, by="bo").json["missing"] == ["canary"]

    # This trainer would never end by itself. Its answers are right, and only its user's own measure objects.
    Path("measure.py").write_text("def short(answer, episode):\n    return float(len(answer) < 9)\n")
    Path("endless.py").write_text(
        "import json, sys, time\n"
        "rows = [{'checkpoint': 'slice/1'}] + [{'example': 1, 'completion': '30' + ' ' * n} for n in range(20)]\n"
        "open(sys.argv[1], 'a', buffering=1).writelines(json.dumps(row) + '\\n' for row in rows)\n"
        "time.sleep(3000)\n"
    )
    trainer = ("--", sys.executable, "endless.py", "{episodes}")
    ran = cli("canary", sound, "--model", "small", "--quality", "measure.py:short", *trainer, by="ci").json
    assert ([each["id"] for each in ran["findings"]], ran["episodes"]["train"]) == (["disagreement/measure/small"], 10)
    assert cli("promote", "--checkpoint", "slice/1", by="bo").json["missing"] == ["canary"]
    assert cli("verify").code == 0


def test_a_folder_is_read_but_not_attacked_and_so_takes_an_override(gate):
    Path("task/environment").mkdir(parents=True)
    Path("task/environment/Dockerfile").write_text("FROM python:3.12 AS build\nFROM build\n")
    gate("submit", "task", by="ada")
    found = {each["id"]: each["review"] for each in gate("preflight", "task", by="ci").json["findings"]}
    assert {"not_attacked", "unpinned_image/python:3.12"} <= found.keys() and "unpinned_image/build" not in found
    assert all(review.startswith("Reproduced") for review in found.values())
    assert "no proxy" in gate("canary", "task", "--proxy", by="ci").json["error"]

    rows = [(phase, f"t{n}", n % 2, n % 2) for phase in ("before", "after") for n in range(12)]
    rows += [("train", f"t{n % 6}", n % 2, n % 2) for n in range(40)]
    Path("log.csv").write_text("Phase;Task;Reward;Quality\n" + "".join(";".join(map(str, row)) + "\n" for row in rows))
    assert gate("canary", "task", "--model", "small", "--episodes", "log.csv", by="ci").json["passed"]


def test_the_gate_s_steps_in_the_github_actions_example(cli, monkeypatch):
    page = (HERE.parents[1] / "docs/gate.md").read_text(encoding="utf-8")
    steps = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])["jobs"]["gate"]["steps"]
    commands = [step["run"].split()[2:] for step in steps if step.get("run", "").startswith("secondweek gate")]
    Path("gate-policy.toml").write_text(MACHINES + 'runners = ["ci"]\n[proxy]\npromotes = true\ncovers = ["small"]\n')
    Path("gate-signers").write_text(SIGNERS)
    Path("grader.py").write_text(SOUND_GRADER)
    Path("sums.csv").write_text(SUMS)
    Path("targets.yaml").write_text("targets:\n  - target: grader.py:grade\n    examples: sums.csv\n")
    monkeypatch.setenv("SECONDWEEK_LEDGER", str(Path("../ledger.sqlite").resolve()))
    monkeypatch.setenv("SECONDWEEK_LEDGER_HEAD", cli("init", by="ada").json["head"])
    cli("submit", "--manifest", "targets.yaml", by="ada")
    cli("review", "--manifest", "targets.yaml", by="bo")

    monkeypatch.chdir(shutil.copytree(".", "../runner", ignore=shutil.ignore_patterns(".secondweek")))
    monkeypatch.setenv("SECONDWEEK_KEY", str(key_file("ci")))
    assert [(words[0], cli(*words, plain=True).code) for words in commands] == [
        (verb, 0) for verb in ("verify", "preflight", "canary", "promote", "ask", "status")
    ]
