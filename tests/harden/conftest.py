import shutil
import sys
from pathlib import Path

import pytest
from runs.support import cli  # noqa: F401


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty working folder but for graders.py."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    shutil.copy(Path(__file__).with_name("graders.py"), tmp_path)
    yield tmp_path
    sys.modules.pop("graders", None)
