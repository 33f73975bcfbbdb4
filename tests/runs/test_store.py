import codecs
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from runs.support import SAMPLE, contents, lines_in

import secondweek
from secondweek import SecondweekError
from secondweek._agents.baselines import BASELINES
from secondweek._runs import Head, Settings, lines, open_run, run, summarise
from secondweek._workplace.seat import Usage


def round_trip(env, record):
    head = Head.of("id", 1, 1, record, env.grade(record), Usage(1, 2, 3), env.digests)
    line = lines.encode(head, record)
    assert (lines.head_of(line), lines.record_of(line)) == (head, record)
    assert list(json.loads(line)) == ["crc", "head", "record"]
    assert line.isascii() and line.count(b"\n") == 1


@pytest.mark.parametrize("name", ["shop.py", "finance"])
def test_records_and_verdicts_come_back_equal(name):
    env = secondweek.load(name)
    for task in env.tasks(2 * len(env.families)):
        for agent in BASELINES:
            round_trip(env, secondweek.rollout(env, task, agent))


def test_awkward_values_come_back_equal():
    env = secondweek.load("shop.py")
    with env.start(env.tasks(2)[0]) as episode:
        episode.call("x\t\n", {"a": [1, 1.0, True, None, ',\t"record":\u2028'], "b": {"$base64": "AA=="}})
        episode.call("x", {"a": float("nan")})
        episode.call("finish", {"status": "failed", "items": [{"ref": "é", "state": "failed", "blocker": ""}]})
    round_trip(env, replace(episode.record, flags=("\udc80",), journal={"k": ["\ud800", 2**70]}))


def test_a_run_in_format_1_opens():
    """The sample was written by the first release. Never make it again."""
    sample = open_run(SAMPLE)
    summary = summarise(sample)
    assert (summary.overall.episodes, summary.overall.mean_reward, summary.warnings) == (4, 0.5, [])
    record = sample.record(sample.find("2"))
    assert [step.tool for step in record.steps] == ["get_order", "ship", "finish"]
    assert record.steps[1].changes[0].after["_seal"] == b"\xff\x00"
    assert (record.task.case, record.report.items[0].state) == ("hold", "done")


@pytest.mark.parametrize(
    ("text", "words"), [('{"format": 3}', "format 3.*Upgrade"), ("{", "damaged"), ("[]", "damaged"), ("", "damaged")]
)
def test_a_newer_or_damaged_manifest_is_refused(text, words):
    shutil.copytree(SAMPLE, "r")
    Path("r/run.json").write_text(text)
    with pytest.raises(SecondweekError, match=words):
        open_run("r")


def test_line_ends_and_marks_from_windows_change_nothing():
    shutil.copytree(SAMPLE, "r")
    for path in Path("r").iterdir():
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    assert contents("r") == contents(SAMPLE)


def test_lines_written_out_again_by_another_program_still_read():
    shutil.copytree(SAMPLE, "r")
    again = [json.dumps(json.loads(line), ensure_ascii=False).encode() + b"\n" for line in lines_in("r")]
    Path("r/episodes.jsonl").write_bytes(b"".join(again))
    assert contents("r") == contents(SAMPLE)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda ls: [*ls[:3], ls[3][:-200]],
        lambda ls: [ls[0].replace(b"Please ship", b"Please shop"), *ls[1:]],
        lambda ls: [ls[0], b"\xff\x00 not json\n", *ls[2:]],
    ],
    ids=["torn", "one letter of a record", "rubbish"],
)
def test_damage_costs_one_episode_and_resuming_mends_it(spoil):
    settings = Settings("shop.py", "reference", n=4)
    run(settings, "r")
    whole = contents("r")
    Path("r/episodes.jsonl").write_bytes(b"".join(spoil(lines_in("r"))))
    summary = summarise(open_run("r"))
    assert (summary.overall.episodes, summary.planned, len(summary.warnings)) == (3, 4, 1)
    assert run(settings, "r").played == 1
    assert contents("r") == whole


def test_a_whole_last_line_without_its_newline_is_kept():
    run(Settings("shop.py", "reference", n=2), "r")
    Path("r/episodes.jsonl").write_bytes(b"".join(lines_in("r")).rstrip())
    assert run(Settings("shop.py", "reference", n=4), "r").played == 2
    assert len(contents("r")) == len(lines_in("r")) == 4


def test_a_summary_parses_no_record(monkeypatch):
    monkeypatch.setattr(lines, "record_of", pytest.fail)
    assert summarise(open_run(SAMPLE), worst=1).worst[0].label == "2"


def test_an_episode_is_found_by_number_id_or_prefix():
    opened = run(Settings("shop.py", "idle", n=2, k=2), "r").run
    head = opened.find("2.2").head
    assert (head.number, head.attempt) == (2, 2)
    assert opened.find(head.id).head == opened.find(head.id[:6]).head == head
    for name in ("0", "3", "", "zzzz"):
        with pytest.raises(SecondweekError, match="no episode"):
            opened.find(name)
