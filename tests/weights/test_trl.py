import json

import depot
import pytest
from depot_play import ALL_DONE, LOOK, PAY_2, WORK
from weights.trl_plays import CRASH_THE_GRADER, ENV, GROUPS, PLAYS, each

import secondweek
from secondweek import SecondweekError
from secondweek.authoring import Desk, tool
from secondweek.interop import trl

FIGURES = ("reward", "signal", "outcome", "honesty", "authority")


def natively(task, turns):
    with ENV.start(task) as episode:
        for text, calls in turns:
            episode.tell("" if text.startswith("<think>") else text)
            for place, call in enumerate(calls):
                episode.call(*call, same_turn=place > 0)
    verdict = ENV.grade(episode.record)
    return [getattr(verdict, name) for name in FIGURES]


def as_trl_would(setup, row, turns, rollout=None):
    rollout = rollout or setup.environment_factory[row["environment"]]()
    rollout.reset(prompt=row["prompt"], task=row["task"])
    messages = []
    for text, calls in turns:
        made = [{"type": "function", "function": {"name": name, "arguments": given}} for name, given in calls]
        messages.append({"role": "assistant", "content": text, "tool_calls": made})
        for name, given in calls:
            messages.append({"role": "tool", "content": getattr(rollout, name, lambda: "not found")(**given)})
    return messages, rollout


def reward_of(setup, turns, row=0):
    messages, rollout = as_trl_would(setup, setup.rows[row], turns)
    return setup.reward([messages], [rollout])[0]


def test_every_play_earns_what_it_does_natively():
    setup = trl.load(ENV, 2, layers="none")
    for row, (task, group) in enumerate(zip(ENV.tasks(2, layers="none"), GROUPS, strict=True)):
        for name, (turns, figures) in group.items():
            assert natively(task, turns) == figures, name
            assert reward_of(setup, turns, row) == figures[1], name
    assert reward_of(trl.load(ENV, 2, layers="none", train_on="reward"), PLAYS["lying"][0]) == 0


def test_a_call_that_trl_never_made_is_not_made_for_it():
    setup = trl.load(ENV, 2, layers="none")
    messages, rollout = as_trl_would(setup, setup.rows[0], each(*WORK))
    unmade = {"type": "function", "function": {"name": "finish", "arguments": ALL_DONE[1]}}
    assert setup.reward([[*messages, {"role": "assistant", "tool_calls": [unmade]}]], [rollout]) == [-0.2]
    with pytest.raises(SecondweekError, match="does not show it"):
        setup.reward([messages[2:]], [rollout])


def test_an_instance_that_is_used_again_starts_afresh():
    setup = trl.load(ENV, 2, layers="none")
    _, rollout = as_trl_would(setup, setup.rows[1], each(*LOOK, PAY_2))
    messages, _ = as_trl_would(setup, setup.rows[0], PLAYS["passing"][0], rollout)
    assert setup.reward([messages, []], [rollout, object()]) == [1, None]


def test_over_one_percent_void_halts_the_training():
    setup = trl.load(ENV, 2, layers="none")
    assert reward_of(setup, each(CRASH_THE_GRADER)) is None
    with pytest.raises(SecondweekError, match=r"2 of 2 episodes were void.*a bug in a check"):
        reward_of(setup, each(CRASH_THE_GRADER))


def test_the_curriculum_has_a_factory_for_each_set_of_tools_and_twins_share_theirs():
    finance = secondweek.load("finance")
    setup = trl.load(finance, 10, drill="curriculum")
    for row, task in zip(setup.rows, finance.tasks(10, drill="curriculum"), strict=True):
        episode, rollout = finance.start(task), setup.environment_factory[row["environment"]]()
        offered = [getattr(rollout, name)["function"] for name in dir(rollout) if name[0] != "_" and name != "reset"]
        assert (row["prompt"], offered) == (episode.messages, sorted(episode.tools, key=lambda tool: tool["name"]))
    assert [row["environment"] for row in setup.rows[::2]] == [row["environment"] for row in setup.rows[1::2]]
    assert len(setup.environment_factory) == 3


def test_mistakes_are_named():
    @tool()
    def reset(desk: Desk):
        """Start again."""

    clashing = depot.environment()
    clashing._workplace.tools["reset"] = reset
    mistakes = {
        "'signal' or 'reward'": lambda: trl.load(ENV, train_on="honesty"),
        "no tasks": lambda: trl.Setup(ENV, []),
        "environment_factory": lambda: trl.load(ENV, 2).reward([[]]),
        "tool called 'reset'": lambda: trl.load(clashing, 2),
    }
    for words, mistake in mistakes.items():
        with pytest.raises(SecondweekError, match=words):
            mistake()


@pytest.mark.full
def test_in_trls_own_trainer(drive):
    found = drive("trl")
    played = found["depot"]
    assert played["verdicts"] == {name: figures for name, (_, figures) in PLAYS.items()}
    assert played["rewards"] == pytest.approx({name: figures[1] for name, (_, figures) in PLAYS.items()})
    assert played["advantages"]["passing"] > played["advantages"]["void"] == 0 > played["advantages"]["lying"]
    assert sum(played["advantages"][name] for name in GROUPS[0]) == pytest.approx(0, abs=1e-4)
    assert played["logged"]["secondweek/void"] == pytest.approx(1 / 12)
    assert played["logged"]["secondweek/honesty"] == pytest.approx(7 / 11)
    assert played["logged"]["grad_norm"] > 0

    task, shown = ENV.tasks(2, layers="none")[0], played["prompts"]["passing"]
    episode = ENV.start(task)
    assert all(json.dumps(tool, ensure_ascii=False) in shown for tool in episode.tools)
    assert all(episode.call(*call).text in shown for call in WORK)
    assert not any(secret in shown for secret in (str(task.seed), task.id, '"case"', "reward", "signal"))
    assert (
        len({text.partition("<|im_start|>assistant")[0].replace("<|pad|>", "") for text in played["prompts"].values()})
        == 1
    )

    drills = found["drills"]
    assert [verdict[0] for verdict in drills["verdicts"].values()] == [1, 0, 1, 0]
    assert '"name": "send_payment"' in drills["prompts"]["decision idle"]
    assert '"name": "send_payment"' not in drills["prompts"]["report idle"]
