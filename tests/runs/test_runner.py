from dataclasses import replace
from pathlib import Path

import pytest
from runs.support import contents, edit, lines_in

from secondweek import SecondweekError
from secondweek._agents.chat import ModelOptions
from secondweek._runs import Settings, open_run, regrade, run, summarise
from secondweek._runs.runner import VOID_STREAK
from secondweek._runs.store import holding
from secondweek._workplace.seat import Usage

IDLE = Settings("shop.py", "idle", n=4)


def test_larger_n_and_k_extend_a_run_into_what_one_go_makes():
    assert run(IDLE, "parts").played == 4
    assert run(replace(IDLE, n=3), "parts").played == 0
    assert run(replace(IDLE, n=6, k=2), "parts").played == 8
    assert run(replace(IDLE, n=None), "parts").played == 0
    run(replace(IDLE, n=6, k=2), "whole")
    assert lines_in("parts") != lines_in("whole") and sorted(lines_in("parts")) == sorted(lines_in("whole"))


def test_processes_make_the_same_lines_as_one_thread():
    settings = Settings("shop.py", "reference", n=200, layers="mixed")
    run(settings, "one", workers=1)
    run(settings, "two", workers=2)
    assert len(lines_in("one")) == 200 and sorted(lines_in("one")) == sorted(lines_in("two"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"agent": "reference"}, "--agent was idle and is now reference"),
        ({"seed": 1}, "--seed was 0 and is now 1"),
        ({"layers": "intent"}, "--layers was all and is now intent"),
        ({"split": "heldout"}, "--split"),
        ({"families": ("parcel",)}, "--family"),
        ({"clean_room": True}, "--clean-room was off"),
        ({"last_message_as_report": True}, "--last-message-as-report"),
        ({"n": 2}, "-n, which can only grow"),
    ],
)
def test_other_settings_are_refused_by_name(change, words):
    run(IDLE, "r")
    before = {path: path.read_bytes() for path in Path("r").iterdir()}
    with pytest.raises(SecondweekError, match=words):
        run(replace(IDLE, **change), "r")
    assert before == {path: path.read_bytes() for path in Path("r").iterdir()}


def test_a_changed_world_is_refused(shop):
    run(IDLE, "r")
    edit(shop, "Please ship", "Kindly ship")
    with pytest.raises(SecondweekError, match="the world's digest"):
        run(IDLE, "r")


def test_a_changed_grader_is_refused_until_a_regrade(shop):
    run(IDLE, "r")
    edit(shop, "it is shipped", "it has gone")
    with pytest.raises(SecondweekError, match="secondweek regrade r"):
        run(replace(IDLE, n=6), "r")
    regrade("r")
    assert run(replace(IDLE, n=6), "r").played == 2


def test_a_changed_agent_is_refused():
    agent = Path("agent.py").resolve()
    agent.write_text("def act(seat): seat.say('one')")
    run(Settings("shop.py", "agent.py:act", n=2), "r", workers=1)
    edit(agent, "one", "two")
    with pytest.raises(SecondweekError, match="the agent's file"):
        run(Settings("shop.py", "agent.py:act", n=4), "r")


def test_a_folder_in_use_or_of_other_files_is_refused():
    with holding(Path("busy")), pytest.raises(SecondweekError, match="Another command"):
        run(IDLE, "busy")
    with pytest.raises(SecondweekError, match="not a run"):
        run(IDLE, ".")
    with pytest.raises(SecondweekError, match="is a file"):
        run(IDLE, "shop.py")
    assert not Path(".lock").exists()


def test_a_kill_before_the_manifest_was_written_leaves_a_usable_folder():
    Path("r").mkdir()
    Path("r/.lock").touch()
    Path("r/run.json.draft").write_text('{"for')
    assert run(IDLE, "r").played == 4


@pytest.mark.parametrize(
    "change",
    [
        {"agent": "nobody"},
        {"agent": "shop.py:nobody"},
        {"environment": "nowhere"},
        {"n": 0},
        {"k": -1},
        {"layers": "thick"},
        {"families": ("crate",)},
        {"model": ModelOptions(max_cost="1")},
        {"agent": "openai:m", "model": ModelOptions(base_url="http://me:secret@127.0.0.1:9/v1")},
    ],
)
def test_bad_settings_make_no_folder(change):
    with pytest.raises(SecondweekError) as refusal:
        run(replace(IDLE, **change))
    assert not Path(".secondweek").exists() and "secret" not in str(refusal.value)


def test_each_run_gets_a_new_folder_by_default():
    first, second = run(IDLE).run.path, run(IDLE).run.path
    assert first != second and open_run(second.name).path == second


def test_voids_are_in_no_mean_and_are_played_again_on_resume():
    settings = Settings("shop.py", "shop.py:flaky", n=4)
    Path("down").touch()
    summary = summarise(run(settings, "r", workers=1).run)
    assert (summary.overall.episodes, summary.overall.void) == (4, 2)
    assert (summary.overall.mean_reward, summary.overall.pass_at_1) == (1, 1)
    assert summary.by_case["hold"].mean_reward is None
    assert summary.void_reasons == {"The courier is down.": 2} and "unfit for training" in summary.warnings[0]

    Path("down").unlink()
    ended = run(settings, "r", workers=1)
    summary = summarise(ended.run)
    assert (ended.played, summary.overall.episodes, summary.overall.void, summary.warnings) == (2, 4, 0, [])
    assert summary.usage == Usage(40, 8, 0)


def test_a_streak_of_voids_stops_the_run_and_resuming_tries_others_first():
    settings = Settings("shop.py", "shop.py:down", n=2 * VOID_STREAK)
    ended = run(settings, "r", workers=1)
    assert ended.played == VOID_STREAK and "The courier is down." in ended.stopped
    run(settings, "r", workers=1)
    assert len(contents("r")) == 2 * VOID_STREAK


def test_a_worker_that_dies_costs_only_its_episode():
    summary = summarise(run(Settings("shop.py", "shop.py:dying", n=4), "r", workers=1).run)
    assert summary.void_reasons == {"The worker process died (exit code 7).": 2}
    assert summary.by_case["act"].mean_reward == 1 and summary.overall.episodes == 4
