import pytest
from runs.support import cli  # noqa: F401
from warehouse.support import KEPT, SAMPLES, make_shop

from secondweek.warehouse import load


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("The public samples are not in ../shared/data/warehouses.")
    return SAMPLES


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "shop.sqlite")


@pytest.fixture(scope="session")
def env():
    return load(KEPT)
