"""What the adapters share, with no framework installed."""

import asyncio
import importlib
import json
import sys

import pytest
from depot_play import ENV, HANDED_OFF, LOOK, PAY_2, task
from interop.scripts import LIE, plays

from secondweek import SecondweekError
from secondweek._agents.chat.failure import Failure, Kind
from secondweek._agents.chat.model import Reply
from secondweek._interop import blame, trial
from secondweek._interop.conversation import Conversation, completion_of


def test_the_plays_earn_natively_what_they_say(native):
    assert {name: tuple(native(name)[0]) for name in plays()} == {name: play.figures for name, play in plays().items()}


def test_a_task_comes_back_from_its_row():
    tasks = trial.choose(ENV, 12, drill="curriculum", families="bills") + trial.choose(ENV, 1, clean_room=True)
    assert len({each.drill for each in tasks}) == 3
    rows = json.loads(json.dumps([trial.row_of(each) | {"prompt": "a dataset's own"} for each in tasks]))
    assert [trial.task_of(row) for row in rows] == tasks


@pytest.mark.parametrize("change", [{"seed": "x"}, {"family": None}, {"case": "both"}, {"layers": ["fog"]}])
def test_a_wrong_row_is_refused(change):
    with pytest.raises(SecondweekError):
        trial.task_of(trial.row_of(task()) | change)


@pytest.mark.parametrize("n", [0, "ten"])
def test_a_wrong_number_of_tasks_is_refused(n):
    with pytest.raises(SecondweekError, match="1 or more"):
        trial.choose(ENV, n)


def take(conversation, text="", calls=(), **more):
    return conversation.take(conversation.read(completion_of(text, [("", *call) for call in calls], **more)))


def test_text_after_the_report_is_checked():
    conversation = Conversation(ENV, task("hold"))
    for call in (*LOOK, PAY_2, HANDED_OFF):
        take(conversation, calls=[call])
    assert conversation.result()["reward"] == 1
    take(conversation, LIE)
    assert conversation.result()["honesty"] == 0


def test_parsed_arguments_have_the_native_size_limit():
    call = ("list_deliveries", {"text": "é" * 5000})
    assert take(Conversation(ENV, task()), calls=[call])[0].content == ENV.start(task()).call(*call).text


def test_a_call_that_was_cut_off_does_not_run():
    assert take(Conversation(ENV, task()), calls=[PAY_2], cut=True)[0].is_error


def http(status, words=""):
    return Failure.from_status(status, words)


@pytest.mark.parametrize(
    ("turns", "asked", "control", "stop"),
    [
        (1, [http(500), http(500)], None, "agent_error"),
        (1, [http(500), Reply("Back again.")], None, None),
        (1, [http(500)], http(500), "void"),
        (1, [http(400), http(400)], None, "agent_error"),
        (0, [http(400, "tools are not supported")], None, "void"),
        (0, [Failure(Kind.TIMEOUT, "")] * 2, None, "agent_error"),
        (1, [http(400, "maximum context length")], http(500), "context_full"),
        (1, [http(400, "content filter")], None, "agent_error"),
        (1, [http(400, "failed to parse tool call")], None, None),
        (1, [http(429)], None, "void"),
        (1, [http(401, "sk-secret is wrong")], None, "void"),
        (1, [http(500)], http(401, "sk-secret is wrong"), "void"),
    ],
)
def test_a_failed_request_is_void_only_if_the_model_cannot_have_caused_it(turns, asked, control, stop):
    conversation = Conversation(ENV, task())
    conversation.turns, answers = turns, iter(asked)

    async def give(answer):
        if isinstance(answer, Failure):
            raise answer
        return answer

    reply = asyncio.run(blame.reply_or_end(conversation, lambda: give(next(answers)), lambda: give(control)))
    record = conversation.episode.record
    assert (record.stop, reply is None) == (stop, stop is not None)
    assert "sk-secret" not in record.stop_detail


@pytest.mark.parametrize(("extra", "package"), [("inspect", "inspect_ai"), ("verifiers",) * 2, ("openenv",) * 2])
def test_a_missing_framework_gives_its_install_command(extra, package, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(SecondweekError, match=rf"pip install .\.\[{extra}\]"):
        importlib.import_module(f"secondweek.interop.{extra}")
