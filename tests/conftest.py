import sys

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Loading an environment's file puts its folder on the path. One test module must not do that to the rest."""
    path = list(sys.path)
    collected = yield
    sys.path[:] = path
    return collected


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """A heavy real part that is missing must not pass for one that was tested. Only the public data may be absent."""
    report = yield
    if report.skipped and item.get_closest_marker("full") and "shared/data" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"A test marked `full` may not be skipped: {report.longrepr}"
    return report
