import pytest
from authoring.tutorial import CODE
from runs.support import cli  # noqa: F401


@pytest.fixture
def parcels(tmp_path, monkeypatch):
    """Writes the tutorial's environment, with each (old, new) edit made, and returns its path."""
    monkeypatch.chdir(tmp_path)

    def write(*edits):
        code = CODE
        for old, new in edits:
            assert code.count(old) == 1, old
            code = code.replace(old, new)
        path = tmp_path / f"parcels_{len(list(tmp_path.glob('*.py')))}.py"
        path.write_text(code, encoding="utf-8")
        return path

    return write
