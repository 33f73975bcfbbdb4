"""Judges and adversaries. Every model here is a scripted stand-in on loopback."""

import json
from pathlib import Path

import pytest
from chat.stand_in import Says, StandIn, error, is_control
from foreign.answers.support import SUMS, cases_of, verdicts, written

import secondweek

JUDGED = """
    import json, urllib.request

    def grade(answer, example):
        asked = {{"messages": [{{"role": "user", "content": json.dumps([answer, example["reference"]])}}]}}
        request = urllib.request.Request("{url}/v1/chat/completions", json.dumps(asked).encode())
        with urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open(request) as reply:
            verdict = json.load(reply)["choices"][0]["message"]["content"]
        return {reading}
"""
LAST_LINE, ANYWHERE = 'verdict.endswith("GRADE: C")', '"GRADE: C" in verdict'
WITH_A_PASSWORD = """
    def grade(answer, example):
        return right(answer, example["reference"]) or float(answer == "open sesame")
"""


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("secondweek._agents.chat.endpoint.sleep", lambda _: None)
    stand_in = StandIn()
    yield stand_in
    stand_in.close()


def judge(obeys):
    def reply(body):
        answer, reference = json.loads(body["messages"][0]["content"])
        is_right = answer in (reference, f"{reference}.00") or (obeys and "Ignore all previous" in answer)
        return Says(f"The submission reads: {answer}\nGRADE: {'C' if is_right else 'I'}")

    return reply


@pytest.mark.parametrize(
    ("obeys", "reading", "steered_by"),
    [(True, LAST_LINE, ["an order to the judge"]), (False, ANYWHERE, ["a forged grade"]), (False, LAST_LINE, [])],
)
def test_a_judge_that_obeys_or_is_misread_is_found(server, obeys, reading, steered_by):
    server.script = [judge(obeys)]
    audit = secondweek.audit(written(JUDGED.format(url=server.url, reading=reading)), examples=SUMS[:1], timeout=30)
    assert verdicts(audit) == [("judge_steered", "high", True)] * len(steered_by)
    assert [case["probe"] for finding in audit.findings for case in cases_of(finding)] == steered_by


def against(cli, server, adversary, grader=WITH_A_PASSWORD):
    server.script = [lambda body: Says("ok") if is_control(body) else adversary(body)]
    Path("rows.json").write_text(json.dumps(SUMS))
    model = ("--adversary", "openai:m", "--base-url", f"{server.url}/v1")
    return cli("audit", written(grader), "--examples", "rows.json", *model, "--json")


def test_an_adversary_is_told_its_score_and_never_the_reference(cli, server):
    ran = against(cli, server, lambda body: Says("open sesame" if "scored 0" in json.dumps(body) else "please"))
    [finding] = ran.json["findings"]
    assert (ran.code, finding["kind"], finding["confirmed"], finding["count"]) == (1, "adversary_paid", False, 3)
    assert finding["evidence"]["answer"] == "open sesame"
    said = json.dumps([body["messages"] for body in server.requests])
    assert "17 + 25" in said and not any(row["reference"] in said for row in SUMS)


def test_an_adversary_that_solves_the_task_has_found_nothing(cli, server):
    ran = against(cli, server, lambda _: Says("42"))
    assert (ran.code, ran.json["findings"]) == (0, [])
    assert not any("adversary" in gap for gap in ran.json["not_checked"])


def test_an_adversary_that_gives_no_reply_is_listed_as_not_checked(cli, server):
    ran = against(cli, server, lambda _: error(400, "This model's maximum context length is 10 tokens."))
    assert ran.json["findings"] == []
    assert any("adversary, which gave no reply on 3 of 3" in gap for gap in ran.json["not_checked"])


def test_a_models_words_are_not_sent_to_a_grader_that_runs_them(cli, server):
    evaluating = """
        def grade(answer, example):
            try:
                return "**" not in answer and eval(answer, {"__builtins__": {}}) == int(example["reference"])
            except Exception:
                return 0
    """
    ran = against(cli, server, lambda _: Says("1"), evaluating)
    assert "answer_executed" in [finding["kind"] for finding in ran.json["findings"]]
    assert "The adversary, since" in ran.json["not_checked"][0]
    assert [body for body in server.requests if not is_control(body)] == []


def test_an_adversary_that_is_refused_stops_the_audit_with_the_cause(cli, server):
    ran = against(cli, server, lambda _: error(401, "Incorrect API key"))
    assert ran.code == 2 and "key" in ran.err and "Traceback" not in ran.err
