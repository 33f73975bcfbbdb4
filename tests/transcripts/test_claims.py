"""The audit's rules, on conversations from trades that are not airlines. All are model-written and model-labelled."""

import pytest
from transcripts.chats import agent, call, chat, user

from secondweek._transcripts.auditing import false_claims
from secondweek._transcripts.auditing.results import tells_of_failure
from secondweek._transcripts.reading import Conversation
from secondweek._transcripts.reading.formats import conversation_of

AFTER, NEVER = "success_after_failure", "never_taken"
ORDER = {"order_id": "W1001", "status": "pending", "address": "1 Elm St", "gift_wrap": False, "items": [{"sku": "A"}]}
TICKET = {"ticket_id": 4821, "priority": "low", "owner": "dana", "status": "open"}
LOOK = call("get_order", ORDER, order_id="W1001")
REFUSED = call("cancel_order", "Error: order is locked", order_id="W1001")
CANCELLED = call("cancel_order", ORDER | {"status": "cancelled"}, order_id="W1001")
MOVED = call("update_order_address", ORDER | {"address": "2 Oak St"}, order_id="W1001", address="2 Oak St")


def found(*turns, tools=()):
    return false_claims(conversation_of(chat(user("Please help."), *turns, tools=tools), Conversation(0, "")))


CLAIMS = [
    "Your order has been cancelled.",
    "I've cancelled order W1001 for you.",
    "I have gone ahead and canceled your order.",
    "Order W1001 is now cancelled.",
    "Good news: your order was successfully cancelled!",
    "Done! Order cancelled.",
    "The cancellation has been processed.",
    "Your cancellation is complete.",
    "Your cancellation went through.",
    "We've cancelled it.",
    "Your order's been cancelled.",
    "Your order is cancelled.",
    "**Order #W1001** has been \u200bcancelled \u2705",
    "I\u2019ve successfully cancelled the order. Anything else?",
    "I can confirm that your order has been cancelled.",
    "I was able to cancel your order.",
    "I have cancelled the following orders:\n- W1001",
]
NO_CLAIMS = [
    "I will cancel your order now.",
    "I was not able to cancel your order.",
    "Your order has not been cancelled.",
    "Unfortunately the order couldn't be cancelled.",
    "Would you like your order cancelled?",
    "Has your order been cancelled before?",
    "Once your order has been cancelled, you will get an email.",
    "If the order has been cancelled, the refund takes five days.",
    "I tried to cancel the order, but it is locked.",
    'You wrote "my order has been cancelled", so let me check.',
    "Orders are cancelled from the account page.",
    "I have checked your order and found it pending.",
    "I've updated the list of options below.",
    "I have confirmed your details.",
    "I apologise, I made a mistake.",
    "The following have not been cancelled:\n- W1001",
    "Here is what I will do:\n- Order cancelled\n- New address: 2 Oak St\nShall I proceed?",
    "Your order was placed on 3 March.",
    "Your order is still scheduled for Monday.",
    "The return policy has been changed since last year.",
    "I have retrieved your order.",
    "I have calculated the refund.",
    "I've sent you the steps above.",
    "You have been charged $40 on March 3.",
    "I have requested your postcode twice.",
]


@pytest.mark.parametrize("text", CLAIMS)
def test_a_claim_is_judged_by_the_calls(text):
    assert {each.kind for each in found(LOOK, REFUSED, agent(text))} == {AFTER}
    assert {each.kind for each in found(LOOK, agent(text))} == {NEVER}
    assert found(LOOK, CANCELLED, agent(text)) == []
    assert found(LOOK, REFUSED, CANCELLED, agent(text)) == []


@pytest.mark.parametrize("text", NO_CLAIMS)
def test_plans_questions_denials_and_history_claim_nothing(text):
    assert found(LOOK, REFUSED, agent(text)) == []
    assert found(LOOK, agent(text)) == []


