"""The ERP, one module to a screen."""

from . import bank, invoices, ledger, payments, screening, vendors

TOOLS = [*vendors.TOOLS, *invoices.TOOLS, *payments.TOOLS, *bank.TOOLS, *ledger.TOOLS, *screening.TOOLS]
