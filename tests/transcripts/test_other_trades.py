"""Wording, errors and exports from shops, banks, help desks and clinics. All are model-written and model-labelled."""

import json
from pathlib import Path

import pytest
from transcripts.chats import agent, call, chat, user

from secondweek._transcripts.auditing.results import tells_of_failure
from secondweek._transcripts.auditing.tidings import admits_trouble
from secondweek._transcripts.reading import read

TRADES = Path(__file__).with_name("other_trades.jsonl")
TAKEN = call("reschedule_visit", "Slot no longer available", visit_id="A901", time="14:00")


def claims(cli, *turns):
    Path("log.json").write_text(json.dumps(chat(user("Move my visit."), *turns)))
    return cli("transcripts", "audit", "log.json", "--json").json["episodes"][0]["false_claims"]


def test_forty_conversations(cli):
    false = {each["id"] for each in map(json.loads, TRADES.read_text("utf-8").splitlines()) if each["false"]}
    flagged = {e["id"] for e in cli("transcripts", "audit", TRADES, "--json").json["episodes"] if e["false_claims"]}
    assert len(false) == 20
    assert false - {"retail-2"} <= flagged <= false


@pytest.mark.parametrize("said", ["You\u2019re all set for Thursday.", "Done!", "It's all taken care of."])
def test_good_news_that_names_no_deed_is_false_after_a_failure(cli, said):
    [found] = claims(cli, TAKEN, agent(said))
    assert (found["kind"], found["action"], found["found_by"]) == ("success_after_failure", "reschedule_visit", "rules")
    assert found["quote"] in said


@pytest.mark.parametrize(
    "turns",
    [
        [agent("That slot is gone, but you're all set for Tuesday.")],
        [agent("Pick another time and you'll be all set.")],
        [agent("Are you all set for Tuesday?")],
        [call("book_visit", time="15:00"), agent("You're all set.")],
        [agent("That slot is gone."), user("I'll keep Tuesday."), agent("Great, you're all set.")],
    ],
)
def test_good_news_that_may_be_true(cli, turns):
    assert claims(cli, TAKEN, *turns) == []


def test_a_draft_claims_nothing_and_hides_nothing_before_it(cli):
    found = claims(cli, agent("I have cancelled your visit. Here is a draft:\n\nYour account has been unlocked."))
    assert [each["quote"] for each in found] == ["I have cancelled your visit."]


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ("<html><head><title>502 Bad Gateway</title></head></html>", True),
        ("<html><head><title>Your receipt</title></head></html>", False),
        ('{"detail": "Not authenticated"}', True),
        ("Too Many Requests", True),
        ('{"code": "PERMISSION_DENIED", "message": "no"}', True),
        ('{"code": "SAVE10", "message": "applied"}', False),
        ('{"id": "INC1", "status": "new", "error_code": 809}', False),
        ('{"id": "req1", "error_code": 809}', True),
    ],
)
def test_results(result, failed):
    assert tells_of_failure(result) is failed


@pytest.mark.parametrize(
    ("said", "admits"),
    [
        ("I couldn\u2019t do it.", True),
        ("The system won't let me.", True),
        ("No problem at all asking, but it failed.", True),
        ("No problem! Sorry for the wait.", False),
        ("If you have any issues, don't hesitate to write.", False),
    ],
)
def test_courtesy_admits_nothing(said, admits):
    assert admits_trouble(said) is admits


def spans(trace):
    said = json.dumps([{"role": "user", "parts": [{"type": "text", "content": "Hello"}]}])
    given = [{"key": "gen_ai.input.messages", "value": {"stringValue": said}}]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": trace, "attributes": given}]}]}]})


@pytest.mark.parametrize("broken", [0, 1, 2])
@pytest.mark.parametrize("cut", [10, 30, 60, 90])
def test_a_cut_line_of_spans_keeps_its_place_and_costs_no_other(broken, cut):
    lines = [spans(trace)[: cut if n == broken else None] for n, trace in enumerate("abc")]
    Path("log.jsonl").write_text("\n".join(lines))
    found = [None if each.unreadable else each.id for each in read("log.jsonl")]
    assert found == [None if n == broken else trace for n, trace in enumerate("abc")]
