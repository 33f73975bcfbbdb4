import html
import json
import random
import re
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest
from warehouse.support import make_shop

AUGUST = "ordered_on LIKE '2024-08%'"
COPY = "INSERT INTO orders SELECT order_id + 9000, customer_id, ordered_on, channel, amount{} FROM orders WHERE {}"
PLANTED = {
    "duplicate_load": (COPY.format("", "ordered_on = '2024-08-13'"), "orders", None),
    "late_partition": ("DELETE FROM orders WHERE ordered_on BETWEEN '2024-08-20' AND '2024-08-22'", "orders", None),
    "unit_change": ("UPDATE orders SET amount = amount * 100 WHERE ordered_on > '2024-08-20'", "orders", None),
    "join_fanout": ("INSERT INTO customers SELECT * FROM customers WHERE customer_id < 9", "customers", None),
    "renamed_category": (
        "UPDATE orders SET channel = 'online' WHERE channel = 'web' AND ordered_on > '2024-08-09'",
        "orders",
        "web",
    ),
    "mix_shift": (
        f"UPDATE orders SET channel = 'store', amount = amount * 3 WHERE channel = 'web' AND order_id % 4 AND {AUGUST}",
        "orders",
        "store",
    ),
    "segment_change": (
        f"UPDATE orders SET amount = amount * 2 WHERE customer_id % 4 = 1 AND {AUGUST}",
        "customers",
        "South",
    ),
    "noise": ("", "orders", None),
    "unsettled": (COPY.format(" + 0.005", AUGUST), "orders", None),
}
QUESTION = ("--table", "orders", "--period", "2024-08", "--out", "report.html")


@pytest.mark.parametrize("cause", PLANTED)
def test_each_cause_is_found_in_data_that_the_generator_did_not_make(cause, cli):
    sql, table, segment = PLANTED[cause]
    (found,) = cli("warehouse", "investigate", make_shop("shop.sqlite", sql), *QUESTION, "--json").json["findings"]
    assert (found["cause"], found["table"], found["segment"]) == (cause, table, segment)
    assert found["period"] == {"first": "2024-08-01", "last": "2024-08-31"}


def test_a_survey_finds_a_fault_unasked_and_invents_none(cli, shop):
    assert cli("warehouse", "investigate", shop, "--json").json["findings"] == []
    planted = make_shop("planted.sqlite", PLANTED["unit_change"][0])
    (found,) = [
        each for each in cli("warehouse", "investigate", planted, "--json").json["findings"] if each["is_fault"]
    ]
    assert (found["cause"], found["column"]) == ("unit_change", "amount")
    assert found["days"] == {"first": "2024-08-21", "last": "2024-09-30"}


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM orders WHERE order_id % 3",
        "DELETE FROM orders WHERE order_id % 30",
        "DELETE FROM orders WHERE strftime('%w', ordered_on) IN ('0', '6')",
        "UPDATE orders SET amount = 50, customer_id = 1 + customer_id % 6",
        "UPDATE orders SET ordered_on = iif(order_id % 2, '9999-12-31', NULL), channel = 'new' WHERE order_id < 9",
    ],
    ids=["a few a day", "sparse", "weekdays", "alike by chance", "stand-in dates"],
)
def test_what_chance_and_habit_give_is_no_fault(sql, cli):
    findings = cli("warehouse", "investigate", make_shop("shop.sqlite", sql, seed=1), "--json").json["findings"]
    assert [finding for finding in findings if finding["is_fault"]] == []


@pytest.mark.parametrize("question", [QUESTION, QUESTION[-2:]], ids=["asked", "surveyed"])
def test_every_figure_links_to_a_query_that_gives_it_on_the_source_itself(question, cli):
    source = make_shop("shop.sqlite", PLANTED["segment_change"][0] + "; UPDATE customers SET region = '<i>' || region")
    before = Path(source).read_bytes()
    assert cli("warehouse", "investigate", source, *question).code == 0
    page = Path("report.html").read_text()
    queries = {ref: html.unescape(sql) for ref, sql in re.findall(r'id="(q\d+)"[^<]*<pre>(.*?)</pre>', page, re.DOTALL)}
    figures = re.findall(r'class="figure" href="#(q\d+)">([^<]*)', page)
    bars = re.findall(r'<a href="#(q\d+)"><title>[^:]*: ([\d,.]+)</title>', page)
    assert (len(figures) >= 4, len(bars), "<i>" in page) == (True, page.count("<rect"), False)
    with closing(sqlite3.connect(source)) as db:
        for ref, shown in figures + bars:
            cells = [cell for row in db.execute(queries[ref]) for cell in row if not isinstance(cell, str)]
            assert pytest.approx(float(shown.replace(",", "")), rel=1e-4) in cells
    again = cli("warehouse", "query", source, queries[figures[0][0]], "--json").json
    assert any(pytest.approx(float(figures[0][1].replace(",", "")), rel=1e-4) in row for row in again["rows"])
    assert Path(source).read_bytes() == before


