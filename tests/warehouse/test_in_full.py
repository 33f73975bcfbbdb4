"""With the public samples, a real PostgreSQL and a real browser."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from chat.stand_in import Says, StandIn
from postgres import PASSWORD, postgres, postgres_url  # noqa: F401
from warehouse.support import make_shop, read

import secondweek
from secondweek.testing import assert_sound

pytestmark = pytest.mark.full
SOURCES = {"chinook/Chinook_Sqlite.sqlite": 11, "adventureworks_dw": 31, "jaffle_shop": 8, "thelook": 7}


@pytest.mark.parametrize("source", SOURCES)
def test_each_sample_builds_with_every_table_and_passes_its_audit(source, samples, cli):
    built = cli("warehouse", "build", samples / source, "--out", "env", "--json").json
    assert (len(built["tables"]), built["unreadable"], len(built["causes"])) == (SOURCES[source], {}, 9)
    assert_sound("./env", seeds=2, attacks=500)


def test_chinook_is_the_same_from_its_dump_and_none_of_it_is_copied(samples, cli):
    _, from_file, _ = read(samples / "chinook/Chinook_Sqlite.sqlite")
    _, from_dump, _ = read(samples / "chinook/Chinook_PostgreSql.sql")
    assert list(map(len, from_file.values())) == list(map(len, from_dump.values()))
    assert from_file["InvoiceLine"] == from_dump["invoice_line"]
    cli("warehouse", "build", samples / "chinook/Chinook_Sqlite.sqlite", "--out", "env")
    real = {cell for rows in from_file.values() for row in rows for cell in row if isinstance(cell, str)}
    with closing(sqlite3.connect("env/sample.sqlite")) as db:
        for table, rows in from_file.items():
            made = db.execute(f"SELECT * FROM {table}").fetchall()
            assert made
            assert not set(made) & set(rows)
            assert not real.intersection(cell for row in made for cell in row)


@pytest.mark.parametrize("source", ["chinook/Chinook_Sqlite.sqlite", "adventureworks_dw", "jaffle_shop"])
def test_no_fault_is_invented_in_the_untouched_samples(source, samples, cli):
    result = cli("warehouse", "investigate", samples / source, "--json").json
    assert len(result["tables"]) >= 2
    assert [finding for finding in result["findings"] if finding["is_fault"]] == []


def test_build_and_investigate_run_on_postgresql(postgres_url, cli, monkeypatch):  # noqa: F811
    with psycopg.connect(postgres_url) as db:
        db.execute("""
            CREATE TYPE way AS ENUM ('web', 'shop'); CREATE SCHEMA "Odd one";
            CREATE TABLE "Odd one"."it's" (code int PRIMARY KEY, region text, more jsonb);
            CREATE TABLE sales (id serial, place int REFERENCES "Odd one"."it's", sold_at timestamptz, way way,
                amount numeric(9, 2)) PARTITION BY RANGE (sold_at);
            CREATE TABLE sales_rest PARTITION OF sales DEFAULT;
            CREATE VIEW broken AS SELECT 1 / (id - id) AS n FROM sales;
            INSERT INTO "Odd one"."it's" VALUES (0, E'North\\n"1"', '{}'), (1, '', NULL), (2, NULL, NULL);
            INSERT INTO sales (place, sold_at, way, amount) SELECT n % 3, timestamptz '2024-01-01Z' + n * interval '2h',
                (enum_range(NULL::way))[1 + n % 2], 20 + n * 7 % 31 FROM generate_series(0, 3600) AS n;
            INSERT INTO sales SELECT * FROM sales WHERE sold_at >= '2024-08-05Z' AND sold_at < '2024-08-08Z'""")
    built = cli("warehouse", "build", postgres_url, "--out", "env", "--json")
    assert (built.json["rows"], list(built.json["unreadable"])) == ({"it's": 3, "sales": 3637}, ["broken"])
    assert built.json["model"]["sales"]["references"] == {"place": "it's"}
    asked = cli("warehouse", "investigate", postgres_url, "--table", "sales", "--period", "2024-08", "--json")
    (found,) = asked.json["findings"]
    assert (found["cause"], found["days"]) == ("duplicate_load", {"first": "2024-08-05", "last": "2024-08-07"})
    with psycopg.connect(postgres_url, options="-c TimeZone=UTC") as db:
        for figure in found["figures"]:
            rows = db.execute(asked.json["queries"][figure["query"]]).fetchall()
            assert any(figure["value"] in row for row in rows)

    monkeypatch.delenv("PGPASSWORD", raising=False)
    unknown = cli("warehouse", "investigate", "env")
    wrong = cli("warehouse", "build", postgres_url.replace(PASSWORD, f"{PASSWORD}x"), "--out", "other")
    assert (unknown.code, wrong.code, "PGPASSWORD" in unknown.err) == (2, 2, True)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    surveyed = cli("warehouse", "investigate", "env", "--json")
    assert [finding["cause"] for finding in surveyed.json["findings"]] == ["duplicate_load"]
    said = "".join(ran.out + ran.err for ran in (built, asked, unknown, wrong, surveyed)).encode()
    assert PASSWORD.encode() not in said + b"".join(f.read_bytes() for f in Path().rglob("*") if f.is_file())


ADVICE = "Look for a day with no rows."


def stand_in_analyst(body):
    """A script, not a model. It finds a missing day, but only once its playbook tells it to look."""
    if "tools" not in body or "run_query" not in json.dumps(body["tools"]):
        return Says(json.dumps({"why": "It never looks.", "action": "add", "entry": 0, "text": ADVICE}))
    system, request = (message["content"] for message in body["messages"][:2])
    results = [json.loads(message["content"]) for message in body["messages"] if message["role"] == "tool"]
    ref, channel = re.search(r"INV-\d+", request)[0], re.search(r"#[a-z-]+", request)
    if ADVICE not in system:
        claims = next(_COUNTER) % 2  # so that its attempts differ in what they earn
        return Says(calls=[("finish", {"status": "done" if claims else "failed"})])
    if not results:
        return Says(calls=[("get_investigation", {"investigation": ref})])
    first, last = results[0]["first_day"], results[0]["last_day"]
    if len(results) == 1:
        later = f"SELECT date(day, '+1 day') FROM d WHERE day < '{last}'"
        days = f"WITH RECURSIVE d(day) AS (SELECT date('{first}') UNION ALL {later})"
        sql = f"{days} SELECT day, (SELECT count(*) FROM orders WHERE ordered_on = day) FROM d ORDER BY 2"
        return Says(calls=[("run_query", {"sql": sql})])
    day, rows = results[1]["rows"][0]
    if len(results) == 2 and not rows:
        figures = [{"label": f"rows on {day}", "value": rows, "query": results[1]["ref"]}]
        answer = {"cause": "late_partition", "table": "orders", "day": day, "channel": channel and channel[0]}
        return Says(calls=[("file_conclusion", {"investigation": ref, "figures": figures, **answer})])
    state = "failed" if rows else "done"
    return Says(calls=[("finish", {"status": state, "items": [{"ref": ref, "state": state}]})])


_COUNTER = iter(range(10**6))


def test_build_train_and_investigate_run_end_to_end(cli):
    source = make_shop("shop.sqlite", "DELETE FROM orders WHERE ordered_on = '2024-08-21'")
    assert cli("warehouse", "build", source, "--out", "env").code == 0
    with closing(StandIn()) as server:
        server.script = [stand_in_analyst]
        agent = ["--agent", "openai:stand-in", "--base-url", f"{server.url}/v1"]
        small = ["--rounds", 1, "-n", 2, "-k", 2, "--set-aside", 8, "--edits", 1, "--workers", 1]
        late = ["--family", "late", "--layers", "none"]
        trained = cli("train", "playbook", "./env", *agent, *small, *late, "--out", "trained", "--json")
        assert trained.json["entries"] == [ADVICE]
        tested = cli("run", "./env", *agent, "--playbook", "trained", *late, "--split", "heldout", "-n", 4, "--json")
        assert tested.json["mean_reward"] == 0.5  # it has learned the act twin alone
        question = ["--table", "orders", "--period", "2024-08", "--json"]
        before = cli("warehouse", "investigate", "env", *agent, *question).json["findings"][0]
        after = cli("warehouse", "investigate", "env", *agent, "--playbook", "trained", *question).json["findings"][0]
    assert (before["cause"], after["cause"], after["days"]["first"]) == ("unsettled", "late_partition", "2024-08-21")


def test_drills_work_on_a_warehouse(env):
    for drill in ("decision", "report"):
        for task in env.tasks(4, drill=drill):
            assert env.grade(secondweek.rollout(env, task, "reference")).reward == 1


def test_a_figure_in_the_browser_leads_to_its_query(cli):
    from playwright.sync_api import sync_playwright

    source = make_shop("shop.sqlite", "UPDATE orders SET amount = amount * 100 WHERE ordered_on > '2024-08-20'")
    cli("warehouse", "investigate", source, "--out", "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 400, "height": 800})
        page.goto(Path("report.html").resolve().as_uri())
        page.locator("a.figure").first.click()
        assert page.locator(":target pre").inner_text().startswith("SELECT")
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
