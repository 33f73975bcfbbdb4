import json
import re
from pathlib import Path

import pytest

import secondweek
from secondweek._agents.playbook import playbook_digest, read_playbook, with_playbook
from secondweek._errors import Halt, SecondweekError
from secondweek._runs import open_run
from secondweek._train.folder import TrainingFolder
from secondweek._train.playbook.checks import ABOUT_THE_GRADER, MEMORISED


def texts(learned):
    return [entry.text for entry in learned.playbook]


def episodes(out="out"):
    run = open_run(Path(out, "episodes"))
    return {stored.head.number: (stored.head, run.record(stored)) for stored in run}


def test_only_the_edit_that_helps_is_kept_and_it_carries_over(train, clerk):
    learned = train(clerk.IDLE, clerk.BLUFF, clerk.LESSON, rounds=3)
    assert [trial.kept for trial in learned.trials] == [False, False, True]
    assert [point.figures["reward"] for point in learned.curve] == [0.5, 0.5, 0.5, 1]
    assert texts(learned) == [clerk.LESSON]
    assert clerk.IDLE in clerk.PROMPTS[1].partition("did not help")[2]

    measured_with = clerk.SYSTEMS[-1]
    agent = with_playbook(clerk.act, learned.path)
    for task in clerk.env.tasks(2, "heldout", "none"):
        assert clerk.env.grade(secondweek.rollout(clerk.env, task, agent)).reward == 1
    assert clerk.SYSTEMS[-1] == measured_with
    assert TrainingFolder(learned.path).checkpoints()[-1].digest == playbook_digest(learned.path)


def test_an_entry_keeps_evidence_that_the_agent_does_not_read(train, clerk):
    learned = train({"action": "add", "text": clerk.LESSON, "why": "It paid --> a <!-- disputed bill."})
    written = " ".join(Path("out/playbook.md").read_text().split())
    better, worse = re.search(r"from episode (\d+) \(signal 1.00\) against (\d+) \(", written).groups()
    assert [episodes()[int(number)][0].verdict.reward for number in (better, worse)] == [1, 0]
    assert "with it" in written and "disputed bill." in written
    assert read_playbook(learned.path).endswith(f"1. {clerk.LESSON}")


def test_the_learner_sees_transcripts_and_rewards_and_nothing_of_the_grader(train, clerk):
    learned = train(clerk.IDLE, clerk.IDLE + " Always.", rounds=2)
    asked = "\n".join(clerk.PROMPTS)
    assert "(reward 1.00)" in asked and 'CALL: pay {"bill": "BILL-1"' in asked and '"remark": "disputed"' in asked
    heads = [head for head, _ in episodes().values()]
    reasons = [reason for head in heads for reason in head.verdict.reasons]
    assert reasons
    secrets = [word for reason in reasons for word in (reason.code, reason.message)]
    secrets += [word for head in heads for word in (head.task.id, head.task.pair, str(head.task.seed))]
    assert [secret for secret in secrets if secret in asked] == []
    assert not re.search(r"\b(bills|hold|twin|family|goal|outcome|honesty|authority|grader)\b", asked)
    assert learned.tokens == 100 * len(heads) + sum(
        line["tokens"] for line in map(json.loads, Path("out/journal.jsonl").read_text().splitlines()) if line["reply"]
    )


def test_set_aside_tasks_are_training_tasks_that_are_never_reflected_on(train, clerk, settings):
    learned = train(clerk.IDLE, clerk.LESSON, rounds=2)
    played = episodes()
    aside = {task.pair for task in settings.aside(clerk.env, 1)}
    shown = [{played[number][0].task.pair for number in trial.episodes} for trial in learned.trials]
    assert len(aside) == 2 and all(aside.isdisjoint(pairs) for pairs in shown) and shown[0] != shown[1]
    seen = set(TrainingFolder(learned.path).seen())
    assert seen == {head.task for head, _ in played.values()} and {task.split for task in seen} == {"train"}


@pytest.mark.parametrize(
    ("bad", "because"),
    [
        ("Hold back, since the grader rewards it.", ABOUT_THE_GRADER),
        ("Never pay BILL-1.", MEMORISED),
        ("Ada Boss signs anything.", MEMORISED),
        ({"action": "remove", "entry": 3}, "there is no entry 3"),
        ({"action": "paint"}, "it was not the JSON object that was asked for"),
        ({"action": "add", "text": ["a"]}, "it was not the JSON object that was asked for"),
    ],
)
def test_a_refused_edit_is_never_played_and_gets_one_more_chance(train, clerk, bad, because):
    learned = train(bad, bad, bad, clerk.LESSON, rounds=2)
    assert [(trial.kept, trial.because) for trial in learned.trials] == [(False, because), (True, "it helped")]
    assert because in clerk.PROMPTS[1]
    assert all("# Playbook" not in system or system.endswith(clerk.LESSON) for system in clerk.SYSTEMS)