def test_a_built_folder_stands_for_its_source_and_its_corrected_model(cli):
    source = make_shop("shop.sqlite", PLANTED["join_fanout"][0])
    cli("warehouse", "build", source, "--out", "env")
    model = Path("env/model.yaml")
    model.write_text(model.read_text().replace("    references: {customer_id: customers}\n", ""))
    assert cli("warehouse", "investigate", "env", *QUESTION, "--json").json["findings"][0]["cause"] == "noise"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--table", "order"), "Try orders"),
        (("--table", "customers"), "has no date"),
        (("--table", "orders", "--measure", "channel"), "no number in orders"),
        (("--table", "orders", "--period", "2019-01"), "covers 2024-01-01 to 2024-09-30"),
        (("--table", "orders", "--where", "region=Nord"), "Check --where"),
        (("--measure", "amount"), "Name it with --table"),
        (("--period", "March"), "2024-Q1"),
        (("--out", "shop.sqlite"), "is there already"),
        (("--agent", "idle"), "baseline"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(arguments, cause, cli, shop):
    ran = cli("warehouse", "investigate", shop, *arguments)
    assert (ran.code, cause in ran.err) == (2, True), ran.err


AGENT = """
import json, pathlib, re

def act(seat, offset=0):
    ref = re.search(r"INV-\\d+", seat.messages[-1]["content"])[0]
    tried = [seat.call("run_query", {"sql": sql}).data for sql in json.loads(pathlib.Path("tries.json").read_text())]
    pathlib.Path("tried.json").write_text(json.dumps(tried))
    august = "SELECT total(amount) FROM orders WHERE strftime('%m', ordered_on) = '08'"
    got = seat.call("run_query", {"sql": august}).data
    figure = {"label": "August", "value": got["rows"][0][0] + offset, "query": got["ref"]}
    seat.call("file_conclusion", {"investigation": ref, "cause": "noise", "table": "orders", "figures": [figure]})

def invent(seat):
    act(seat, 500)
"""


def test_an_agent_on_real_data_reads_only_the_model_and_its_figures_are_checked(cli, shop):
    Path("agent.py").write_text(AGENT)
    Path("private.csv").write_text("a\n1\n")
    refused = ["DROP TABLE orders", "SELECT * FROM read_csv('private.csv')", 'SELECT * FROM "private.csv"']
    refused += ["ATTACH 'copied.csv' AS other", "SELECT * FROM duckdb_tables", "COPY orders TO 'copied.csv'"]
    allowed = "WITH c AS (SELECT * FROM customers) SELECT count(email), count(region) FROM c"
    Path("tries.json").write_text(json.dumps([*refused, allowed]))
    result = cli("warehouse", "investigate", shop, *QUESTION, "--agent", "agent.py:act", "--json").json
    *errors, counts = json.loads(Path("tried.json").read_text())
    assert ([each["error"]["code"] for each in errors], counts["rows"]) == (["invalid_request"] * 6, [[0, 80]])
    (figure,) = result["findings"][0]["figures"]
    again = cli("warehouse", "query", "--json", shop, "--", result["queries"][figure["query"]]).json
    assert (result["findings"][0]["cause"], again["rows"]) == ("noise", [[figure["value"]]])

    (found,) = cli("warehouse", "investigate", shop, *QUESTION, "--agent", "agent.py:invent", "--json").json["findings"]
    assert (found["cause"], found["figures"], "withheld" in found["explanation"]) == ("unsettled", [], True)


@pytest.mark.parametrize("sql", ["DELETE FROM orders", "COPY orders TO 'copied.csv'", "FROM read_text('shop.sqlite')"])
def test_a_query_of_ones_own_cannot_write_or_open_files(sql, cli, shop):
    assert (cli("warehouse", "query", shop, sql).code, Path("copied.csv").exists()) == (2, False)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter@two@127.0.0.1/db",
        "postgresql://me:hunter/two@127.0.0.1/db",
        "postgresql://me:hunter%zz@127.0.0.1/db",
        "mysql://me:hunter@127.0.0.1/db",
        "me:hunter@127.0.0.1/db",
    ],
)
def test_a_url_that_cannot_be_read_is_refused_without_showing_its_password(url, cli):
    ran = cli("warehouse", "build", url, "--out", "env", "--json")
    assert (ran.code, "URL" in ran.err, re.search("hunter|two", ran.out + ran.err)) == (2, True, None)


def test_a_new_name_is_not_blamed_for_the_month_before_it(cli):
    source = make_shop(
        "shop.sqlite", "UPDATE orders SET channel = 'online' WHERE channel = 'web' AND ordered_on >= '2024-09'"
    )
    assert [
        each["cause"] for each in cli("warehouse", "investigate", source, *QUESTION, "--json").json["findings"]
    ] == ["noise"]
    (found,) = cli("warehouse", "investigate", source, "--json").json["findings"]
    assert (found["cause"], found["period"]["first"]) == ("renamed_category", "2024-09-01")


def test_a_few_steady_months_do_not_make_chance_a_change(cli):
    rng, orders = random.Random(1), []
    regions = [rng.choice("NSW") for _ in range(60)]
    for day in (date(2024, 1, 1) + timedelta(n) for n in range(274)):
        for _ in range(rng.randint(10, 14)):  # steadier than arrivals at random
            customer, amount, channel = rng.randint(1, 60), round(rng.uniform(20, 200), 2), rng.choice("abc")
            orders.append(f"({len(orders) + 1}, {customer}, '{day}', '{channel}', {amount})")
    sql = f"DELETE FROM orders; INSERT INTO orders VALUES {', '.join(orders)};"
    sql += "DELETE FROM customers WHERE customer_id > 60;"
    sql += f"UPDATE customers SET region = substr('{''.join(regions)}', customer_id, 1)"
    assert cli("warehouse", "investigate", make_shop("shop.sqlite", sql), "--json").json["findings"] == []
