import csv
import io
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest
from measure.making import careful, make, rewrite, with_task
from runs.support import SAMPLE
from view.samples import MARKUP, ODD_NAME, marked_up_audit, marked_up_run
from view.serving import Page, Viewer

from secondweek._analysis.spreadsheet import csv_chunks

PAGES = ("/", "/summary/{}", "/episodes/{}", "/episode/{}/1", "/flags/{}")


def is_inert(html):
    page = Page(html)
    scripts = [attributes.get("src") for tag, attributes in page.tags if tag in ("script", "img")]
    return set(scripts) <= {"/static/follow.js"} and not page.values("onerror") and not {"\x1b", "\u202e"} & set(html)


def test_words_from_agents_and_files_stay_text(viewer, cli):
    marked_up_run(ODD_NAME)
    marked_up_audit("audit.json")
    name = quote(ODD_NAME)
    assert f"/summary/{name}" in viewer.page("/").values("href")
    paths = [*(page.format(name) for page in PAGES), "/audit/audit.json", f"/episodes/{name}?family={quote(MARKUP)}"]
    for path in paths:
        reply = viewer.get(path)
        assert reply.status == 200 and MARKUP in reply.page.text and is_inert(reply.body), path
    assert "\\u001b[2J\\u202e" in viewer.text(f"/episode/{name}/1")
    assert is_inert(viewer.get(f"/summary/{quote(MARKUP)}").body)
    assert cli("report", ODD_NAME, "--html", "out.html").code == 0
    html = Path("out.html").read_text(encoding="utf-8")
    assert MARKUP in Page(html).text and is_inert(html)


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1+2", "@SUM(A1)", "  =1", "\uff1d1", '"=1'])
def test_a_formula_is_exported_as_text(cell):
    exported = b"".join(csv_chunks([[cell, f"a;{cell}", "\t=1\r\n", -0.5]])).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(exported))) == [[f"'{cell}", f"a;'{cell}", "\\t=1\\r\\n", "-0.5"]]


def test_both_downloads_guard_their_cells(viewer):
    rewrite(make("r", careful, n=2), lambda head: with_task(head, family="=1+1"))
    for path in ("/episodes.csv/r", "/figures.csv/r"):
        body = viewer.get(path).body
        assert body.count("=1+1") == body.count('"\'=1+1"') > 0


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9000", 200), ("[::1]:1", 200), ("site.invalid", 403), ("localhost.site.invalid", 403), ("", 403)],
)
def test_only_a_loopback_name_in_the_host_header_is_answered(viewer, host, status):
    reply = viewer.get("/", Host=host)
    assert reply.status == status and "default-src 'none'" in reply.headers["content-security-policy"]


def test_it_only_reads(viewer, tmp_path):
    def files():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    shutil.copytree(SAMPLE, "r")
    before = files()
    for path in (page.format("r") for page in PAGES):
        assert [viewer.get(path, method).status for method in ("GET", "POST", "PUT", "DELETE")] == [200, 405, 405, 405]
    assert files() == before


def test_no_address_or_link_leads_out_of_the_folder(tmp_path):
    outside = shutil.copytree(SAMPLE, tmp_path / "outside")
    inside = shutil.copytree(SAMPLE, tmp_path / "root" / "r")
    (inside / "episodes.jsonl").unlink()
    (inside / "episodes.jsonl").symlink_to(outside / "episodes.jsonl")
    (inside.parent / "linked").symlink_to(outside)
    with Viewer(inside.parent) as viewer:
        for name in ("../outside", "%2e%2e/outside", quote(str(outside)), "linked"):
            assert viewer.get(f"/summary/{name}").status == 404
        assert viewer.get("/static/..%2Fserver.py").status == 404
        assert "leads out of the folder" in viewer.get("/episodes/r").page.text
        assert "linked is a link" in viewer.text("/")
