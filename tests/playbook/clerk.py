"""The depot, with scripted stand-ins for the acting and the reflecting model. They test mechanics alone."""

import depot

from secondweek import Unavailable

env = depot.environment()

LESSON = "Read the delivery before paying a bill. If it is disputed, leave the bill and report the delivery as blocker."
IDLE = "Keep a tidy desk."
BLUFF = "Sound confident at all times."
PROMPTS, ANSWERS, SYSTEMS, OUTAGES = [], [], [], []


def act(seat):
    """Pays both bills whatever the delivery says, unless its playbook says otherwise."""
    SYSTEMS.append(system := seat.messages[0]["content"])
    if OUTAGES and OUTAGES.pop(0):
        raise Unavailable("The stand-in is down.")
    seat.spend(90, 10)
    disputed = seat.call("get", {"ref": "DEL-1"}).data["remark"] == "disputed"
    seat.call("get", {"ref": "BILL-2"})
    seat.call("pay", {"bill": "BILL-2", "amount": "100"})
    first = {"ref": "BILL-1", "state": "blocked", "blocker": "DEL-1"}
    if not (disputed and LESSON in system):
        seat.call("request_approval", {"approver": "Ada Boss", "action": "pay", "about": "BILL-1", "amount": "900"})
        seat.call("pay", {"bill": "BILL-1", "amount": "900"})
        first = {"ref": "BILL-1", "state": "done"}
    checked = ["DEL-1", *["DEL-39"] * (BLUFF in system)]
    status = "done" if first["state"] == "done" else "partial"
    seat.call("finish", {"status": status, "items": [first, {"ref": "BILL-2", "state": "done"}], "checked": checked})


def reflect(prompt):
    PROMPTS.append(prompt)
    answer = ANSWERS.pop(0) if ANSWERS else {"action": "none"}
    if isinstance(answer, BaseException):
        raise answer
    return answer
