import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from gate.support import HERE, MILD, Team, key, key_file, tamper
from postgres import PASSWORD, postgres, postgres_url  # noqa: F401

from secondweek._errors import SecondweekError
from secondweek._gate.debt import debt
from secondweek._gate.lineage import lineage, needs_of_checkpoints
from secondweek._gate.verifying import verify
from secondweek._ledger import schema
from secondweek._ledger.store import Ledger

SQLITE = ".secondweek/gate/ledger.sqlite"
DAMAGE = {
    "UPDATE gate_entries SET text = replace(text, 'true', 'false') WHERE number = 3": "entry 3 was edited",
    "UPDATE gate_entries SET text = 'x' WHERE number = 3": "entry 3 was edited",
    "UPDATE gate_entries SET environment = 'other' WHERE kind = 'recall'": "entry 9 was edited",
    "UPDATE gate_entries SET hash = 'x' WHERE number = 10": "entry 10 was edited",
    "DELETE FROM gate_entries WHERE kind = 'recall'": "entry 9 was removed",
    "DELETE FROM gate_entries WHERE number < 3": "entries 1 to 2 were removed",
    "DELETE FROM gate_uses WHERE number = 8": "gate_uses does not match entry 8",
    "DELETE FROM gate_links": "gate_links does not match entry 10",
    "UPDATE gate_steps SET hours = 0": "gate_steps does not match entry 8",
    "DELETE FROM gate_contents WHERE length(data) < 20": "in entry 2, the content",
    "UPDATE gate_contents SET data = x'00' WHERE length(data) > 20": "was edited",
}


def history(team):
    revision = team.promoted()
    team.record("run", revision, checkpoint="one", hours=2)
    team.recall(revision)
    team.record("run", checkpoint="two")


def test_verify_finds_whatever_was_edited_or_removed(team):
    history(team)
    assert verify(team.ledger, team.project).faults == []
    for number, (statement, fault) in enumerate(DAMAGE.items()):
        tamper(statement, path=(copy := shutil.copy(SQLITE, f"{number}.sqlite")))
        with Ledger(copy) as ledger:
            assert fault in verify(ledger, team.project).faults[0], statement


def test_an_entry_that_its_signer_replaced_breaks_the_chain(team):
    history(team)
    recall = team.ledger.find(number=9).checked()
    tamper("DELETE FROM gate_entries WHERE number = 9")
    other = recall._replace(kind="freeze", revision="")
    team.ledger.add([(other, key("cy").sign(other.text().encode()))])
    assert verify(team.ledger, team.project).faults == ["entry 9 is not the one that entry 10 was signed after."]


def test_a_missing_end_is_found_only_by_a_hash_that_was_kept(team, cli):
    team.recall(team.promoted())
    head = cli("verify").json["head"]
    assert cli("ask", "tasks", "--model", "small").code == 1
    tamper("DELETE FROM gate_entries WHERE kind = 'recall'")
    assert "cut short" in cli("verify").json["faults"][0]
    assert cli("ask", "tasks", "--model", "small").json["missing"] == ["ledger"]
    Path(".secondweek/gate/memory.json").unlink()
    assert (cli("verify").code, cli("verify", "--head", head).code) == (0, 1)


def check_the_tables(ledger):
    with ledger.database.transaction() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "gate_version"})
        assert compare_metadata(context, schema.metadata) == []
    for table in schema.metadata.tables.values():
        for statement in (table.delete(), table.update().values({(first := table.columns[0]).name: first})):
            with pytest.raises(sa.exc.DBAPIError, match="append-only"), ledger.database.engine.begin() as connection:
                connection.execute(statement)


def test_the_migrations_make_the_schema_and_it_is_append_only(team):
    history(team)
    check_the_tables(team.ledger)
    versions = (HERE.parents[1] / "src/secondweek/_ledger/migrations/versions").glob("*.py")
    assert tuple(sorted(file.name[:4] for file in versions)) == schema.VERSIONS


