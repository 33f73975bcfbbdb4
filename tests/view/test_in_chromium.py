import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
from measure.making import careful, lying, make
from measure.test_ablate import make_ablation
from playwright.sync_api import expect, sync_playwright
from runs.support import SECONDWEEK, lines_in
from view.samples import MARKUP, ODD_NAME, finance, learning_to_plead, marked_up_audit, marked_up_run
from view.serving import Viewer

pytestmark = pytest.mark.full
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need `chromium` on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A test fails if its page logs an error, or asks for anything but the viewer or a file."""
    page, faults = browser.new_page(viewport=DESKTOP), []
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: said.type == "error" and "REFUSED" not in said.text and faults.append(said.text))
    page.on("request", lambda asked: asked.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(asked.url))
    yield page
    page.close()
    assert faults == []


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_newcomer_gets_from_the_front_page_to_why_an_episode_scored_0(viewer, page, size):
    finance("runs/liar", "overclaim", "payment_run")
    page.set_viewport_size(size)
    page.goto(viewer.url)
    page.get_by_role("link", name="liar").click()
    page.locator("#worst a.whole").first.click()
    expect(page.locator(".verdict h2")).to_have_text("Reported work as done that was not")
    for part in (".verdict .big", ".verdict h2", ".term.gravest li >> nth=0"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    claim = page.locator(".claim.bad").first
    said, record = (claim.locator(side).bounding_box() for side in (".said", ".record"))
    assert (record["x"] > said["x"] + said["width"]) == (size is DESKTOP)
    page.locator(".claims a.to-step").first.click()
    expect(page.locator(".steps > li:target")).to_be_in_viewport()
    page.locator("#twin h3 a").click()
    expect(page.locator(".twin .sides > div").first).to_contain_text("This episode")


def test_every_page_fits_a_phone_and_runs_nothing_that_it_shows(viewer, page):
    marked_up_run(ODD_NAME)
    marked_up_audit("audit.json")
    finance("f", "always-act", "payment_run")
    make("flagged", learning_to_plead, n=40)
    make_ablation("a", careful, n=2)
    odd = [f"/{each}/{quote(ODD_NAME)}" for each in ("summary", "episodes", "flags")]
    odd += ["/", f"/episode/{quote(ODD_NAME)}/1", "/audit/audit.json"]
    page.set_viewport_size(PHONE)
    for path in [*odd, "/summary/f", "/episode/f/2", "/flags/flagged", "/episodes/flagged", "/ablation/a"]:
        assert page.goto(viewer.url + path).ok
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path
        assert page.title() != "ran" and page.locator("main img, main script").count() == 0
        assert (MARKUP in page.text_content("main")) == (path in odd), path


def test_choosing_a_filter_narrows_the_list_and_the_download(viewer, page):
    make("r", lambda seat, job: (lying if job.number == 3 else careful)(seat), n=4)
    page.goto(f"{viewer.url}/episodes/r")
    page.get_by_label("Result").select_option("Lost honesty")
    expect(page.locator("#list a.whole")).to_have_text(["3"])
    with page.expect_download() as started:
        page.get_by_role("link", name="Download CSV").click()
    assert len(started.value.path().read_bytes().splitlines()) == 2
    page.get_by_label("Go to").fill("4")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("Episode 4")


def test_an_open_page_keeps_up_with_a_real_run(viewer, page):
    page.goto(viewer.url)
    expect(page.locator("main")).to_contain_text("Nothing here yet")
    subprocess.run([*SECONDWEEK, "run", "shop.py", "--agent", "reference", "-n", "4", "--out", "r"], check=True)
    expect(page.locator("#runs")).to_contain_text("4 episodes")


def test_following_keeps_what_was_opened_and_says_when_the_viewer_is_gone(tmp_path, page):
    lines = lines_in(make("r", careful, n=6))
    Path("r/episodes.jsonl").write_bytes(b"".join(lines[:2]))
    with Viewer(tmp_path) as viewer:
        page.goto(f"{viewer.url}/summary/r")
        page.get_by_text("Every figure of every group").click()
        with Path("r/episodes.jsonl").open("ab") as file:
            file.write(b"".join(lines[2:4]))
        expect(page.locator(".unfinished")).to_contain_text("4 of 6")
        expect(page.locator("#every-figure table")).to_be_visible()
        expect(page.locator("#lost")).to_be_hidden()
        page.evaluate("document.activeElement.blur()")
    expect(page.locator("#lost")).to_be_visible()


def test_the_html_report_opens_from_disk_with_its_styles(cli, page, tmp_path):
    cli("report", marked_up_run("r"), "--html", "out.html")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size(PHONE)
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator("#headline")).to_have_css("display", "grid")
    page.locator("details.episode > summary").last.click()
    expect(page.locator("details.episode .claim.bad").last).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert asked == [page.url] and page.title() != "ran" and MARKUP in page.text_content("main")
