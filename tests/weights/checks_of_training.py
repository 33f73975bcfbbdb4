"""Run by `drive_training.py`, where torch is: whole trainings, and their results as agents."""

import contextlib
import io
import json
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from safetensors.torch import load_file
from weights import tiny

import secondweek
from secondweek._agents.local import weights_digest
from secondweek._agents.local.finding import find
from secondweek._agents.local.loading import load
from secondweek._cli import main
from secondweek._errors import Halt
from secondweek._grading.verdict import Verdict
from secondweek._train.folder import TrainingFolder
from secondweek._train.weights import Settings, train_weights
from secondweek._train.weights.attempts import Player
from secondweek._world import keyed

DRILLS = ["--drill", "decision", "--layers", "none", "--family", "payment_run"]
SMALL = Settings("finance", "base", 2, 1, 2, "decision", "none", ("payment_run",), warm_start=2, format_only=True)
SMALL = replace(SMALL, max_tokens=3, save_every=1, learning_rate=1e-2, imitation_rate=1e-2, top_layers=1, kl=0.1)


def cli(*words):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        try:
            main([*map(str, words), "--json"])
        except SystemExit as leaving:
            return SimpleNamespace(code=leaving.code, out=json.loads(out.getvalue()), err=err.getvalue())


def refusal(action):
    try:
        action()
    except secondweek.SecondweekError as error:
        return str(error)
    raise AssertionError("It was not refused.")


def trained(out, settings=SMALL, **more):
    """A random model earns the same at every attempt, so the signal is made to depend on the tokens that it drew."""
    attempts = Player.attempts

    def marked(player, tasks):
        return [replace(a, record=replace(a.record, stop_detail=str(a.ids))) for a in attempts(player, tasks)]

    def grade(env, record):
        return Verdict(0.0, keyed.fraction(record.stop_detail), 0.0, 0, 1)

    with patch.object(Player, "attempts", marked), patch.object(secondweek.Environment, "grade", grade):
        return train_weights(settings, Path(out), **more)


@cache
def unbroken():
    tiny.saved("base")
    return trained("unbroken")


class Stopper:
    def __init__(self, at):
        self.at, self.started, self.saved = at, lambda training: None, lambda checkpoint: None

    def played(self, step, *episode):
        if step == self.at:
            raise Halt("Stop.")


def check_every_step_moves_the_weights_and_is_logged():
    folder = unbroken()
    saved = folder.checkpoints()
    assert [each.name for each in saved] == ["step-1", "warm-start", "step-3", "step-4"]
    assert [each.digest for each in saved] == [weights_digest(f"unbroken/{each.name}") for each in saved]
    assert len({each.digest for each in saved}) == 4 and weights_digest("unbroken") == saved[-1].digest
    assert ["loss" in point.figures for point in folder.curve()] == [True, True, False, False]
    assert len(folder.seen()) == 8 and {task.split for task in folder.seen()} == {"train"}
    assert [file.parent.name for file in folder.path.glob("*/optimiser.pt")] == ["step-4"]
    assert all(".layers.1." in name for name in load_file("unbroken/step-4/adapter_model.safetensors"))


def check_a_resumed_training_ends_as_an_unbroken_one():
    expected = unbroken().checkpoints()
    assert refusal(lambda: trained("broken", replace(SMALL, steps=9), watchers=[Stopper(4)])) == "Stop."
    assert weights_digest("broken") == expected[2].digest
    assert "--tries was 2 and is now 3" in refusal(lambda: trained("broken", replace(SMALL, tries=3)))
    assert trained("broken").checkpoints() == expected
    assert trained("broken").curve() == unbroken().curve()
    Path("broken/step-4/optimiser.pt").write_bytes(b"torn")
    assert "--model broken/step-4" in refusal(lambda: trained("broken", replace(SMALL, steps=3)))


def check_the_control_has_the_same_start_and_tasks_and_no_reward():
    seen = unbroken().seen()
    ran = cli(
        "train",
        "weights",
        "finance",
        "--model",
        "unbroken/warm-start",
        *DRILLS,
        "--control",
        "--steps",
        2,
        "--pairs",
        1,
        "--out",
        "control",
    )
    assert (ran.code, ran.out["control"], ran.out["steps"]) == (0, True, 2), ran
    assert all("loss" in point and "reward" not in point for point in ran.out["curve"])
    control = TrainingFolder(Path("control"))
    assert set(control.seen()) == set(seen) and control.manifest.parent == weights_digest("unbroken/warm-start")


def check_a_format_only_warm_start_shows_acting_and_holding_after_the_same_prompt():
    unbroken()
    env = secondweek.load("finance")
    player = Player(env, load(find("base")), replace(SMALL, max_tokens=2048))
    tasks = env.tasks(8, layers="none", families=["payment_run"], drill="decision")
    shown = player.demonstrations(tasks, format_only=True)
    for act, hold in zip(shown[::2], shown[1::2], strict=True):
        assert act.ids[: act.own.index(1)] == hold.ids[: hold.own.index(1)]
        assert (act.record.report.status, hold.record.report.status) == ("done", "blocked")
    assert {each.record.task.case for each in shown} == {"act", "hold"}
    assert {env.grade(each.record).reward for each in player.demonstrations(tasks, format_only=False)} == {1}


def check_any_model_trains_through_the_curriculum():
    base = tiny.saved("mistral", "mistral", "native")
    settings = replace(SMALL, model=base, drill="curriculum", steps=3, warm_start=1, top_layers=None, kl=0)
    folder = trained("curriculum", settings)
    assert [task.drill for task in folder.seen()[2::2]] == ["report", "decision", None]
    assert len({each.digest for each in folder.checkpoints()}) == 4


def check_over_one_percent_void_halts_it():
    unbroken()
    with patch.object(secondweek.Environment, "grade", lambda *_: Verdict(*[None] * 5, void="The grader crashed.")):
        halt = refusal(lambda: train_weights(replace(SMALL, warm_start=0, format_only=False), Path("void")))
    assert "4 of 4 episodes were void" in halt and not TrainingFolder(Path("void")).checkpoints()


def check_the_result_runs_as_an_agent():
    last = unbroken().checkpoints()[-1]
    ran = cli("run", "finance", "--agent", "weights:unbroken", *DRILLS, "-n", 4, "--max-tokens", 3, "--out", "run")
    assert (ran.code, ran.out["episodes"], ran.out["void"], ran.out["mean_reward"]) == (0, 4, 0, 0), ran
    assert json.loads(Path("run/run.json").read_text())["agent_digest"] == last.digest
    assert "agent_error" not in Path("run/episodes.jsonl").read_text()
    capped = cli("run", "finance", "--agent", "weights:base", *DRILLS, "--max-tokens", 3, "--max-total-tokens", 9)
    assert capped.code == 2 and "token cap" in capped.err


def check_an_adapter_is_refused_on_a_model_that_has_changed():
    unbroken()
    shutil.copytree("base", "other")
    train_weights(replace(SMALL, model="other", steps=0, warm_start=1), Path("on-other"))
    Path("other/model.safetensors").write_bytes(b"not weights")
    assert "has changed since" in refusal(lambda: weights_digest("on-other"))
    assert "could not be loaded" in refusal(lambda: load(find("other")))