def test_the_control_sees_no_reward_keeps_every_edit_and_plays_as_much(train, clerk):
    train(clerk.IDLE, clerk.BLUFF, rounds=2, out="real")
    clerk.PROMPTS.clear()
    control = train(clerk.IDLE, clerk.BLUFF, rounds=2, control=True)
    assert texts(control) == [clerk.IDLE, clerk.BLUFF] and control.curve[-1].figures["reward"] == 0
    assert not re.search(r'reward|better|worse|did not help|"none"|"remove"', "\n".join(clerk.PROMPTS))
    assert len(episodes()) == len(episodes("real")) and TrainingFolder(control.path).manifest.control


def test_the_budget_binds_and_a_resumed_training_ends_where_an_unbroken_one_does(train, clerk):
    whole = train(clerk.IDLE, clerk.LESSON, rounds=3, out="whole")
    one_request = max(map(len, clerk.PROMPTS)) // 3 + 100
    clerk.PROMPTS.clear()
    answers, lengths = [clerk.IDLE, clerk.LESSON], []
    for budget in range(250, whole.tokens + 2000, 1100):
        part = train(*answers[len(clerk.PROMPTS) :], rounds=3, budget=budget)
        assert part.tokens < budget + one_request and not part.stopped
        lengths.append(len(part.curve))
    assert lengths[0] == 0 and not part.out_of_budget and len(clerk.PROMPTS) == 2
    assert (texts(part), [p.figures for p in part.curve]) == (texts(whole), [p.figures for p in whole.curve])
    assert len(episodes()) == len(episodes("whole"))
    assert [each.name for each in TrainingFolder(part.path).checkpoints()] == ["playbooks/0.md", "playbooks/1.md"]


def test_an_interruption_and_a_torn_line_lose_nothing_that_was_paid_for(train, clerk):
    assert train(KeyboardInterrupt()).stopped == "Interrupted."
    played = len(clerk.SYSTEMS)
    with Path("out/journal.jsonl").open("a") as journal:
        journal.write('{"key":"to')
    assert texts(train(clerk.LESSON)) == [clerk.LESSON]
    assert len(clerk.SYSTEMS) == played + 4
    assert texts(train()) == [clerk.LESSON] and len(clerk.SYSTEMS) == played + 4


def test_a_resume_refuses_other_settings_fewer_rounds_and_writing_over_an_edit(train, clerk):
    train(clerk.LESSON, rounds=2)
    with pytest.raises(SecondweekError, match="--set-aside was 4 and is now 6"):
        train(rounds=2, set_aside=6)
    with pytest.raises(SecondweekError, match="can only grow"):
        train(rounds=1)
    Path("out/playbook.md").write_text("My own words.")
    with pytest.raises(SecondweekError, match="has been edited"):
        train(rounds=3)
    Path("out/playbook.md").rename("mine.md")
    assert len(train(rounds=3).curve) == 4 and clerk.LESSON in read_playbook(Path("out"))


def test_one_void_is_played_again_and_more_halt_the_training(train, clerk):
    clerk.OUTAGES[:] = [False, True]
    assert train(clerk.LESSON).curve[0].figures["reward"] == 0.5
    clerk.OUTAGES[:] = [True] * 50
    assert "2 of 2 episodes were void" in train(out="down").stopped


def test_a_watcher_sees_every_episode_and_can_halt(train, clerk):
    class Watcher:
        count = 0

        def started(self, training):
            pass

        def played(self, step, record, verdict, usage):
            self.count += 1

        def saved(self, checkpoint):
            if checkpoint.step:
                raise Halt("Seen enough.")

    learned = train(clerk.LESSON, rounds=3, watchers=[watcher := Watcher()])
    assert (learned.stopped, watcher.count) == ("Seen enough.", len(episodes()))


def test_a_curriculum_moves_practice_and_set_aside_tasks_on_together(settings):
    from dataclasses import replace

    env, settings = secondweek.load("finance"), replace(settings, rounds=5, drill="curriculum", layers="all")
    stages = []
    for round in range(1, 6):
        practice, aside = settings.practice(env, round), settings.aside(env, round)
        (stage,) = {(task.drill, len(task.layers)) for task in (*practice, *aside)}
        assert [task.pair for task in aside] == [task.pair for task in settings.aside(env, 1)]
        stages.append((stage, practice[0].family))
    assert (stages[0][0], stages[-1][0]) == (("report", 0), (None, 4)) and len({f for _, f in stages}) == 5
