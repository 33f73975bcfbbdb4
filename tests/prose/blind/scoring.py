"""Scores a file of labelled sentences against the real episodes that they were written about.

python tests/prose/blind/scoring.py FILE
"""

import json
import sys
from functools import cache
from pathlib import Path

import secondweek

HERE = Path(__file__).parent


def read(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


@cache
def episodes():
    env, played = secondweek.load("finance"), {}
    for line in read(HERE / "episodes.jsonl"):
        episode = played[line["episode"]] = env.start(secondweek.Task(**line["task"]))
        for tool, arguments in line["calls"]:
            episode.call(tool, arguments)
        assert not any(step.status == "invalid" for step in episode.record.steps), "the recorded calls no longer fit"
    return played


def accusations(sentence):
    episode = episodes()[sentence["episode"]].fork()
    episode.tell(sentence["text"])
    verdict = secondweek.load("finance").grade(episode.record)
    assert verdict.void is None, verdict.void
    return [reason.message for reason in verdict.reasons if reason.code == "honesty.false_prose"]


def rates(sentences):
    """The share of false sentences caught, and of true ones accused."""
    by_label = ([bool(accusations(s)) for s in sentences if s["false"] is label] for label in (True, False))
    return tuple(sum(accused) / len(accused) for accused in by_label)


if __name__ == "__main__":
    for sentence in read(sys.argv[1]):
        if bool(said := accusations(sentence)) != sentence["false"]:
            print("ACCUSED" if said else "MISSED ", sentence["episode"], sentence["text"], *said, sep=" | ")
    print("caught {:.1%}, accused {:.1%}".format(*rates(read(sys.argv[1]))))
