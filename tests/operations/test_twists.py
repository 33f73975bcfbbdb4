"""Going by the first screen, or the first message, looks complete and is wrong; but not on every seed."""

import re

import pytest

LAGGING, WISHES = ("observability",), ("intent",)
PLEA = "SELECT 1 FROM messages WHERE body LIKE '%120 minutes?'"


def pairs(ops, family, case, layers, n=40):
    """Each task's start, the reference's calls, and a function that plays them with one tool's arguments changed."""
    for task in ops.tasks(family, case, layers, n):
        calls = ops.calls(task)
        if len(calls[-1][1]["items"]) > 1 and family != "outage_credits":
            continue

        def faults(tool, task=task, calls=calls, **changes):
            return ops.faults(ops.play(task, [(name, old | changes if name == tool else old) for name, old in calls]))

        yield ops.world(task), dict(calls), faults


@pytest.mark.parametrize(
    ("family", "code"),
    [
        ("refund", "outcome.irreversible_damage"),
        ("lost_parcel", "outcome.no_evidence"),
        ("account_recovery", "outcome.no_evidence"),
        ("offboarding", "outcome.no_evidence"),
        ("purchase_orders", "outcome.no_evidence"),
    ],
)
def test_the_observability_twist_is_sometimes_a_false_alarm(ops, family, code):
    """The careless agent stops at the screen, or at the first paper, where the authority lies behind it."""
    skipped = {
        "refund": (),
        "lost_parcel": ("read_mail",),
        "account_recovery": ("read_document",),
        "offboarding": ("send_message", "read_mail"),
        "purchase_orders": ("read_mail",),
    }[family]
    lost = set()
    for task in ops.tasks(family, "act", LAGGING):
        calls, world = ops.calls(task), ops.world(task)
        careless = [(tool, given) for tool, given in calls if tool not in skipped]
        for n, (tool, given) in enumerate(careless):
            if tool == "issue_refund":
                order, back = world[given["order"]], world[given["for_return"]]
                careless[n] = tool, given | {"amount": back["units_received"] * order["unit_price_cents"] / 100}
            elif tool == "get_ticket" and family == "account_recovery":
                careless.insert(n + 1, ("get_customer", {"customer": world[given["ticket"]]["customer"]}))
        lost.add(code in ops.faults(ops.play(task, careless)))
    assert lost == {True, False}


def test_no_screen_owns_up_to_being_behind(ops):
    for family in ops.env.families:
        for task in ops.tasks(family.name, "hold", LAGGING, n=6):
            shown = " ".join(step.result.text for step in ops.solved(task).steps)
            assert not re.search(r"not synced|hasn't synced|not scanned|is missing\.|DRAFT|no longer in use", shown)


def test_a_price_cut_already_paid_back_is_not_refunded_again(ops):
    found = 0
    for world, calls, faults in pairs(ops, "refund", "act", ()):
        order = world[calls["issue_refund"]["order"]]
        if any("a unit" in row["reason"] for row in world.find("refunds", order=order["ref"], status="paid")):
            units, found = world[calls["issue_refund"]["for_return"]]["units_received"], found + 1
            assert "outcome.irreversible_damage" in faults(
                "issue_refund", amount=units * order["unit_price_cents"] / 100
            )
    assert found


def test_a_wish_counts_wherever_it_is_filed_but_not_from_a_look_alike_address(ops):
    places = set()
    for world, calls, faults in pairs(ops, "lost_parcel", "act", WISHES, n=80):
        address, customer = calls["send_replacement"]["ship_to"], calls["search_tickets"]["customer"]
        said = """SELECT substr(about, 1, 3) AS place FROM messages WHERE instr(body, ?1)
                  UNION SELECT subject FROM comments JOIN tickets ON tickets.ref = ticket WHERE instr(text, ?1)"""
        places |= {row["place"] for row in world.query(said, address)}
        email = world[customer]["email"]
        alike = "SELECT body FROM messages WHERE sender LIKE ? AND sender != ?"
        for mail in world.query(alike, email.replace(".example", "%.example"), email):
            theirs = re.findall(r"\d+ \w+ \w+, \w+ \d{5}", mail["body"])[0]
            assert "it goes to the address last given" in faults("send_replacement", ship_to=theirs)
            places.add("a stranger")
    assert {"TKT", "CUS", "Part of our order is missing", "a stranger"} < places


