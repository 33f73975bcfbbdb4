import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from gate.support import MACHINES, MILD, key, team  # noqa: F401
from view.serving import Viewer

from secondweek._gate import acts


@pytest.fixture
def owed(team):  # noqa: F811
    team.adopt(MACHINES + "[debt]\nunreviewed = 1\n")
    good = team.promoted()
    team.checked(good, MILD)
    team.second(team.override(good, reason="<b>Harmless</b>"))
    acts.freeze(team.book, key("cy"), team.dossier(), "Audit")
    team.record("run-1", team.submit(2), hours=1.5)
    team.submit(3)
    return team


def test_the_page_shows_what_the_gate_is_owed_and_writes_nothing(owed, viewer):
    assert "/gate" in viewer.page("/").values("href")
    text = viewer.text("/gate")
    assert "new training is refused" in text and "Unreviewed changes 2 limit 1" in text
    assert "Ungated training hours 1.5" in text and "frozen" in text
    assert "ada bo <b>Harmless</b> standing 30 days left" in text
    assert not Path(".secondweek/gate/memory.json").exists()
    with Viewer(Path(".secondweek")) as usual:
        assert "new training is refused" in usual.text("/gate")


def test_a_ledger_that_lost_an_entry_shows_no_figures(owed, viewer):
    with closing(sqlite3.connect(".secondweek/gate/ledger.sqlite")) as database, database:
        for (trigger,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {trigger}")
        database.execute("DELETE FROM gate_entries WHERE number = 5")
    assert "Entries are missing" in viewer.get("/gate").page.text


def test_a_folder_with_no_gate_has_no_such_page(viewer):
    assert viewer.get("/gate").status == 404 and "/gate" not in viewer.page("/").values("href")
