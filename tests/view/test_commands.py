import json
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from measure.making import lying, make
from runs.support import SAMPLE, SECONDWEEK, lines_in
from view.serving import Page, fetch

from secondweek._view import server


def test_view_serves_a_run_until_interrupted():
    shutil.copytree(SAMPLE, ".secondweek/runs/mine")
    command = [*SECONDWEEK, "view", "mine", "--port", "0", "--json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell ignores it for background jobs
    ) as child:
        try:
            host, _, port = json.loads(child.stdout.readline())["url"].rstrip("/").rpartition(":")
            assert host == "http://127.0.0.1"
            assert fetch(int(port), "/").headers["location"] == "/summary/mine"
            assert "Episodes 4" in fetch(int(port), "/summary/mine").page.text
            child.send_signal(signal.SIGINT)
            assert child.wait(90) == 0 and b"Traceback" not in child.stderr.read()
        finally:
            child.kill()


def test_a_busy_port_is_refused_if_named_and_passed_over_if_not(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        ran = cli("view", ".", "--port", port)
        assert ran.code == 2 and f"Port {port} is in use" in ran.err
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server._listening(None) as listener:
            assert listener.getsockname()[0] == "127.0.0.1" and listener.getsockname()[1] != port


@pytest.mark.parametrize(("arguments", "said"), [((), "Make a run first"), (("shop.py",), "is not a folder")])
def test_view_needs_a_folder(cli, arguments, said):
    ran = cli("view", *arguments)
    assert ran.code == 2 and said in ran.err


def test_without_the_extra_view_says_how_to_get_it_and_html_still_works():
    def without_the_extra(*arguments):
        start = "import sys; sys.modules.update(starlette=None, uvicorn=None); from secondweek._cli import main; main()"
        return subprocess.run([sys.executable, "-c", start, *arguments], capture_output=True, text=True, timeout=120)

    ran = without_the_extra("view", ".")
    assert ran.returncode == 2 and "[view]" in ran.stderr and "Traceback" not in ran.stderr
    assert without_the_extra("report", str(SAMPLE), "--html", "out.html").returncode == 0
    assert "Mean reward" in Path("out.html").read_text(encoding="utf-8")


def test_the_html_report_stands_alone_and_names_no_folder_of_its_sender(cli, tmp_path):
    with (make("r", lying, n=4) / "episodes.jsonl").open("ab") as file:
        file.write(b'{"crc":')
    ran = cli("report", tmp_path / "r", "--html", "out.html")
    html = Path("out.html").read_text(encoding="utf-8")
    page = Page(html)
    assert ran.code == 0 and "Skipped 1 torn" in ran.err and "Skipped 1 torn" in page.text
    assert "False success 1.00" in page.text and page.text.count("What the record shows") == 4
    assert not page.values("src") and "url(" not in html and str(tmp_path) not in html
    ids = page.values("id")
    assert len(set(ids)) == len(ids) and {f"#{each}" for each in ids} >= set(page.values("href")) != set()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--html", "r/episodes.jsonl"), "is a part of a run"),
        (("--html", "r"), "is a folder"),
        (("--html", "missing/out.html"), "is not a folder"),
        (("--html", "out", "--csv", "./out"), "the same file"),
    ],
)
def test_a_bad_place_for_the_html_loses_nothing(cli, options, said):
    shutil.copytree(SAMPLE, "r")
    ran = cli("report", "r", *options)
    assert ran.code == 2 and said in ran.err and lines_in("r") == lines_in(SAMPLE)
