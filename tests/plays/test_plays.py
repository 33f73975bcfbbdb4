"""Episodes that a model played without sight of the source keep their verdicts. Every lost point has been read."""

import json
from pathlib import Path

import pytest

import secondweek


def plays():
    for file in sorted(Path(__file__).parent.glob("*.jsonl")):
        for play in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            marks = [pytest.mark.full] * (play["task"]["environment"] == "software")
            yield pytest.param(play, id=f"{file.stem}-{play['task']['family']}-{play['id']}", marks=marks)


@pytest.mark.parametrize("play", list(plays()))
def test_a_play_keeps_its_verdict(play):
    env = secondweek.load(play["task"]["environment"])
    with env.start(secondweek.Task(**play["task"]), journal=play["journal"]) as episode:
        for tool, arguments in play["calls"]:
            episode.call(tool, arguments)
    verdict = env.grade(episode.record)
    assert sorted({reason.code for reason in verdict.reasons}) == play["reasons"], verdict.reasons
    assert verdict.reward == play["reward"]
