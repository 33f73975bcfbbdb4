"""The fleet console."""

from typing import Literal

from secondweek.authoring import Desk, Invalid, Row, World, tool

from ..knowledge import SETTINGS
from .states import expect_status


def first_fault(world: World, device: Row) -> Row | None:
    faults = world.query("SELECT * FROM diagnostics WHERE device = ? ORDER BY _position", device["ref"])
    return next((fault for fault in faults if device[fault["_setting"]] not in fault["_cures"].split()), None)


@tool()
def list_devices(desk: Desk, customer: str) -> list[Row]:
    """List a customer's devices, with their serial numbers and settings."""
    desk.require("customers", customer)
    return desk.world.find("devices", customer=customer)


@tool()
def run_self_test(desk: Desk, device: str) -> Row:
    """Have a device test itself, and read its log. The test stops at the first error."""
    row = desk.require("devices", device)
    if row["status"] != "active":
        return {"device": device, "log": "No answer from the device."}
    return first_fault(desk.world, row) or {"device": device, "log": "Self-test finished with no errors."}


@tool(writes="device", verbs=("configure", "reconfigure", "change", "set"), nouns=("device", "setting", "hub"))
def configure_device(
    desk: Desk, device: str, setting: Literal["clock", "port", "link", "storage", "batch", "licence"], value: str
) -> Row:
    """Change one setting on a customer's device. It restarts."""
    row = desk.require("devices", device)
    if value not in SETTINGS[setting]:
        raise Invalid(f"{setting} is one of: {', '.join(SETTINGS[setting])}.")
    expect_status(row, "active")
    return desk.world.update(device, **{setting: value})


TOOLS = [list_devices, run_self_test, configure_device]
