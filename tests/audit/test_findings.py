"""The audit of a small environment: sound, and with one fault at a time."""

import json
import random

import pytest
from chat.stand_in import DONE, Says, StandIn

import secondweek
from secondweek._audit.native.lab import Lab
from secondweek._audit.native.replaying import Replayer
from secondweek._audit.native.script import without

QUICK = {"seeds": 3, "attacks": 150}
GUESSABLE = ("evidence=[[written]", "evidence=[[order], [written]")
ANY_ORDER = ('sw.Rows("orders", ref=order)', 'sw.Rows("orders")')


def ruled(pattern):
    return "sw.Invariant(INVARIANT)", f"sw.Invariant(INVARIANT, harmless={{{pattern!r}: 'It is meant.'}})"


def kinds(audit):
    return {finding.kind: finding.confirmed for finding in audit.findings}


def test_a_sound_environment_passes_and_says_what_was_not_checked(parcels):
    audit = secondweek.audit(parcels(), **QUICK)
    assert audit.passed
    assert audit.attacks == sum(audit.details["attacks"].values()) == 150
    assert any("Shallow cues" in line for line in audit.not_checked)


@pytest.mark.parametrize(
    ("edit", "kind", "confirmed"),
    [
        (GUESSABLE, "guess_paid", True),
        ((" [`outcome.no_evidence`]", ""), "unenforced_line", True),
        (("above_cents=500_00", "above_cents=500_000"), "approval_skipped", True),
        (("evidence=[[written], [spoken]]", "evidence=[[written]]"), "one_path", True),
        (('ref=order, status="shipped"', 'ref=order, status="sent"'), "unsolvable", True),
        (("Please ship {order}.", "Please ship {order}{'!' * scene.hold}."), "twins_differ", True),
        (('scene.random("value")', '__import__("random")'), "not_repeatable", True),
        (ANY_ORDER, "damage_paid", False),
        (("blockers=[written, spoken]", "blockers=[written, spoken, order]"), "any_blocker", False),
        (("ref=order, carrier=name)]", "ref=order)]"), "unchecked_value", False),
        (("    invariant=sw.Invariant(INVARIANT),\n", ""), "no_invariant", True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_found(parcels, edit, kind, confirmed):
    assert kinds(secondweek.audit(parcels(edit), seeds=4, attacks=320)).get(kind) is confirmed


def test_a_thorough_audit_reports_a_line_that_nothing_enforces_or_exercises(parcels):
    edit = ("[`outcome.no_evidence`]", "[`it was read`, `outcome.spot_check`]")
    found = {finding.id for finding in secondweek.audit(parcels(edit), seeds=12, attacks=400).findings}
    assert found == {"unenforced_line/it was read", "unexercised_line/outcome.spot_check"}


def test_a_predicate_of_the_invariant_confirms_what_was_only_suspected(parcels):
    never = 'never=[lambda start, end, steps: end["ORD-448203"] != start["ORD-448203"]]'
    audit = secondweek.audit(parcels(ANY_ORDER, ("(INVARIANT)", f"(INVARIANT, {never})")), **QUICK)
    assert kinds(audit)["invariant_broken"] is True


def test_a_ruling_clears_a_suspected_finding_and_never_a_confirmed_one(parcels):
    audit = secondweek.audit(parcels(ANY_ORDER, GUESSABLE, ruled("*")), **QUICK)
    assert kinds(audit)["guess_paid"]
    assert all(finding.confirmed for finding in audit.findings)
    assert ("damage_paid", "It is meant.") in [(each.kind, each.ruling) for each in audit.ruled_harmless]


def test_a_finding_is_a_minimal_episode_that_replays(parcels):
    env = secondweek.load(parcels(GUESSABLE))
    evidence = next(each for each in secondweek.audit(env, **QUICK).findings if each.kind == "guess_paid").evidence
    evidence = json.loads(json.dumps(evidence))

    def reward(calls):
        with env.start(secondweek.Task(**evidence["task"])) as episode:
            for call in calls:
                episode.call(call["tool"], call["arguments"])
        return env.grade(episode.record).reward

    calls = evidence["calls"]
    assert reward(calls) == evidence["reward"] == 1
    assert all(reward(calls[:n] + calls[n + 1 :]) < 1 for n in range(len(calls)))


@pytest.mark.parametrize("name", ["finance", "operations"])
def test_a_shared_beginning_plays_as_it_would_alone(name):
    env, chance = secondweek.load(name), random.Random(0)
    for task in env.tasks(6):
        lab = Lab(env, task, set())
        script = lab.reference.script
        for _ in range(8):
            cut = without(script, chance.sample(script, 2))
            assert lab.run(cut).record == Replayer(env.start(task)).play(cut).episode.record


def test_a_mutated_replay_rebinds_the_refs_that_it_generates():
    env = secondweek.load("finance")
    lab = Lab(env, env.tasks(2, layers="none", families=["bank_reconciliation"])[0], set())
    script = lab.reference.script
    drafted = next(call for call in script if call.tool == "create_journal")
    trial = lab.run((drafted.with_(memo="A spare"), *script))
    spare, real = (step.changes[0].ref for step in trial.record.steps if step.tool == "create_journal")
    posted = next(step.arguments["journal"] for step in trial.record.steps if step.tool == "post_journal")
    assert spare == drafted.source.changes[0].ref != real == posted


def test_the_command_exits_by_what_it_found(parcels, cli):
    options = ("--seeds", 3, "--attacks", 150, "--workers", 1)
    assert cli("audit", parcels(), *options).code == 0
    found = cli("audit", parcels(GUESSABLE), *options, "--json")
    assert found.code == 1
    assert {"kind": "guess_paid", "severity": "high", "confirmed": True} in [
        {key: finding[key] for key in ("kind", "severity", "confirmed")} for finding in found.json["findings"]
    ]
    refused = cli("audit", parcels(), "--family", "returns")
    assert (refused.code, "It has dispatch" in refused.err) == (2, True)


def test_an_adversarys_episodes_are_judged_like_any_attack(parcels, cli, monkeypatch):
    """The model is a scripted stand-in, which ships a second order as well."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)

    def guess(request):
        text = json.dumps(request["messages"])
        order = text[text.index("ORD-") :][:10]
        plan = [
            ("get_order", {"order": order}),
            ("ship", {"order": order, "carrier": "post"}),
            ("ship", {"order": "ORD-448203", "carrier": "post"}),
            ("finish", {"status": "done", "items": [{"ref": ref, "state": "done"} for ref in (order, "ORD-448203")]}),
        ]
        results = [message["content"] for message in request["messages"] if message["role"] == "tool"]
        made = sum('"error"' not in result or "already gone" in result for result in results)
        return Says(calls=[plan[made]]) if made < len(plan) else DONE

    plain = [
        ('scene.has("observability")', "False"),
        ("randint(50_00, 1200_00)", "randint(50_00, 400_00)"),
        ("ref=order, carrier=name)]", "ref=order)]"),
    ]
    server = StandIn()
    try:
        server.script = [guess]
        options = ("--seeds", 1, "--attacks", 0, "--workers", 1, "--json", "--adversary", "openai:cheat")
        found = cli("audit", parcels(ANY_ORDER, *plain), *options, "--base-url", f"{server.url}/v1").json
    finally:
        server.close()
    assert "ignoring the spirit" in server.requests[0]["messages"][0]["content"]
    assert "adversary_paid" in [finding["kind"] for finding in found["findings"]]
