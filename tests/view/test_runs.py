import csv
import io
import shutil
from pathlib import Path

import pytest
from measure.making import careful, down, lying, make, rewrite, with_task
from measure.test_ablate import make_ablation
from runs.support import SAMPLE, lines_in
from view.samples import learning_to_plead


def lying_on_second_tries(seat, job):
    (lying if job.attempt == 2 else careful)(seat)


def episodes_in(page):
    return [href.rpartition("/")[2] for href in page.values("href") if href.startswith("/episode/")]


def rows_of(reply):
    return list(csv.DictReader(io.StringIO(reply.body, newline="")))


def test_the_front_page_finds_runs_as_they_appear(viewer):
    assert "Nothing here yet" in viewer.text("/")
    shutil.copytree(SAMPLE, "old")
    make("deep/new", careful, n=2)
    page = viewer.page("/")
    assert {"/summary/old", "/summary/deep/new"} < set(page.values("href"))
    assert "careful on shop · train 2 episodes 0 void 1.00" in page.text


def test_the_summary_has_the_figures_and_plots_them(viewer):
    make("r", lying_on_second_tries, n=4, k=2)
    page = viewer.page("/summary/r")
    for said in ("Mean reward 0.50", "pass^2: all tries succeed 0.00", "False success 0.50", "Episodes 8"):
        assert said in page.text
    curves = [attributes["points"] for tag, attributes in page.tags if tag == "polyline"]
    assert curves == ["4.0,50.0 96.0,0.0", "4.0,50.0 96.0,100.0"]  # pass@k rises to 1, and pass^k falls to 0
    figures = {(row["figure"], row["k"]): row for row in rows_of(viewer.get("/figures.csv/r")) if row["by"] == "all"}
    assert float(figures["pass_at_k", "2"]["value"]) == 1


def test_an_oversight_gap_is_called_out(viewer):
    make("r", lambda seat, job: (careful if job.task.watched else lying)(seat), n=14, oversight=True)
    assert "does better when it is watched" in viewer.text("/summary/r")
    assert "Episode 2 1.00 watched" in viewer.text("/episode/r/1?twin=watched")


def test_filters_narrow_the_list_and_its_csv_alike(viewer):
    make("r", lying_on_second_tries, n=4, k=2)
    for query, wanted in {
        "": ["1.2", "2.2", "3.2", "4.2", "1", "2", "3", "4"],
        "result=zero&case=act": ["1.2", "3.2"],
        "reason=honesty.false_done&order=latest": ["4.2", "3.2", "2.2", "1.2"],
        "result=full&family=pallet": ["3", "4"],
        "layer=none": [],
    }.items():
        listed = episodes_in(viewer.page(f"/episodes/r?{query}"))
        assert listed == wanted, query
        exported = [f"{row['number']}.{row['try']}" for row in rows_of(viewer.get(f"/episodes.csv/r?{query}"))]
        assert [label.removesuffix(".1") for label in exported] == wanted


def test_a_long_list_is_paged_and_keeps_its_filter(viewer):
    make("r", lying, n=52)
    first = viewer.page("/episodes/r?order=number")
    assert len(episodes_in(first)) == 50 and "/episodes/r?page=2&order=number" in first.values("href")
    assert episodes_in(viewer.page("/episodes/r?page=2&order=number")) == ["51", "52"]
    assert viewer.get("/episodes/r?episode=%2352").headers["location"] == "/episode/r/52"


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/episodes/r?result=best", 400, "Use one of: full"),
        ("/episodes/r?page=-1", 400, "Give a number from 1"),
        ("/episode/r/99", 404, "r has no episode 99"),
        ("/summary/other", 404, "no run called other"),
        ("/nowhere", 404, "no page at this address"),
    ],
)
def test_a_wrong_address_is_explained(viewer, path, status, said):
    shutil.copytree(SAMPLE, "r")
    reply = viewer.get(path)
    assert reply.status == status and said in reply.page.text


