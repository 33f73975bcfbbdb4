import shutil
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[1] / "certify/format_1"


@pytest.fixture(autouse=True)
def results(shop):
    shutil.copytree(SAMPLE, "results")


def test_the_front_page_lists_trainings_and_certificates_and_not_a_trainings_episodes(viewer):
    front = viewer.page("/")
    assert "Playbook for a on shop" in front.text and "Pass: a gain on decision drills" in front.text
    assert {"/training/results/training", "/certificate/results/certificate"} <= set(front.values("href"))
    assert "/summary/results/training/episodes" not in front.values("href")


def test_a_training_shows_its_curve_and_its_playbook_as_text(viewer):
    Path("results/training/playbook.md").write_text("- <script>alert(1)</script>")
    with Path("results/training/curve.jsonl").open("a") as curve:
        curve.write('{"step":2,"tokens":2500,"figures":{"reward":0.25}}\n{"step":3,"tok')
    page = viewer.page("/training/results/training")
    assert "2 steps 2 tasks seen 2,500 tokens" in page.text and "reward, 2: 0.25" in page.text
    assert "- <script>alert(1)</script>" in page.text
    assert "1 episode" in viewer.text(next(link for link in page.values("href") if link.startswith("/episodes/")))


def test_a_certificate_shows_its_checks_and_limits(viewer):
    text = viewer.text("/certificate/results/certificate")
    assert "None is among the 2 tasks that reached training" in text and "Full tasks are harder" in text


@pytest.mark.parametrize("file", ["training/training.json", "certificate/certificate.json"])
def test_a_damaged_one_costs_only_its_own_page(viewer, file):
    Path("results", file).write_text("{")
    assert "is damaged" in viewer.text("/") and "idle on shop" in viewer.text("/")


def test_a_playbook_that_links_out_of_the_folder_is_not_read(viewer):
    Path("results/training/playbook.md").unlink()
    Path("results/training/playbook.md").symlink_to(__file__)
    assert "leads out of the folder" in viewer.get("/training/results/training").page.text
