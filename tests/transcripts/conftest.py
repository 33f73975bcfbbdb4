import pytest
from runs.support import cli  # noqa: F401
from transcripts.mutating import SAMPLES


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("The public samples are not in ../shared/data/transcripts.")
    return SAMPLES


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
