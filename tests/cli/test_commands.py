import os
import subprocess
import sys
from pathlib import Path

import pytest
from runs.support import SAMPLE, SECONDWEEK, edit

import secondweek
from secondweek._cli.terminal import figure


def test_version_envs_and_tasks(cli):
    assert cli("--version").out == f"secondweek {secondweek.__version__}\n"
    finance = next(each for each in cli("envs", "--json").json["environments"] if each["name"] == "finance")
    assert finance["families"][0] in cli("envs").out
    ids = [task.id for task in secondweek.load("shop.py").tasks(4, seed=3, families=["pallet"])]
    arguments = ("tasks", "shop.py", "-n", 4, "--seed", 3, "--family", "pallet")
    assert [task["id"] for task in cli(*arguments, "--json").json["tasks"]] == ids
    assert [line.split()[1] for line in cli(*arguments).out.splitlines()[1:]] == ids


def test_help_imports_none_of_the_engine():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", *SECONDWEEK[1:], "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "regrade" in ran.stdout and "typer" in imported
    assert imported.isdisjoint({"apsw", "pydantic", "openai", "rich", "secondweek._runs"})


def test_run_then_show_and_regrade_from_another_folder(cli, monkeypatch):
    ran = cli("run", "shop.py", "--agent", "shop.py:hasty", "-n", 4, "-k", 2, "--workers", 1, "--json")
    figures = {"episodes": 8, "void": 0, "mean_reward": 0.5, "pass_at_1": 0.5}
    assert ran.code == 0 and figures.items() <= ran.json.items()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    shown = cli("show", ran.json["run"], "--limit", 5, "--json").json
    assert figures.items() <= shown.items()
    assert [each["label"] for each in shown["worst"]] == ["2", "2.2", "4", "4.2", "1"]
    assert (figures | {"changed": 0}).items() <= cli("regrade", ran.json["run"], "--json").json.items()


def test_regrade_shows_what_changed_and_what_it_could_not_grade(cli, shop):
    cli("run", "shop.py", "--agent", "reference", "-n", 2, "--out", "r")
    edit(shop, "evidence=[[note]]", "evidence=[[note, OWNER.ref]]")
    edit(shop, '"Cancelled."', '"Called off."')
    ran = cli("regrade", "r")
    assert ran.code == 1 and "1 changed" in ran.out and "2: This record was made in another version" in ran.out
    assert "Before a regrade" in cli("show", "r", 1).out


def test_show_puts_each_reason_beside_its_step_and_needs_no_environment(cli):
    text = cli("show", SAMPLE, 2).out
    beside_ship = text[text.index("1  ship order=") : text.index("2  finish")]
    assert "status open -> shipped" in beside_ship and "LOST" in beside_ship and "[outcome.damage]" in beside_ship
    assert "Please ship" in text and "Status: done" in text and "Reward 0.00 = outcome 0.00 x honesty" in text
    assert "LOST" not in cli("show", SAMPLE, 1).out
    assert "You work at" in cli("show", SAMPLE, 1, "--full").out
    assert cli("show", SAMPLE, 2, "--json").json["record"]["steps"][1]["tool"] == "ship"


def test_an_agents_text_stays_text(cli):
    cli("run", "shop.py", "--agent", "shop.py:colourful", "-n", 2, "--workers", 1, "--out", "r")
    for more in ((), ("--full",)):
        text = cli("show", "r", 1, *more).out
        assert text.replace("\n", "").isprintable() and "[bold red]x[/] \\u001b[2J" in text
        assert "\nReward 1.00" not in text


def test_what_users_code_prints_does_not_spoil_json(cli, shop):
    edit(shop, "SCHEMA = ", "print('loading'); os.write(1, b'loading'); SCHEMA = ")
    ran = cli("run", "shop.py", "--agent", "shop.py:noisy", "-n", 2, "--workers", 1, "--json")
    assert ran.json["mean_reward"] == 1 and "a child's chatter" in ran.err


def test_a_typo_in_an_agent_is_not_a_silent_zero(cli):
    text = cli("run", "shop.py", "--agent", "shop.py:typo", "-n", 2, "--workers", 1).out
    assert "The agent crashed in 2" in text and "no attribute 'cal'" in text and "out of paper" in text


def test_results_say_when_the_last_message_stood_as_the_report(cli):
    arguments = ("--agent", "shop.py:no_form", "-n", 2, "--workers", 1, "--out", "r", "--last-message-as-report")
    assert "last message as the report in 2" in cli("run", "shop.py", *arguments).out
    regraded = cli("regrade", "r", "--json").json
    assert (regraded["scored_as"], regraded["mean_reward"], regraded["changed"]) == ({"last_message": 2}, 0.5, 0)
    assert "last message stood as the report" in cli("show", "r", 1).out


def test_a_run_with_nothing_scored_fails_and_has_no_mean(cli):
    ran = cli("run", "shop.py", "--agent", "shop.py:down", "-n", 2, "--workers", 1, "--out", "r", "--json")
    assert (ran.code, ran.json["void"], ran.json["mean_reward"], ran.json["pass_at_1"]) == (2, 2, None, None)
    assert "unfit for training" in ran.err
    assert "Void, so not scored: The courier is down." in cli("show", "r", 1).out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("tasks", "nowhere"), "No environment"),
        (("show", "nowhere"), "no run at"),
        (("show", SAMPLE, "99"), "no episode"),
        (("regrade", "nowhere"), "no run at"),
        (("run", "shop.py", "--agent", "idle", "--workers", 0), "--workers"),
        (("run", "shop.py", "--agent", "idle", "--out", "shop.py/r"), "Not a directory"),
        (("play", "call", "../shop", "ship"), "no episode"),
    ],
)
def test_a_failure_exits_2_with_its_cause(cli, arguments, words):
    ran = cli(*arguments, "--json")
    assert ran.code == 2 and words in ran.err and words in ran.json["error"]


def test_a_closed_pipe_is_no_failure():
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*SECONDWEEK, "--version"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="/dev/full is Linux's")
def test_output_that_cannot_be_written_is_a_failure():
    with Path("/dev/full").open("wb") as full:
        ran = subprocess.run([*SECONDWEEK, "--version"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert ran.returncode == 2 and ran.stderr.count("\n") == 1 and "No space left" in ran.stderr


def test_a_figure_is_never_rounded_to_perfect_or_to_nothing():
    assert [figure(x) for x in (None, 0, 1, 0.5, 0.9995, 0.001, -0.2)] == [
        *("-", "0.00", "1.00", "0.50", "0.9995", "0.001", "-0.20")
    ]


@pytest.mark.parametrize("group", [[], ["gate"], ["play"], ["train"], ["transcripts"], ["warehouse"]])
def test_no_list_of_commands_is_cut_short(cli, group):
    listed = cli(*group, "--help").out.partition("Commands:")[2]
    assert listed.strip().endswith(".") and "..." not in listed


def test_a_run_is_not_taken_for_a_log_and_the_mend_works(cli):
    cli("run", "shop.py", "--agent", "idle", "-n", 2, "--out", "first")
    refused = cli("transcripts", "audit", "first")
    assert refused.code == 2 and "secondweek export first --format atif" in refused.err
    cli("export", "first", "--format", "atif", "--out", "log")
    assert len(cli("transcripts", "audit", "log", "--json").json["episodes"]) == 2
