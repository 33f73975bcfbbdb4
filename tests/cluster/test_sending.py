"""What is sent to a cluster, and what is refused before one is reached. Nothing here imports Ray."""

import socket
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from secondweek import SecondweekError
from secondweek._cluster import bundle as bundling
from secondweek._cluster.cluster import bundle_for


@pytest.fixture(autouse=True)
def without_ray(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)


def make(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("x")


def sent(bundle):
    return {file.relative_to(Path.cwd()).as_posix() for file in bundle.own.values()}


def test_the_working_folder_goes_less_secrets_environments_runs_and_what_is_listed():
    make("envs/a.py", "data/rows.csv", "data/big/1.bin", "model.pt", ".env", "deploy.pem", ".git/config")
    make("venv/pyvenv.cfg", "venv/lib/a.py", "runs/1/episodes.jsonl", "runs/1/run.json")
    Path(".secondweekignore").write_bytes("\ufeff# large\r\n*.pt\r\n\r\n.\\data\\big\\\r\n".encode())
    Path("envs/loop").symlink_to(Path.cwd())
    Path("envs/nowhere").symlink_to("gone")
    assert sent(bundle_for([str(Path("envs/a.py").absolute())])) == {"shop.py", "envs/a.py", "data/rows.csv"}


def test_of_a_home_folder_only_the_modules_go(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    make("helper.py", "taxes.pdf", "photos/1.jpg")
    assert sent(bundle_for([str(Path("shop.py").absolute())])) == {"shop.py", "helper.py"}


def test_a_shipped_environment_sends_no_file_of_the_users():
    assert sent(bundle_for(["finance"])) == set()


def test_a_package_goes_with_its_project(monkeypatch):
    make("p/pyproject.toml", "p/src/ours/__init__.py", "p/data.csv", "elsewhere/notes.txt")
    package = Path("p/src/ours").absolute()
    monkeypatch.chdir("elsewhere")
    names = {file.name for file in bundle_for([f"{package}:environment"]).own.values()}
    assert names == {"pyproject.toml", "__init__.py", "data.csv"}


def test_an_installed_environment_goes_with_its_entry_point():
    make("site/ours/__init__.py", "site/ours/rows.csv")
    Path("site/ours-1.dist-info").mkdir()
    Path("site/ours-1.dist-info/METADATA").write_text("Name: ours\nVersion: 1\n")
    Path("site/ours-1.dist-info/entry_points.txt").write_text("[secondweek.environments]\nmine = ours:environment\n")
    sys.path.append(str(Path("site").absolute()))
    bundle_for(["mine"]).write(Path("b.zip"))
    with zipfile.ZipFile("b.zip") as archive:
        assert {"ours/rows.csv", "secondweek/__init__.py"} <= set(archive.namelist())
        (points,) = (name for name in archive.namelist() if name.endswith("info/entry_points.txt"))
        assert b"mine = ours:environment" in archive.read(points)


def test_too_much_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(bundling, "MOST_BYTES", 50_000)
    Path("weights.bin").write_bytes(bytes(60_000))
    with pytest.raises(SecondweekError, match=r"weights\.bin.*\.secondweekignore"):
        bundle_for([str(Path("shop.py").absolute())])


@pytest.mark.parametrize("address", ["", "local", "head", "head:port", "http://127.0.0.1:8265", "me:pw@127.0.0.1:1"])
def test_what_is_no_clusters_address_is_refused_before_a_folder_is_made(cli, address):
    ran = cli("run", "shop.py", "--agent", "reference", "--out", "r", "--ray", address)
    assert ran.code == 2 and "HOST:PORT" in ran.err and "pw" not in ran.err and not Path("r").exists()


def test_an_address_where_nothing_listens_is_refused(cli):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        for command in (("run", "shop.py", "--agent", "reference"), ("audit", "shop.py")):
            ran = cli(*command, "--ray", address)
            assert ran.code == 2 and f"No Ray cluster answers at {address}" in ran.err


def test_a_port_that_is_not_rays_is_refused(cli):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as dashboard:
        threading.Thread(target=dashboard.handle_request, daemon=True).start()
        ran = cli("run", "shop.py", "--agent", "reference", "--ray", f"127.0.0.1:{dashboard.server_port}")
    assert ran.code == 2 and "No Ray cluster answers" in ran.err


def test_what_cannot_be_spread_is_refused(cli):
    Path("grader.py").write_text("def grade(answer, example):\n    return 1\n")
    for command in (("audit", "grader.py:grade"), ("run", "shop.py", "--agent", "manual")):
        ran = cli(*command, "--ray", "unreached")
        assert ran.code == 2 and "cannot be spread" in ran.err
