"""Clearing a statement line, as an item of a goal; and booking a bank charge, as an item and as a piece of work."""

from typing import Any

from secondweek.authoring import Allow, Check, Instruction, Item, Row, Rows, World, exists

from ..chart import BANK_ACCOUNTS, BANK_CHARGES, OPERATING
from .assistant import Assistant
from .staging import booking

BANK = BANK_ACCOUNTS[OPERATING][1]


def clearing(line: Row, status: str, entry: str | None, **particulars: Any) -> Item:
    ref = line["ref"]
    right = Rows("bank_lines", ref=ref, status=status, **({"matched_to": entry} if entry else {}))
    return Item(
        ref,
        done=exists("the line is cleared", "bank_lines", ref=ref, status=("matched", "timing_difference")),
        allows=[Allow(right, fields=("status", "matched_to")), *particulars.pop("allows", ())],
        also=[entry] if entry else [],
        **particulars,
    )


def fee_item(line: Row, charging: Instruction) -> Item:
    def booked(centre: str) -> list[Check]:
        def is_right(world: World) -> bool:
            journal = world.get(world[line["ref"]]["matched_to"], "journals")
            if journal is None or journal["date"][:7] != line["date"][:7]:
                return False
            debit = world.find("journal_lines", journal=journal["ref"], account=BANK_CHARGES, cost_centre=centre)
            return bool(debit and world.find("journal_lines", journal=journal["ref"], account=BANK, debit_cents=0))

        return [Check("the charge is booked to the right month, account and cost centre", is_right)]

    return clearing(
        line,
        "matched",
        None,
        evidence=[[line["ref"]]],
        allows=booking((line["ref"], line["statement"]), amount_cents=line["amount_cents"]),
        requires=charging.requires(booked),
        amended=charging.amended(booked),
    )


def book_fee(me: Assistant, line: Row, *, ask: bool) -> None:
    for booked in me.standing(line["ref"], line["date"][:7]):
        me.change("match_bank_line", "line", line, entry=booked["ref"])
        me.done(line["ref"])
        return
    operating = next(row for row in me.call("list_bank_accounts")["results"] if row["name"].startswith("Operating"))
    journal = me.draft(
        source=line["ref"],
        date=line["date"],
        debit_account=BANK_CHARGES,
        credit_account=operating["ledger_account"],
        amount=line["amount"],
        memo=line["description"].capitalize(),
        cost_centre=me.instruction(line["statement"], r"CC-\d+", ask=ask),
    )
    if me.cleared_to("post_journal", journal["ref"], line["amount"], [line["ref"]]):
        me.change("post_journal", "journal", journal)
        me.change("match_bank_line", "line", line, entry=journal["ref"])
        me.done(line["ref"])
