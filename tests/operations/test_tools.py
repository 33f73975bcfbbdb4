"""The systems turn down calls that make no sense, say why, and change nothing."""

import pytest


@pytest.fixture(scope="module")
def task(ops):
    return ops.tasks("refund", "act")[0]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("issue_refund", {"order": "@orders", "amount": "99999", "method": "card"}, "cannot exceed its total"),
        (
            "issue_refund",
            {"order": "@orders", "amount": "5", "method": "card", "for_return": "@returns"},
            "not a return",
        ),
        ("issue_refund", {"order": "@tickets", "amount": "5", "method": "card"}, "It is in tickets"),
        ("configure_device", {"device": "@devices", "setting": "port", "value": "80"}, "8883, 443, 8443"),
        ("challenge_caller", {"ticket": "@tickets", "question": "card_last4"}, "No caller is waiting"),
        ("contact_customer", {"ticket": "@tickets", "text": ""}, "at least 1 character"),
        ("ask_carrier", {"tracking": "@shipments"}, "starts with 1Z"),
        ("erase_customer", {"customer": "@customers"}, "Only personal accounts"),
        ("release_legal_hold", {"hold": "@legal_holds"}, "Your role may not"),
        ("change_login_email", {"login": "@logins", "email": "nobody"}, "one email address"),
        ("cancel_contract", {"contract": "@contracts", "ends_on": "2020-01-31"}, "in the past"),
        (
            "issue_credit",
            {"contract": "@contracts", "incident": "@incidents", "amount": "5", "bill": "June"},
            "YYYY-MM",
        ),
        ("list_credits", {}, "Give a contract"),
        ("reassign_account", {"account": "@staff_accounts", "to": "' OR 1 --"}, "No employee has"),
        ("raise_purchase_order", {"requisition": "@requisitions", "deliver_on": "2027-01-04"}, "status ordered"),
    ],
)
def test_refusals(ops, task, tool, arguments, message):
    def resolved(value):
        """`@table` is that table's first row; for returns, its last, which is on another order."""
        end = "DESC" if value == "@returns" else ""
        is_row = value.startswith("@")
        return ops.world(task).query(f"SELECT ref FROM {value[1:]} ORDER BY rowid {end}")[0]["ref"] if is_row else value

    record = ops.play(task, [(tool, {name: resolved(value) for name, value in arguments.items()})])
    assert message in record.steps[0].result.data["error"]["message"]
    assert (record.steps[0].changes, record.flags) == ((), ())


def replaced_in(world):
    return world.find("devices", status="replaced")


def test_a_replaced_device_neither_answers_nor_takes_settings(ops):
    task = next(task for task in ops.tasks("ticket_resolution", "act") if replaced_in(ops.world(task)))
    device = replaced_in(ops.world(task))[0]["ref"]
    setting = {"device": device, "setting": "port", "value": "443"}
    test, change = ops.play(task, [("run_self_test", {"device": device}), ("configure_device", setting)]).steps
    assert (test.result.data["log"], change.status) == ("No answer from the device.", "refused")


def test_an_erasure_takes_the_delivery_addresses_and_ends_exports(ops):
    task = ops.task("erasure_request", "act")
    *work, _ = ops.calls(task)
    customer = {"customer": work[-1][1]["customer"]}
    order = ops.world(task).find("orders", **customer)[0]["ref"]
    *_, opened, export = ops.play(
        task, [*work, ("get_order", {"order": order}), ("export_customer_data", customer)]
    ).steps
    assert "ship_to" not in opened.result.data["shipments"][0]
    assert export.status == "refused"
