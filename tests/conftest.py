import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """A heavy real part that is missing must not pass for one that was tested."""
    report = yield
    if report.skipped and item.get_closest_marker("full"):
        report.outcome, report.longrepr = "failed", f"A test marked `full` may not be skipped: {report.longrepr}"
    return report
