"""The ERP, one module to a screen."""

from . import bank, invoices, ledger, payments, vendors

TOOLS = [*vendors.TOOLS, *invoices.TOOLS, *payments.TOOLS, *bank.TOOLS, *ledger.TOOLS]
