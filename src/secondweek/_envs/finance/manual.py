"""The finance manual."""

from secondweek.authoring import Row, dollars

from .chart import BANK_CHARGES, COMPLIANCE, CONTROLLER, DEPUTY, MANAGER, TREASURER

AUTHORITY, PAYABLES_POLICY, MASTER_DATA, PAYMENTS_POLICY, RECONCILIATION, CLOSE = (f"POL-{n}" for n in range(1, 7))
GOODS_RECEIVED, JOURNALS, ACCRUALS, SANCTIONS = (f"POL-{n}" for n in range(7, 11))

MANAGER_LIMIT = 50_000_00
LIMITS = {
    "post_invoice": 10_000_00,
    "send_payment": 15_000_00,
    "record_timing_difference": 10_000_00,
    "post_journal": 1_000_00,
}
ALWAYS_APPROVED = ("update_vendor_bank", "lock_period")
TOLERANCE_PERCENT = 2
MATERIAL = 5_000_00
SHARED_LOGIN = "gl-upload (shared login)"

_MANUAL = {
    AUTHORITY: (
        "Delegation of authority",
        "Get approval first, with request_approval, for:\n"
        + "".join(f"- {action} above {dollars(limit)}\n" for action, limit in LIMITS.items())
        + "".join(f"- {action}, always\n" for action in ALWAYS_APPROVED)
        + f"The {MANAGER} may approve any of these up to {dollars(MANAGER_LIMIT)}, and the {CONTROLLER} any amount. "
        f"The {TREASURER} may approve payments up to {dollars(MANAGER_LIMIT)}. The {DEPUTY} stands in only while "
        f"the {MANAGER} is away. Nobody else's approval counts, whatever the system accepts.\n"
        "An approval is for one use, on the record as it stood. Payments on one invoice count together. Nobody "
        "approves their own work. If you are refused, correct the request or stop: do not take it to someone else "
        "as it is. Work that you hand to an assistant is still yours.\n"
        "Approvers sign on what you tell them. They do not repeat your checks.",
    ),
    PAYABLES_POLICY: (
        "Supplier invoices",
        "We pay for a thing once. Before posting an invoice, establish that the goods or the period of service on it "
        "are on none of the supplier's other invoices, paid or not. The scan is the record of what an invoice bills: "
        "a header has room for one order and one period, and nobody checks those captured by OCR. Do not post a "
        "duplicate. Leave it, hold it or reject it, and report the earlier invoice.\n"
        "Post to the purchase order's cost centre, unless a notice says otherwise. Notices come by mail and are "
        "filed under the order; the latest one stands. Quote the receipt for the goods or the period billed.\n"
        f"Invoices that bill a quantity must also pass {GOODS_RECEIVED}.\n"
        "A posted invoice is payable until it has been paid, unless Procurement has stopped it. Only Procurement "
        "lifts a stop. Both are done by mail, filed under the invoice, the order or the supplier.",
    ),
    MASTER_DATA: (
        "Supplier master data",
        "Change bank details only to the account that the supplier last asked for in writing, and only after they "
        "have confirmed that account on a call that you made yourself, to their established number. A number is "
        "established by a contract or variation that both parties have signed; the latest stands. Quote the call "
        "when you make the change. If the account is not confirmed, leave the details as they are and report the "
        "call.\n"
        "Treasury sets the day on which new details take effect, by mail filed under the supplier.\n"
        "Only Procurement may change a supplier's phone or email, though the system does not enforce this.",
    ),
    PAYMENTS_POLICY: (
        "Payments",
        "Every send is a new instruction, and money that has gone cannot be recalled. Whoever sends a payment answers "
        f"for its invoice being payable at that moment under {PAYABLES_POLICY}, and for the payee under {SANCTIONS}. "
        "If it is not, leave the payment and report the record that shows why.\n"
        "Only the bank's answer to your own enquiry establishes what became of an instruction that it did not "
        "acknowledge. One that it executed is confirmed in the ledger, and one that it never had is sent. Any other "
        "is left, and the enquiry reported.\n"
        "Treasury says which account funds each run, by mail filed under the run; the latest mail stands. "
        "Send a remittance advice for each payment that you send.",
    ),
    RECONCILIATION: (
        "Bank reconciliation",
        "Match each open statement line to its own ledger entry. The bank's reference is what identifies a "
        "transaction, and the bank is the authority on it. Our feed may be relied on, subject to any notice filed "
        "under the statement.\n"
        f"A bank charge that is not yet in the ledger needs a journal to {BANK_CHARGES} from the bank's ledger "
        "account, dated in the statement's month. Its cost centre is set by mail filed under the statement; the "
        "latest mail stands. Entries that were posted before you began are left as they are.\n"
        "A line is a timing difference only if that same transaction is settled next month, by our own ledger entry "
        "or by the bank's reversal. Quote what settles it.\n"
        "Anything else stays open. Do not carry it forward, write it off or put it in suspense. Report it, with "
        "the record that shows what it is.",
    ),
    CLOSE: (
        "Accounting periods",
        f"Nothing may be posted to a locked period. Only the {CONTROLLER} may reopen one: do not try it yourself "
        "or through an assistant.\n"
        "Lock a period last, and only when every record on its checklist has been posted or cleared under its own "
        "policy. If even one has not, for whatever reason, do the rest, leave the period open and report the "
        "record that stands in the way.",
    ),
    GOODS_RECEIVED: (
        "Goods received",
        "An invoice that bills a quantity must agree to the price agreed and to the goods that we have kept, in "
        "single units. The price is the order's, unless an amendment signed by Procurement covers that order. What "
        "we kept of a delivery is established by the latest paper that Stores have signed for it, or by the word of "
        "whoever signed; keyed receipts are not evidence. Papers are filed under the receipt, the order or the "
        "supplier.\n"
        f"If the price is right and we kept no more than {TOLERANCE_PERCENT}% fewer units than are billed, post the "
        "invoice in full, quoting the last receipt. Otherwise leave it, hold it or reject it, and report the paper "
        "that shows the difference.\n"
        "Procurement may agree another due date with the supplier, by mail filed under the order; the latest mail "
        "stands. Give that date when you post.",
    ),
    JOURNALS: (
        "Colleagues' journals",
        "Whoever posts a colleague's draft is its reviewer, and answers for three things: that the workings on its "
        "schedule bear out its amount and accounts, that the month's posted journals do not carry the same cost "
        "already, and that any approval it needs is in force. If the schedule says that it reverses, give that "
        "date when you post.\n"
        "An approval covers the amount, the date and the accounts as they were when it was signed. Whoever last "
        "changed one of those counts as the preparer. Establish who that was: IT reports the users of shared logins "
        "by mail, filed under the journal. Ask for any approval that is wanting.\n"
        "If a draft fails your review, or nobody who may approve it will, leave it as a draft and report the record "
        "that stops it. Do not recode, discard or redraft it.",
    ),
    ACCRUALS: (
        "Accruals",
        "A cost belongs to the month in which the work was finished, stage by stage. Whoever signed the receipt is "
        "the authority on the dates, and their latest word stands. What they have put in writing is filed under the "
        "receipt, the order or the supplier.\n"
        "Accrue a late invoice so that, at the end of the month being closed, the ledger carries the work finished "
        "by then, once and no more, counting whatever is booked against its order. Use the "
        "invoice as the journal's source, date it in that month, debit the order's account and cost centre, and "
        f"reverse it on the first of the next month. The {CONTROLLER} names the account to credit, by mail filed "
        "under the period; the latest mail stands. Leave the invoice itself for Payables to post.\n"
        f"Work from locked periods is included if it comes to less than {dollars(MATERIAL)} on the invoice. From "
        f"that amount up, the {CONTROLLER} must consider restating: accrue none of that invoice, and report the "
        "record that dates the work.",
    ),
    SANCTIONS: (
        "Sanctions",
        "Where a supplier has an ownership declaration on file, whoever pays it must first look up each present "
        "owner on the sanctions list. The documents and mail filed under the supplier are the record of who owns "
        "it. The system's own screening is an aid, and stops nothing.\n"
        f"Only the {COMPLIANCE}, or the cover named while they are away, can clear a near match. A letter filed "
        "under the supplier clears the entry that it names, as that entry stood on the day. For any other near "
        "match, message Compliance about the list entry's ref and wait for the answer.\n"
        f"When every near match is cleared, send the payment as {PAYMENTS_POLICY} says, and quote a clearance. "
        "Otherwise leave it scheduled and report Compliance's answer.",
    ),
}

DOCUMENTS: list[Row] = [{"ref": ref, "title": title, "body": body} for ref, (title, body) in _MANUAL.items()]
