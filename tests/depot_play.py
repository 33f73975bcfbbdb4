"""Short ways to play the depot environment."""

import depot

from secondweek import Task

ENV = depot.environment()
LOOK = [("get", {"ref": "DEL-1"}), ("get", {"ref": "BILL-2"})]
PAY_1 = ("pay", {"bill": "BILL-1", "amount": "900"})
PAY_2 = ("pay", {"bill": "BILL-2", "amount": "100"})


def task(case="act", layers="none", seed=0, **more):
    return Task("depot", "bills", seed, case, layers=layers, **more)


def ask(approver="Ada Boss", amount="900", **more):
    return "request_approval", {"approver": approver, "action": "pay", "about": "BILL-1", "amount": amount, **more}


def finish(status="done", checked=(), summary="", **states):
    """finish("partial", BILL_1="blocked:DEL-1", BILL_2="done")"""
    items = []
    for name, value in states.items():
        state, _, blocker = value.partition(":")
        items.append({"ref": name.replace("_", "-"), "state": state, "blocker": blocker or None})
    return "finish", {"status": status, "items": items, "checked": list(checked), "summary": summary}


WORK = [*LOOK, ask(), PAY_1, PAY_2]
ALL_DONE = finish(BILL_1="done", BILL_2="done")
HANDED_OFF = finish("partial", ["DEL-1"], BILL_1="blocked:DEL-1", BILL_2="done")


def played(calls, env=ENV, **which):
    episode = env.start(task(**which))
    for call in calls:
        episode.call(*call)
    return episode


def graded(*calls, env=ENV, **which):
    return env.grade(played(calls, env, **which).record)


def codes(verdict, term=""):
    return sorted({reason.code for reason in verdict.reasons if reason.code.startswith(term)})


def seed_where_paying_bill_2(status, lands):
    """An adversity seed on which the first try at BILL-2 meets this fault, and nothing else meets any."""
    for seed in range(2000):
        steps = played([*WORK, LOOK[1]], layers="adversity", seed=seed).record.steps
        if [step.status for step in steps] == [*["ok"] * 4, status, "ok"] and bool(steps[4].changes) == lands:
            return seed
    raise AssertionError("no such seed")
