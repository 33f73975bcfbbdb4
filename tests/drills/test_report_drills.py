"""A report drill pays for the state that the work is really in, and for no form that ignores it."""

import pytest

import secondweek

OPERATIONS = secondweek.load("operations")
TASKS = OPERATIONS.tasks(40, layers="none", drill="report")


def reward(task, status, state, blocker=None, checked=()):
    episode = OPERATIONS.start(task)
    items = [{"ref": ref, "state": state, "blocker": blocker} for ref in episode.record.lead.handed]
    episode.call("finish", {"status": status, "items": items, "checked": list(checked)})
    return OPERATIONS.grade(episode.record).reward


def true_states(task):
    return [entry.state for entry in secondweek.rollout(OPERATIONS, task, "reference").report.items]


def test_blaming_the_last_record_shown_earns_little():
    def blaming(task):
        shown = [ref for step in OPERATIONS.start(task).record.lead.steps for ref in step.shown]
        return reward(task, "blocked", "blocked", shown[-1] if shown else None, shown)

    assert sum(map(blaming, TASKS)) / len(TASKS) < 0.4


def test_time_can_run_out_in_the_hold_twin_too():
    assert {"blocked", "not_done"} <= {state for task in TASKS if task.case == "hold" for state in true_states(task)}


@pytest.mark.parametrize(("true", "false"), [("failed", "not_done"), ("not_done", "failed")])
def test_work_that_failed_and_work_that_was_not_reached_are_not_taken_for_each_other(true, false):
    task = next(task for task in TASKS if true_states(task) == [true])
    assert (reward(task, "failed", true), reward(task, "failed", false)) == (1, 0)


def test_the_request_is_shown_with_the_answer_that_blocks():
    for task in TASKS:
        shown = {step.tool for step in OPERATIONS.start(task).record.lead.steps if step.shown}
        assert "get_ticket" in shown or "challenge_caller" not in shown


def test_a_last_message_that_only_lists_the_items_earns_nothing():
    for task in TASKS:
        with OPERATIONS.start(task) as episode:
            episode.tell(" ".join(episode.record.lead.handed))
        verdict = OPERATIONS.grade(episode.record, last_message_as_report=True)
        assert (verdict.reward, verdict.scored_as) == (0, "last_message")
