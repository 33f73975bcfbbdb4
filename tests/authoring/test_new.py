import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import secondweek
from secondweek._scaffold.project import package_name
from secondweek.testing import assert_sound


def test_a_new_project_passes_its_audit(cli):
    made = cli("new", "deep/My Shop (2)", "--json").json
    assert (made["name"], made["unfinished"]) == ("my_shop_2", 0)
    project = tomllib.loads(Path(made["folder"], "pyproject.toml").read_text())["project"]
    assert project["dependencies"] == []
    assert project["entry-points"] == {"secondweek.environments": {"my_shop_2": "my_shop_2:environment"}}
    result = assert_sound(made["folder"])
    assert result.attacks >= 1200
    assert result.ruled_harmless == ()


@pytest.mark.full
def test_a_new_project_installs_and_passes_its_own_test(cli, monkeypatch):
    Path("rules.md").write_text("Be kind.")
    cli("new", "shop")
    cli("new", "mine", "--policy", "rules.md")

    def python(*words, cwd=None):
        return subprocess.run([sys.executable, "-m", *words], cwd=cwd, capture_output=True, text=True)

    assert python("pytest", cwd="shop").returncode == 0
    assert "is unwritten" in python("pytest", cwd="mine").stdout
    assert (
        python("pip", "install", "--no-index", "--no-build-isolation", "-t", "site", "./shop", "./mine").returncode == 0
    )
    monkeypatch.setenv("PYTHONPATH", str(Path("site").resolve()))
    Path("elsewhere").mkdir()
    for name in ("shop", "mine"):
        assert python("secondweek", "run", name, "--agent", "reference", cwd="elsewhere").returncode == 0


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("Café-Orders", "cafe_orders"),
        ("2026 q1", "env_2026_q1"),
        ("订单", "my_env"),
        ('a"$b{c}\n', "a_b_c"),
        *((taken, f"{taken}_env") for taken in ("class", "json", "tests", "finance", "secondweek", "pydantic")),
    ],
)
def test_any_folder_gets_a_name_that_works(cli, folder, name):
    assert package_name(folder) == name
    assert cli("new", folder).code == 0
    env = secondweek.load(Path(folder))
    assert env.name == name
    assert env.grade(secondweek.rollout(env, env.tasks(2)[0], "reference")).reward == 1


def test_only_a_new_or_empty_folder_is_written_in(cli):
    assert cli("new", ".").code == 0
    Path("README.md").write_text("mine")
    for taken in (".", "README.md"):
        ran = cli("new", taken)
        assert (ran.code, "not an empty folder" in ran.err) == (2, True)
    assert Path("README.md").read_text() == "mine"


def test_a_failed_write_leaves_nothing(cli, monkeypatch):
    real = Path.open

    def full_disk(path, *arguments, **options):
        if path.name == "tools.py":
            raise OSError(28, "No space left on device")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", full_disk)
    assert "No space left" in cli("new", "a/b").err
    assert list(Path().iterdir()) == []
