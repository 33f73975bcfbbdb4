import dataclasses
import inspect

import pytest

import secondweek
from secondweek._cli.train_weights import weights
from secondweek._train.weights import Settings
from secondweek._train.weights.settings import plan

FINANCE = secondweek.load("finance")


def test_the_command_and_the_library_have_the_same_defaults():
    flags = inspect.signature(weights).parameters
    for field in dataclasses.fields(Settings)[2:]:
        assert flags[field.name].default == (None if field.default == () else field.default)


def test_steps_have_new_whole_pairs_and_more_steps_change_none_of_the_earlier():
    settings = Settings("finance", "m", steps=5, pairs=3, warm_start=2)
    steps = plan(FINANCE, settings)
    assert [len(step) for step in steps] == [6] * 7
    assert all(step[::2] == [task.replace(case="act") for task in step[1::2]] for step in steps)
    assert len({task.pair for step in steps for task in step}) == 21
    assert plan(FINANCE, dataclasses.replace(settings, steps=9))[:7] == steps
    assert plan(FINANCE, dataclasses.replace(settings, warm_start=0, control=True)) == steps[2:]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("-k 1", "--tries is 1. Give 2 or more"),
        ("--pairs 0", "--pairs is 0"),
        ("--steps -1", "--steps is -1"),
        ("--steps 0", "nothing to do"),
        ("--learning-rate nan", "--learning-rate is nan"),
        ("--temperature 0", "--temperature is 0"),
        ("--format-only", "Add --warm-start"),
        ("--device tpu", "no device"),
        ("--drill quiz", "Unknown drill"),
        ("--family nothing", "no family"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(cli, tmp_path, words, said):
    ran = cli("train", "weights", "finance", "--model", "m", "--out", tmp_path / "out", *words.split())
    assert ran.code == 2 and said in ran.err and not (tmp_path / "out").exists()


def test_without_torch_it_says_what_to_install(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("secondweek._extras.find_spec", lambda name: None)
    ran = cli("train", "weights", "finance", "--model", "m", "--out", tmp_path / "out")
    assert ran.code == 2 and "[train]" in ran.err
