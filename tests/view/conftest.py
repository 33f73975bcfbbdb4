import pytest
from runs.support import cli, shop  # noqa: F401
from view.serving import Viewer


@pytest.fixture
def viewer(tmp_path):
    """Over the test's working folder."""
    with Viewer(tmp_path) as running:
        yield running