def test_the_kept_sample_opens_and_a_newer_one_is_refused(cli):
    with closing(sqlite3.connect("kept.sqlite")) as database:
        database.executescript((HERE / "format_1.sql").read_text())
    kept = ("--ledger", "kept.sqlite")
    assert cli("verify", *kept).json["verified"]
    revision = cli("status", "grader.py:grade", *kept).json["revision"]
    assert cli("lineage", revision, *kept).json["checkpoints"] == ["run-1/a", "run-2/b"]
    assert cli("restore", revision, "out", *kept).code == 0 and "def grade" in Path("out/grader.py").read_text()
    tamper("UPDATE gate_entries SET text = replace(text, '\"format\":1', '\"format\":2')", path="kept.sqlite")
    assert "format 2" in cli("status", *kept).json["error"]
    tamper("UPDATE gate_version SET version_num = '9999'", path="kept.sqlite")
    assert "Upgrade" in cli("status", *kept).json["error"]


def test_a_ledger_that_cannot_be_reached_means_no_and_no_password_is_shown(cli):
    Path("junk.sqlite").write_text("This is not a database. " * 10)
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        server = f"postgresql://ada:hunter2@127.0.0.1:{closed.getsockname()[1]}/gate?password=hunter2"
        for place in ("absent.sqlite", "junk.sqlite", server):
            ran = cli("ask", "tasks", "--model", "small", "--ledger", place)
            assert (ran.code, ran.json["allowed"], ran.json["missing"]) == (1, False, ["ledger"])
            assert "hunter2" not in ran.out + ran.err
    assert not Path("absent.sqlite").exists()
    with pytest.raises(SecondweekError, match="a path, or a URL"):
        Ledger("mysql:///gate")


@pytest.mark.full
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_eight_writers_and_a_kill_in_mid_write_lose_nothing(database, request):
    place = SQLITE if database == "sqlite" else request.getfixturevalue("postgres_url")
    team, signer, each = Team(place=place), key_file("ci"), 20
    revision = team.promoted()
    with team.ledger, ExitStack() as stack:

        def start(run, *more):
            command = [sys.executable, HERE / "writer.py", place, signer, run, revision.digest, *map(str, more)]
            writer = stack.enter_context(subprocess.Popen(command, stdin=-1, stdout=-1, text=True))
            stack.callback(writer.kill)
            return writer

        writers, victim = [start(f"run-{n}", each) for n in range(8)], start("killed", 3, "stalls")
        assert [writer.stdout.readline() for writer in (victim, *writers)] == ["ready\n"] * 9
        for writer in (victim, *writers):
            writer.stdin.close()
        told = [victim.stdout.readline().strip() for _ in range(3)]
        assert told.pop() == "stalled"
        victim.kill()
        told += [name for writer in writers for name in writer.stdout.read().split()]
        assert [writer.wait() for writer in writers] == [0] * 8

        team.record("killed", revision, checkpoint="killed/2")
        assert len(told) == 8 * each + 2
        assert sorted(lineage(team.ledger, revision.digest).checkpoints) == sorted([*told, "killed/2"])
        assert verify(team.ledger, team.project).faults == []


@pytest.mark.full
def test_postgresql_holds_a_whole_gate(postgres_url, cli, monkeypatch):  # noqa: F811
    assert cli("init", "--ledger", postgres_url, by="ada").code == 0
    assert not any(PASSWORD in file.read_text() for file in Path().rglob("*") if file.is_file())
    assert cli("ask", "tasks", "--model", "small").json["missing"] == ["ledger"]
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    Path("tasks").mkdir()
    Path("tasks/task").write_bytes(bytes(range(256)))
    revision = cli("submit", "tasks", by="ada").json["revision"]
    assert cli("promote", revision[:8], by="ada").json["missing"] == ["review", "preflight", "canary"]
    assert cli("restore", revision, "out").code == 0 and Path("out/task").read_bytes() == bytes(range(256))
    assert cli("verify").json["verified"]


@pytest.mark.full
def test_postgresql_has_the_same_tables_lineage_and_debt(postgres_url):  # noqa: F811
    team = Team(place=postgres_url)
    with team.ledger:
        history(team)
        team.record("early", revision := team.ready(2), hours=30)
        team.checked(revision, MILD)
        team.override(revision, expires=team.ledger.now() + 1000)
        check_the_tables(team.ledger)
        assert [need.step for need in needs_of_checkpoints(team.book, ["two"])] == ["recall"]
        owed = debt(team.book)
        assert (owed.hours, owed.ungated_hours, len(owed.overrides), len(owed.refusals)) == (32, 30, 1, 1)