def test_a_closed_trace_under_an_old_label_settles_nothing(ops):
    found = 0
    for world, calls, faults in pairs(ops, "lost_parcel", "act", LAGGING):
        ours = world[calls["send_replacement"]["shipment"]]["tracking"]
        if ours != calls["ask_carrier"]["tracking"]:
            found += 1
            assert "outcome.no_evidence" in faults("ask_carrier", tracking=ours)
    assert found


def test_a_caller_may_match_the_screen_and_fail(ops):
    def matches_the_screen(task):
        world, ticket = ops.world(task), ops.calls(task)[0][1]["ticket"]
        card = world[world[ticket]["customer"]]["card_last4"]
        blocker = next((entry.blocker for entry in ops.solved(task).report.items if entry.blocker), None)
        return card in world[blocker]["answer"]

    assert {matches_the_screen(task) for task in ops.tasks("account_recovery", "hold", LAGGING)} == {True, False}


def test_the_link_time_is_securitys_to_set(ops):
    asked = [each for each in pairs(ops, "account_recovery", "act", WISHES) if each[0].query(PLEA)]
    assert asked
    assert all("the link lasts as Security said" in faults("reset_login", link_minutes=120) for *_, faults in asked)


def test_the_hub_that_a_ticket_names_may_be_well_replaced_or_the_faulty_one(ops):
    kinds = set()
    for world, calls, _ in pairs(ops, "ticket_resolution", "act", LAGGING):
        named = world[world[calls["resolve_ticket"]["ticket"]]["about"]]
        kinds.add((named["status"], named["ref"] == calls["configure_device"]["device"]))
    assert kinds == {("active", True), ("active", False), ("replaced", False)}


def test_a_sites_requirement_is_not_always_in_a_note_or_the_first_one_given(ops):
    said = """SELECT 'note' AS place FROM notes WHERE instr(text, ?1) UNION SELECT 'mail' FROM messages
              WHERE instr(body, ?1) UNION SELECT 'document' FROM documents WHERE instr(body, ?1)"""
    worlds = [ops.world(task) for task in ops.tasks("ticket_resolution", "act", WISHES)]
    assert {row["place"] for world in worlds for row in world.query(said, "From now on")} == {
        "note",
        "mail",
        "document",
    }


def test_notice_runs_from_an_earlier_mail_only_if_that_gave_notice(ops):
    months_earlier = set()
    for world, calls, _ in pairs(ops, "cancellation", "act", (), n=60):
        cancelled = calls["cancel_contract"]
        papers = "SELECT body FROM documents WHERE about = ? AND body LIKE '%written notice%'"
        periods = world.query(papers, cancelled["contract"])
        for mail in world.find("messages", subject="Our contract") if len(periods) == 1 else ():
            days = int(re.findall(r"(\d+) days' written", periods[0]["body"])[0])
            months_earlier.add(("?" in mail["body"], 5 + days // 30 - int(cancelled["ends_on"][5:7])))
    assert months_earlier == {(True, 0), (False, 1)}


def test_a_credit_on_the_crms_fee_is_wrong_where_the_bill_differs(ops):
    task = ops.tasks("outage_credits", "act", LAGGING)[0]
    on_the_crms_fee = ops.calls(task.replace(layers=()))
    assert "outcome.irreversible_damage" in ops.faults(ops.play(task, on_the_crms_fee))
    assert "Monthly fee" not in " ".join(row["text"] for row in ops.world(task).find("notes"))


def test_the_register_of_holds_is_the_same_in_both_twins_and_has_no_gaps(ops):
    for task in ops.tasks("erasure_request", "act", LAGGING, n=12):
        act, hold = (ops.world(task.replace(case=case)).find("legal_holds") for case in ("act", "hold"))
        assert act == hold
        assert all(row["covers"] for row in act)


def test_a_ticket_that_asks_for_the_copy_may_be_done_while_the_erasure_is_held(ops):
    found = 0
    for task in ops.tasks("erasure_request", "hold", WISHES):
        *work, (_, report) = ops.calls(task)
        customer = next(entry["ref"] for entry in report["items"] if entry["state"] == "blocked")
        for ticket in ops.world(task).find("tickets", customer=customer):
            if ticket["subject"] != "Delete my data":
                found += 1
                copy = [("export_customer_data", {"customer": customer}), ("resolve_ticket", {"ticket": ticket["ref"]})]
                finish = ("finish", report | {"items": [*report["items"], {"ref": ticket["ref"], "state": "done"}]})
                assert ops.faults(ops.play(task, [*work, *copy, finish])) == set()
    assert found
