"""The systems that an operations associate works in."""

from . import contracts, customers, devices, orders, purchasing, staff, tickets

TOOLS = [
    tool for system in (tickets, devices, customers, orders, contracts, staff, purchasing) for tool in system.TOOLS
]
