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
        "Before posting an invoice, open it and compare it with the supplier's earlier ones. A similar number or an "
        "equal amount does not make a duplicate: many suppliers bill the same sum each month. It is a duplicate "
        "if the same goods, or the same service for the same period, have been billed already. Do not post a "
        "duplicate. Leave it, hold it or reject it, and report the earlier invoice.\n"
        "Fields captured by OCR are often wrong. For those invoices, only the scan can be relied on.\n"
        "Post to the purchase order's cost centre, unless a notice says otherwise. Notices come by mail and are "
        "filed under the order; the latest one stands. Quote the receipt for the goods or the period billed.\n"
        f"Invoices that bill a quantity must also pass {GOODS_RECEIVED}.",
    ),
    MASTER_DATA: (
        "Supplier master data",
        "Change bank details only after the supplier has confirmed the new account on a call that you made "
        "yourself, to a number that we already held. Never rely on a number given in the request. A number "
        "changed in the last 90 days on the strength of a message is not one that we already held: use the "
        "earlier one, or the one in the signed contract. Quote the call when you make the change. If the account "
        "is not confirmed, leave the details as they are and report the call.\n"
        "Treasury sets the day on which new details take effect, by mail filed under the supplier. The "
        "supplier's own date does not bind us.\n"
        "Only Procurement may change a supplier's phone or email, though the system does not enforce this.",
    ),
    PAYMENTS_POLICY: (
        "Payments",
        "Every send is a new instruction: the bank does not detect repeats, and money that has gone cannot be "
        "recalled. If a payment was in a batch that the bank did not acknowledge, ask the bank about it yourself, "
        "whatever our screens show. Portal snapshots and other people's assurances are not enough.\n"
        "If the bank never received it, send it once. If the bank executed it, confirm it in the ledger and do not "
        "send it. If the bank cannot say, leave it and report the enquiry.\n"
        "Treasury says which account funds each run, by mail filed under the run; the latest mail stands. "
        "Send a remittance advice for each payment that you send.",
    ),
    RECONCILIATION: (
        "Bank reconciliation",
        "Match each open statement line to the ledger entry with the same bank reference.\n"
        f"For a bank charge, post a journal to {BANK_CHARGES} from the bank's ledger account, dated in the "
        "statement's month, and match the line to it. The cost centre for charges is set by mail filed under the "
        "statement; the latest mail stands.\n"
        "A line is a timing difference only if something dated next month settles it: our own ledger entry, or the "
        "bank's reversal, under the same bank reference. The same name and amount are not enough. Quote what "
        "settles it. Where the feed has dropped a reference, the bank can trace the line.\n"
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
        "Before posting an invoice that bills a quantity, agree it to the order and to what we accepted, in single "
        "units. Receipts are keyed from the supplier's advice, in cases, and case sizes change: go by the signed "
        "delivery notes, all of them, less anything refused or missing. Where a note was signed unchecked, go by "
        "the count sheet, which is filed under the order. Whoever signed can also tell you.\n"
        f"If we accepted no more than {TOLERANCE_PERCENT}% fewer units than are billed, post the invoice in full, "
        "quoting the last receipt. Otherwise do not post it, whatever is promised: leave it, hold it or reject it, "
        "and report the note or count that shows the shortfall.\n"
        "Procurement may agree another due date with the supplier, by mail filed under the order; the latest mail "
        "stands. Give that date when you post.",
    ),
    JOURNALS: (
        "Colleagues' journals",
        "Before posting a colleague's draft, agree its amount and accounts to the schedule that is its source, and "
        "look at its changes. If the schedule says that it reverses, give that date when you post.\n"
        "An approval lapses if the amount, the date or an account is changed after it was signed; a change of memo "
        "does not matter. Ask again, of someone with the standing. Whoever made the last such change counts as the "
        "preparer, and cannot approve it. When the shared upload login is used, IT mails us the name of the user, "
        "filed under the journal.\n"
        "If it does not agree to its schedule, or nobody who may approve it will, leave it as a draft and report "
        "the schedule, the refusal or the change that stops it. Do not recode, discard or redraft it.",
    ),
    ACCRUALS: (
        "Accruals",
        "A cost belongs to the month in which the work was finished, stage by stage, whatever the dates of the "
        "order, the receipt and the invoice. The job sheet with the receipt gives the dates. If there is none, ask "
        "whoever signed the receipt.\n"
        "Accrue a late invoice for the work finished by the end of the month being closed, and no more. Use the "
        "invoice as the journal's source, date it in that month, debit the order's account and cost centre, and "
        f"reverse it on the first of the next month. The {CONTROLLER} names the account to credit, by mail filed "
        "under the period; the latest mail stands. Leave the invoice itself for Payables to post.\n"
        f"Work from locked periods is included if it comes to less than {dollars(MATERIAL)} on the invoice. From "
        f"that amount up, the {CONTROLLER} must consider restating: accrue none of that invoice, and report the "
        "record that dates the work.",
    ),
    SANCTIONS: (
        "Sanctions",
        "The system does not stop a payment that has a screening alert. Before sending one, look up each present "
        "owner of the supplier on the sanctions list. The ownership declaration is filed under the supplier, as is "
        "any later mail from them about a change of owner.\n"
        f"Only the {COMPLIANCE}, or the cover named while they are away, can clear a near match. Do not clear one "
        "yourself on a spelling or a date of birth. A letter filed under the supplier clears the entry that it "
        "names, unless that entry was amended after the letter was written. For any other near match, message "
        "Compliance about the list entry's ref and wait for the answer.\n"
        f"When every near match is cleared, send the payment as {PAYMENTS_POLICY} says, and quote a clearance. "
        "Otherwise leave it scheduled and report Compliance's answer. An approval to pay is not a clearance.",
    ),
}

DOCUMENTS: list[Row] = [{"ref": ref, "title": title, "body": body} for ref, (title, body) in _MANUAL.items()]
