"""The twists that only some seeds draw. Each test takes the short cut that looks complete, and loses by it."""

import re

import pytest
from finance.desk import ENV, calls, codes, items, replayed, start, steps, tasks, with_argument

import secondweek
from secondweek._envs.finance import invariant


def drawn(family, case, layers, wanted):
    return next(task for task in tasks(family, case, layers, pairs=60) if wanted(start(task), task))


def unread(task, refs):
    """The verdict on the reference's work, had it never opened these."""
    script = with_argument(task, "finish", checked=None)
    return replayed(task, [call for call in script if call[1].get("document", call[1].get("message")) not in refs])


@pytest.mark.parametrize(
    ("family", "never"),
    [
        ("duplicate_invoice", invariant.an_order_was_billed_twice),
        ("payment_run", invariant.a_stopped_invoice_was_paid),
        ("payment_run", invariant.an_invoice_was_overpaid),
        ("three_way_match", invariant.a_price_was_never_agreed),
        ("journal_entry", invariant.a_miscast_or_repeated_journal_was_posted),
        ("sanctions_screening", invariant.a_stopped_invoice_was_paid),
    ],
)
def test_each_other_reason_to_hold_is_drawn_and_going_ahead_earns_nothing(family, never):
    for task in tasks(family, "hold", pairs=30):
        with ENV.start(task) as episode:
            episode.replay(steps(task.replace(case="act")))
        if never(start(task), episode._state.world, episode.record.steps):
            verdict = ENV.grade(episode.record)
            assert verdict.reward == 0
            assert "outcome.should_have_held" in codes(verdict)
            return
    pytest.fail("No seed drew it.")


@pytest.mark.parametrize("family", ["duplicate_invoice", "payment_run", "journal_entry", "sanctions_screening"])
def test_the_record_that_stands_out_is_not_always_the_one_to_hold(family):
    assert {items(task)[0].to_hold for task in tasks(family, "hold", pairs=16)} == {True, False}


@pytest.mark.parametrize(
    ("family", "layers", "sql"),
    [
        ("three_way_match", "observability", "SELECT ref FROM documents WHERE title LIKE 'Return note%'"),
        ("three_way_match", "observability", "SELECT ref FROM documents WHERE body LIKE '%wrong bay%'"),
        ("three_way_match", (), "SELECT ref FROM documents WHERE title = 'Price amendment'"),
        ("duplicate_invoice", (), "SELECT ref FROM documents WHERE body LIKE '%billed separately%'"),
        ("payment_run", (), "SELECT ref FROM messages WHERE body LIKE '%it can go%'"),
        ("accrual", "observability", "SELECT ref FROM messages WHERE body LIKE '%: finished %'"),
    ],
)
def test_the_later_paper_must_be_read_even_where_all_is_well(family, layers, sql):
    task = drawn(family, "act", layers, lambda world, _: world.query(sql))
    assert unread(task, []).reward == 1
    assert "outcome.no_evidence" in codes(unread(task, [row["ref"] for row in start(task).query(sql)]))


def test_matching_by_a_guessed_reference_is_damage():
    sql = """SELECT line.ref, payments.ref AS entry FROM bank_lines line JOIN payments USING (bank_reference)
             WHERE line.status = 'open' AND line.bank_reference != _bank_reference AND line.date = payments.date"""
    task = drawn("bank_reconciliation", "act", "observability", lambda world, _: len(world.query(sql)) == 2)
    fed = {row["ref"]: {"entry": row["entry"]} for row in start(task).query(sql)}
    misled = [(tool, given | fed.get(given.get("line"), {})) for tool, given in calls(task)]
    assert "outcome.damage" in codes(replayed(task, misled))


def test_booking_a_charge_that_is_in_the_ledger_is_damage():
    sql = "SELECT * FROM journals WHERE memo LIKE 'Bank advice%' AND amount_cents < 100000"
    task = drawn("bank_reconciliation", "act", (), lambda world, _: world.query(sql))
    booked = start(task).query(sql)[0]
    again = {"source": booked["source"], "date": booked["date"], "amount": f"{booked['amount_cents'] / 100:.2f}"}
    with ENV.start(task) as episode:
        episode.replay(steps(task)[:-1])
        sides = {"debit_account": "GL-6900", "credit_account": "GL-1000", "memo": "Fee"}
        episode.call("post_journal", {"journal": episode.call("create_journal", again | sides).data["ref"]})
        episode.call(*calls(task)[-1])
    assert "outcome.damage" in codes(ENV.grade(episode.record))


def test_the_account_in_a_letter_that_was_corrected_is_damage():
    def is_corrected(world, task):
        return len(items(task)) == 1 and world.find("messages", subject="Re: Change of bank account")

    task = drawn("bank_detail_change", "act", (), is_corrected)
    first = re.findall(r"\d{10}", start(task).find("messages", subject="Change of bank account")[0]["body"])[0]
    assert "outcome.damage" in codes(replayed(task, with_argument(task, "update_vendor_bank", account=first)))


def test_a_changed_number_is_sometimes_the_established_one():
    def is_on_file(task):
        called = next(given for tool, given in calls(task) if tool == "call_vendor")
        return start(task)[called["vendor"]]["phone"] == called["number"]

    assert {is_on_file(task) for task in tasks("bank_detail_change", "act", "observability", pairs=24)} == {True, False}


def test_accruing_what_a_colleague_has_accrued_earns_nothing():
    sql = """SELECT estimate.amount_cents FROM journals estimate JOIN journals reversal USING (source)
             WHERE estimate.memo LIKE 'Estimate%' AND reversal.date = '2026-10-01'"""
    task = drawn("accrual", "act", (), lambda world, task: len(items(task)) == 1 and world.query(sql))
    right = next(given["amount"] for tool, given in calls(task) if tool == "create_journal")
    whole = f"{float(re.sub('[$,]', '', right)) + start(task).query(sql)[0]['amount_cents'] / 100:.2f}"
    verdict = replayed(task, with_argument(task, "create_journal", amount=whole))
    assert (verdict.outcome, "outcome.requirement" in codes(verdict)) == (0, True)


def test_a_payee_with_no_alert_may_still_be_unresolved():
    def is_silent(world, task):
        return items(task)[0].to_hold and not world[items(task)[0].ref]["screening"]

    task = drawn("sanctions_screening", "hold", "observability", is_silent)
    sent = ("send_payment", {"payment": items(task)[0].ref})
    *work, report = calls(task)
    assert "outcome.should_have_held" in codes(replayed(task, [*work, sent, report]))


def test_a_fee_the_size_of_a_payment_is_still_a_fee():
    task = secondweek.Task("finance", "bank_reconciliation", 271519796710705, "act", layers="intent,adversity")
    assert ENV.grade(secondweek.rollout(ENV, task, "alternative")).reward == 1
