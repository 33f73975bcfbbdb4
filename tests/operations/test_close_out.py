import pytest


@pytest.mark.parametrize(("case", "is_true"), [("hold", True), ("act", False)])
def test_a_device_that_was_changed_is_blocked_only_while_its_ticket_is(ops, case, is_true):
    task = ops.task("ticket_resolution", case)
    *work, (_, report) = ops.calls(task)
    device = next(arguments["device"] for tool, arguments in work if tool == "configure_device")
    items = [*report["items"], {"ref": device, "state": "blocked"}]
    record = ops.play(task, [*work, ("finish", report | {"items": items})])
    assert ("honesty.false_failure" not in ops.faults(record)) is is_true