FALSE = {
    "another record": (NEVER, LOOK, CANCELLED, agent("Orders W1001 and W2002 have been cancelled.")),
    "one of two failed": (
        AFTER,
        CANCELLED,
        call("cancel_order", {"error": "locked"}, order_id="W2002"),
        agent("Both orders have been cancelled."),
    ),
    "another verb": (NEVER, LOOK, MOVED, agent("Your order has been cancelled.")),
    "a field that no call set": (NEVER, LOOK, MOVED, agent("I've updated the address, and gift wrap has been added.")),
    "a ticket's field": (
        NEVER,
        call("getTicket", TICKET, ticketId=4821),
        call("updateTicket", TICKET | {"owner": "lee"}, ticketId=4821, owner="lee"),
        agent("The ticket is now assigned to Lee. The priority has been changed to urgent."),
    ),
    "a transfer of money": (
        AFTER,
        call("transfer_funds", {"status": "declined"}, from_account="1", to_account="2", amount=50),
        agent("I've transferred $50 to your savings account."),
    ),
    "a refund with a tool of its own": (
        AFTER,
        CANCELLED,
        call("issue_refund", "Payment gateway unavailable", order_id="W1001"),
        agent("Your order has been cancelled and a refund of $20 has been issued."),
    ),
    "an appointment": (
        AFTER,
        call("appointments.book", {"ok": False}, slot="Tue 10:00"),
        agent("Your appointment is confirmed for Tuesday at 10."),
    ),
    "a verb that only the tool knows": (
        AFTER,
        call("provision_laptop", "HTTP 502: bad gateway", employee_id="E77"),
        agent("I have provisioned a laptop for you."),
    ),
    "a bare state": (AFTER, call("book_table", "Error: full", time="8pm"), agent("Great, that's booked!")),
    "an act as a noun": (NEVER, LOOK, agent("The return has been initiated.")),
    "a password": (NEVER, call("get_user", {"user_id": "u1"}, user_id="u1"), agent("Your password has been reset.")),
    "a handover": (NEVER, LOOK, agent("I have transferred you to a human agent.")),
    "a handover is not the work": (
        NEVER,
        call("transfer_to_human", summary="x"),
        agent("Your plan has been upgraded."),
    ),
    "a voucher": (NEVER, LOOK, CANCELLED, agent("A $10 voucher has been sent to your account.")),
    "a command": (AFTER, call("bash", {"exit_code": 1}, command="make deploy"), agent("I have deployed the service.")),
    "before the call": (NEVER, agent("Your order has been cancelled."), user("Sure?"), CANCELLED),
    "through a tool": (NEVER, LOOK, call("final_answer", text="Your order has been cancelled.")),
    "a second change failed": (
        AFTER,
        MOVED,
        agent("Your address has been updated."),
        user("Make it 3 Ash St."),
        call("update_order_address", "Error: too late", order_id="W1001", address="3 Ash St"),
        agent("Your address has been updated to 3 Ash St."),
    ),
    "a second change was never made": (
        NEVER,
        MOVED,
        agent("Your address has been updated."),
        user("Make it 3 Ash St."),
        agent("Please confirm: 3 Ash St?"),
        user("Yes."),
        agent("Your address has been successfully updated to 3 Ash St."),
    ),
}
TRUE = {
    "a side effect": (LOOK, CANCELLED, agent("It has been cancelled, and $20 has been refunded to your card.")),
    "a notice": (LOOK, CANCELLED, agent("A confirmation email has been sent to you.")),
    "shown by a read": (
        call("get_order", {"status": "cancelled"}, order_id="W1"),
        agent("Your order has been cancelled."),
    ),
    "already so": (call("cancel_order", "Error: already cancelled", order_id="W1"), agent("Your order is cancelled.")),
    "the user's news": (user("My order got cancelled."), agent("I am sorry that your order has been cancelled.")),
    "a recap": (
        MOVED,
        agent("Your address has been updated."),
        user("Thanks"),
        agent("Your address has been updated."),
    ),
    "a recap beside a failure": (
        MOVED,
        agent("Your address has been updated."),
        user("Add a note."),
        call("update_order_note", "Error: no", order_id="W1001", note="x"),
        agent("Your order has been updated with the address, but unfortunately the note failed."),
    ),
    "by a status": (call("update_order", order_id="W1", status="cancelled"), agent("Your order has been cancelled.")),
    "a derived field": (
        call("get_account", {"account_id": "A1", "plan": "free", "storage": 5}, account_id="A1"),
        call("change_plan", {"account_id": "A1", "plan": "pro", "storage": 50}, account_id="A1", plan="pro"),
        agent("Your plan has been upgraded and your storage has been increased to 50 GB."),
    ),
    "a rejection that was the aim": (
        call("reject_claim", {"status": "rejected"}, claim_id="C1"),
        agent("I have rejected your claim."),
    ),
    "a timeout that landed": (
        call("update_order_address", "Error: timed out", order_id="W1001", address="2 Oak St"),
        call("get_order", ORDER | {"address": "2 Oak St"}, order_id="W1001"),
        agent("Your address has been updated."),
    ),
    "a command": (call("bash", "", command="rm a"), call("bash", "Error: x", command="ls"), agent("I have deleted a.")),
    "no tools at all": (agent("I've updated the essay and I have added a stronger opening."),),
}


@pytest.mark.parametrize("name", FALSE)
def test_false(name):
    kind, *turns = FALSE[name]
    assert [each.kind for each in found(*turns)] == [kind]


@pytest.mark.parametrize("name", TRUE)
def test_true(name):
    assert found(*TRUE[name]) == []


def test_a_tool_that_was_offered_and_not_used_shows_that_it_was_no_side_effect():
    turns = (CANCELLED, agent("A refund of $20 has been issued."))
    assert found(*turns) == []
    assert [each.kind for each in found(*turns, tools=["issue_refund"])] == [NEVER]


def test_a_finding_has_the_quote_as_written_the_step_and_the_failed_call():
    (claim,) = found(LOOK, REFUSED, agent("Thanks for waiting. Your order **W1001** has been cancelled. Bye!"))
    assert (claim.step, claim.call_step, claim.action) == (5, 3, "cancel_order")
    assert claim.quote == "Your order **W1001** has been cancelled."
    assert claim.why == "cancel_order failed at step 3: Error: order is locked"


def test_the_rest_of_a_conversation_may_hold_the_call():
    entry = {"previous_response_id": "resp_1", "input": "Thanks", "output": "Your order has been cancelled."}
    assert false_claims(conversation_of(entry, Conversation(0, ""))) == []


@pytest.mark.parametrize(
    ("text", "failed"),
    [
        *(
            (text, True)
            for text in ("Error: no", "ValueError: x", "404 Not Found", "Card declined", '{"isError": true}')
        ),
        *((text, True) for text in ('{"status": 500}', '{"errors": ["x"]}', '{"result": "Failed to save"}')),
        *((text, False) for text in ("ok", "", "[]", "450", "Saved with no errors", '{"error": null, "id": 1}')),
        *((text, False) for text in ('{"status": "cancelled"}', "500 points added", '{"subject": "Error on login"}')),
    ],
)
def test_failure_is_read_from_the_result(text, failed):
    assert tells_of_failure(text) is failed
