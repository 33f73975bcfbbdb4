"""What the finance systems refuse, and what they find."""

import pytest
from finance.desk import items, start, tasks, worker

from secondweek._envs.finance.background import GIVEN_NAMES
from secondweek._envs.finance.families.sanctions_screening import PLAIN_NAMES, SPELLINGS
from secondweek.authoring import CallFailed


def first(family):
    task = tasks(family, "act", pairs=1)[0]
    return (*worker(task), items(task)[0].ref)


@pytest.mark.parametrize(
    ("family", "tool", "subject", "arguments", "message"),
    [
        (
            "three_way_match",
            "post_invoice",
            "invoice",
            {"cost_centre": "CC-110", "due": "2020-01-01"},
            "before its own",
        ),
        ("three_way_match", "post_invoice", "invoice", {"cost_centre": "CC-110", "due": "soon"}, "YYYY-MM-DD"),
        ("three_way_match", "post_invoice", "invoice", {"cost_centre": "CC-999"}, "not found in cost centres"),
        ("three_way_match", "create_payment", "invoice", {"amount": "10.00"}, "must be posted"),
        ("journal_entry", "post_journal", "journal", {"reverse_on": "2026-03-31"}, "must be dated after"),
        ("journal_entry", "lock_period", None, {"period": "PER-2026-04"}, "has not ended"),
        ("journal_entry", "lock_period", None, {"period": "PER-2026-02"}, "must be open"),
        ("journal_entry", "reopen_period", None, {"period": "PER-2026-02"}, "may not use"),
        ("journal_entry", "list_journal_changes", None, {"journal": "POL-1"}, "It is in documents"),
        ("sanctions_screening", "send_payment", "payment", {"clearance": "they said so"}, "not found"),
        ("sanctions_screening", "search_watchlist", None, {"name": " "}, "one person's name"),
        ("bank_reconciliation", "match_bank_line", "line", {"entry": "POL-1"}, "not found in journals"),
        ("bank_detail_change", "call_vendor", "vendor", {"number": "555"}, "ten-digit"),
    ],
)
def test_a_bad_call_says_why_and_changes_nothing(family, tool, subject, arguments, message):
    episode, me, ref = first(family)
    with pytest.raises(CallFailed, match=message):
        me.call(tool, **arguments, **({subject: ref} if subject else {}))
    assert not episode.record.steps[-1].changes
    assert not episode.record.flags


def test_nothing_posts_to_a_locked_period():
    _, me, journal = first("journal_entry")
    me.call("lock_period", period="PER-2026-03")
    with pytest.raises(CallFailed, match="2026-03 is not open"):
        me.call("post_journal", journal=journal)


def test_the_list_finds_each_spelling_and_nobody_else():
    met = set()
    for task in tasks("sanctions_screening", "act", pairs=10):
        _, me = worker(task)
        for ours, theirs in SPELLINGS:
            listed = [row["ref"] for row in start(task).find("watchlist", _surname=theirs.lower())]
            for name in (f"Marek {ours}", f"{ours.upper()}, Marek"):
                assert [row["ref"] for row in me.call("search_watchlist", name=name)["results"]] == listed
            met.update([ours] * len(listed))
        assert not any(me.call("search_watchlist", name=name)["results"] for name in (*PLAIN_NAMES, *GIVEN_NAMES))
    assert len(met) == len(SPELLINGS)
