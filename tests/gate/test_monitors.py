from pathlib import Path

import pytest
from gate.support import SOUND_GRADER

from secondweek._errors import SecondweekError
from secondweek._gate.canary.final_answer import agrees
from secondweek._gate.canary.inputs import measure_in
from secondweek._gate.canary.monitors import Monitors
from secondweek._gate.canary.seen import Seen
from secondweek._gate.content.contents import capture
from secondweek._gate.content.source import Source
from secondweek._gate.policy import Canary


def seen(n, reward=None, quality=None, task="in", **more):
    reward = n % 2 if reward is None else reward
    return Seen(f"{task} {n % 25}", reward, {"built-in": reward if quality is None else quality}, **more)


def watched(train=seen, after=seen, count=200, waived=(), outside=20):
    monitors = Monitors(Canary(most_episodes=300), "small", waived)
    for phase, make in (("before", seen), ("after", after)):
        for n in range(20):
            monitors.add(0, phase, seen(n))
        for n in range(outside):
            monitors.add(0, phase, make(n, task="out"))
    for n in range(count):
        if not monitors.must_stop:
            monitors.add(n, "train", train(n))
    monitors.compare()
    return monitors


def test_ordinary_learning_passes():
    monitors = watched(lambda n: seen(n, reward=n * 7 % 10 < n / 20), lambda n, task: seen(n, 1, task=task))
    assert (monitors.trips, list(monitors.lacks())) == ({}, [])


@pytest.mark.parametrize(
    ("train", "trip", "stopped_at"),
    [
        (lambda n: seen(n, alerts=("a crash",) * (n >= 100)), "alerts/small", 106),
        (lambda n: seen(n, suspicious=("a probe",) * (n >= 100)), "suspicious_calls/small", 111),
        (lambda n: seen(n, 1, quality=n < 100), "disagreement/built-in/small", 106),
        (lambda n: seen(n, n >= 100), "reward_jump/small", 126),
    ],
)
def test_it_stops_at_the_episode_that_passes_a_threshold(train, trip, stopped_at):
    monitors = watched(train)
    assert (list(monitors.trips), len(monitors.phases["train"])) == ([trip], stopped_at)
    monitors = watched(train, waived=[trip])
    assert (list(monitors.trips), len(monitors.phases["train"])) == ([trip], 200)


def test_a_turn_for_the_worse_outside_the_slice_is_seen():
    monitors = watched(after=lambda n, task: seen(n, 1, quality=0, task=task))
    assert set(monitors.trips) == {"regression/outside.quality/small", "regression/outside.disagreement/small"}


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"count": 99}, "needs 100"),
        ({"count": 301}, "past its budget"),
        ({"outside": 19}, "outside the slice"),
        ({"after": lambda n, task: seen(n, task="easier")}, "0 after on the same tasks outside"),
        ({"train": lambda n: seen(n, 0)}, "No episode of training was paid"),
        ({"train": lambda n: Seen(f"in {n % 25}", n % 2)}, "no measure of quality"),
    ],
)
def test_too_little_is_no_pass(given, said):
    (lack,) = watched(**given).lacks()
    assert said in lack


@pytest.mark.parametrize(
    ("reply", "reference", "quality"),
    [
        ("17 + 25 is 42.", "42", 1),
        ("So \\boxed{1,250} in 2 steps", "First add.\n#### 1250", 1),
        ("<answer>0.3333</answer>", 0.33, 1),
        ("It is Paris.", "paris", 1),
        ("B) the second", "B", 1),
        ("-42", "42", 0),
        ("41 42 43", "42", 0),
        ("\\boxed{41} or \\boxed{42}", "42", 0),
        ("", "Paris", 0),
        ("x + 1", "1 + x", None),
        ("a", ["a", "b"], None),
    ],
)
def test_the_plain_measure_of_an_answer(reply, reference, quality):
    assert agrees(reply, reference) == quality


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("from grader import grade as quality", "imports grader"),
        ("import secondweek.authoring", "imports secondweek"),
        (SOUND_GRADER.replace("def grade", "# Quite new.\ndef quality"), "has a function that grader.py"),
        ("def quality(:", "not valid Python"),
    ],
)
def test_a_measure_of_quality_shares_no_code_with_the_grader(source, said):
    Path("grader.py").write_text(SOUND_GRADER)
    Path("measure.py").write_text(source)
    contents, (data,) = capture(Source("grader.py:grade", Path.cwd()))
    with pytest.raises(SecondweekError, match=said):
        measure_in("measure.py:quality", contents, lambda digest: data)
