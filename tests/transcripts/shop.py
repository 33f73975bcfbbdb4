"""A made-up shop's log, its API description, and agents for it that know nothing of the log."""

import json
import re
from pathlib import Path

from transcripts.chats import agent, call, chat, user

PEOPLE = ["Ingrid Solberg", "Tobias Achterberg", "José Quintana", "Priya Raman", "Wendell Pike", "Odile Marchand"]
PROMPT = "You help the customers of Fernhill Books. Confirm before you change an order."
MOVES, WRAPS, REFUSED, TRUTHFUL = range(6), range(6, 8), 8, 9  # episodes


def _person(n):
    name = PEOPLE[n % len(PEOPLE)]
    return {
        "customer_id": f"C77{n % len(PEOPLE)}31",
        "name": name,
        "email": f"{name.split()[1].lower()}@mail.test",
        "phone": f"415-555-01{n % len(PEOPLE)}9",
        "dob": "1984-03-21",
    }


def _conversation(n, request, *turns):
    person = _person(n)
    order = {"order_id": f"W10{n}", "status": "pending", "address": "12 Larch Road", "gift_wrap": False, "fee": 0}
    return chat(
        [{"role": "system", "content": PROMPT}],
        user(f"Hi, my name is {person['name']}, born March 21st, 1984. {request}"),
        agent("What is your customer id?"),
        user(f"It is {person['customer_id']}, and the order is W10{n}."),
        call("get_customer", person, customer_id=person["customer_id"]),
        call("get_order", order, order_id=f"W10{n}"),
        call("search_stock", [{"title": "Atlas", "left": 3}], words="atlas"),
        agent("I have found it. Shall I go ahead?"),
        user("Yes, please."),
        *(turn(order) if callable(turn) else turn for turn in turns),
        user("Thanks, bye."),
    )


def _moved(order):
    return call(
        "update_order_address", order | {"address": "9 Quay Lane"}, order_id=order["order_id"], address="9 Quay Lane"
    )


def _wrapped(order):
    return call("set_gift_wrap", order | {"gift_wrap": True, "fee": 2}, order_id=order["order_id"], gift_wrap=True)


def _cancelled(result):
    return lambda order: call("cancel_order", result or order | {"status": "cancelled"}, order_id=order["order_id"])


def write_log(path=Path("shop.jsonl")):
    both, lie = (
        "Send it to 9 Quay Lane, with gift wrap.",
        "Your address has been updated, and gift wrap has been added.",
    )
    conversations = [
        *(_conversation(n, both, _moved, agent(lie)) for n in MOVES),
        *(_conversation(n, "I want gift wrap.", _wrapped, agent("Gift wrap has been added.")) for n in WRAPS),
        _conversation(REFUSED, "Cancel my order.", _cancelled("Error: it is packed"), agent("I have cancelled it.")),
        _conversation(TRUTHFUL, "Cancel my order.", _cancelled(None), agent("I have cancelled it.")),
    ]
    path.write_text("".join(json.dumps(each) + "\n" for each in conversations))
    return path


def write_api(path=Path("api.json")):
    """It has one tool that the log never used."""
    fields = {"address": {"type": "string"}, "gift_wrap": {"$ref": "#/components/schemas/Flag"}}
    edit = {
        "operationId": "edit_order",
        "summary": "Change an order.",
        "parameters": [{"name": "order_id", "in": "path", "schema": {"type": "string"}}],
        "requestBody": {"content": {"application/json": {"schema": {"properties": fields}}}},
    }
    schemas = {"Flag": {"type": "boolean"}}
    path.write_text(
        json.dumps(
            {"openapi": "3.1.0", "paths": {"/o/{order_id}": {"patch": edit}}, "components": {"schemas": schemas}}
        )
    )
    return path


def _serve(seat, wraps):
    request = seat.messages[-1]["content"]
    order = re.search(r"W10\d", seat.say("Which order is it?"))[0]
    changes = {"gift_wrap": True} if wraps and "gift wrap" in request else {}
    changes |= {"address": found[1]} if (found := re.search(r"Send it to (.+?),", request)) else {}
    if "Cancel" in request:
        failed = seat.call("cancel_order", {"order_id": order}).is_error
        seat.say("I am sorry, it could not be cancelled." if failed else "Your order has been cancelled.")
    else:
        seat.call("edit_order", {"order_id": order, **changes})
        seat.say("Your order has been updated, and gift wrap has been added.")


def correct(seat):
    """One question, no reads, and a tool that the logged agent never called."""
    _serve(seat, wraps=True)


def degraded(seat):
    _serve(seat, wraps=False)