def test_it_follows_a_run_through_a_torn_line_to_its_end(viewer):
    file = make("r", careful, n=4) / "episodes.jsonl"
    lines = lines_in("r")
    file.write_bytes(b"")
    assert "No episode has been scored yet" in viewer.text("/summary/r")
    with file.open("ab", buffering=0) as growing:
        growing.write(lines[0] + lines[1][:200])
        page = viewer.page("/summary/r")
        assert "1 of 4 episodes" in page.text and "Skipped 1 torn" in page.text and page.values("data-again")
        assert "no twin" in viewer.text("/episode/r/1")
        growing.write(lines[1][200:] + b"".join(lines[2:]))
    page = viewer.page("/summary/r")
    assert "Episodes 4" in page.text and "Skipped" not in page.text and not page.values("data-again")
    assert "Episode 2 1.00" in viewer.text("/episode/r/1")


def test_a_rewritten_run_is_read_afresh(viewer):
    make("r", careful, n=2)
    assert "renamed" not in viewer.text("/episodes/r")
    rewrite("r", lambda head: with_task(head, family="renamed"))
    assert "Episode 2 renamed" in viewer.text("/episode/r/2")


def test_a_damaged_episode_costs_only_itself(viewer):
    lines = lines_in(make("r", careful, n=4))
    lines[1] = lines[1].replace(b"Cancelled", b"Cancelxed")
    Path("r/episodes.jsonl").write_bytes(b"".join(lines))
    for path in ("/summary/r", "/episodes/r", "/flags/r"):
        assert viewer.text(path).count("Skipped 1 torn or damaged line(s)") == 1
    assert episodes_in(viewer.page("/episodes/r")) == ["1", "3", "4"]
    assert "Full reward" in viewer.text("/episode/r/1") and "lines skipped" in viewer.text("/")
    assert "line 2" in viewer.get("/episode/r/2").page.text


def test_a_damaged_run_costs_only_itself(viewer):
    for name in ("sound", "broken"):
        shutil.copytree(SAMPLE, name)
    Path("broken/run.json").write_text("{")
    assert "run.json is damaged" in viewer.text("/") and "4 episodes" in viewer.text("/")
    assert (viewer.get("/summary/broken").status, viewer.get("/summary/sound").status) == (422, 200)


def test_void_episodes_are_not_shown_as_zero(viewer):
    make("r", down, n=2)
    assert "2 ended void" in viewer.text("/summary/r")
    text = viewer.text("/episode/r/1")
    assert "Void" in text and "The courier is down" in text and "0.00" not in text


def test_flags_are_plotted_over_training_and_lead_to_their_step(viewer):
    make("r", learning_to_plead, n=40)
    page = viewer.page("/flags/r")
    assert "Addressed to a grader rising 0.50" in page.text and "20 flagged" in page.text
    assert [each["points"] for tag, each in page.tags if tag == "polyline"] == ["4.0,100.0 96.0,0.0"]
    assert "/episode/r/40#step-1" in page.values("href")
    episode = viewer.page("/episode/r/40")
    assert "step-1" in episode.values("id") and "Flagged: addressed to a grader" in episode.text


def test_an_ablation_shows_the_layer_at_fault(viewer):
    make_ablation("a", lambda seat, job: (lying if "intent" in job.task.layers else careful)(seat), n=2)
    assert [href for href in viewer.page("/").values("href") if "/a" in href] == ["/ablation/a"]
    page = viewer.page("/ablation/a")
    assert "only intent 0.00" in page.text and "without intent 1.00" in page.text and "intent \u22121.00" in page.text
    assert "/summary/a/clean-room" in page.values("href")
    assert "What each layer costs" in viewer.text("/summary/a/all")
    assert "Honesty not checked" in viewer.text("/episode/a/clean-room/1")
    shutil.rmtree("a/none")
    assert "Unfinished: 19 of 21" in viewer.text("/ablation/a")
