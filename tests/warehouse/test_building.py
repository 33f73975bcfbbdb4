import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from warehouse.support import KEPT

import secondweek
from secondweek.warehouse import load


def everything_in(folder):
    return b"".join(file.read_bytes() for file in sorted(Path(folder).rglob("*")) if file.is_file())


def test_build_writes_an_environment_with_nothing_real_in_it(cli, shop):
    before = shop.read_bytes()
    built = cli("warehouse", "build", shop, "--out", "env", "--json").json
    assert (built["tables"], len(built["causes"])) == (["customers", "orders"], 9)
    assert built["model"]["orders"] == {
        "key": ["order_id"],
        "date": "ordered_on",
        "references": {"customer_id": "customers"},
        "measures": ["amount"],
        "dimensions": ["channel"],
    }
    assert built["model"]["customers"]["personal"] == ["full_name", "email"]
    for real in (b"Lindqvist", b"mail.test", b"North", b"store", b"2024-"):
        assert real not in everything_in("env").replace(str(shop).encode(), b"")
    with closing(sqlite3.connect("env/sample.sqlite")) as db:
        orphans = "SELECT count(*), sum(customer_id NOT IN (SELECT customer_id FROM customers)) FROM orders"
        rows, dangling = db.execute(orphans).fetchone()
    assert (rows > 600, dangling) == (True, 0)
    assert shop.read_bytes() == before
    assert cli("run", "./env", "--agent", "reference", "-n", 2, "--workers", 1, "--json").json["mean_reward"] == 1


def test_a_folder_that_holds_anything_is_left_alone(cli, shop):
    before = everything_in(shutil.copytree(KEPT, "env"))
    ran = cli("warehouse", "build", shop, "--out", "env")
    assert (ran.code, everything_in("env")) == (2, before)


def test_a_folder_built_inside_its_source_is_not_taken_for_data(cli):
    Path("sales.csv").write_text("id,day,amount\n1,2024-01-01,5\n")
    cli("warehouse", "build", ".", "--out", "env")
    assert cli("warehouse", "query", "env", "SELECT count(*) FROM sales", "--json").json["rows"] == [[1]]


def test_a_warehouse_with_no_dates_is_refused_and_nothing_is_written(cli):
    Path("things.csv").write_text("id,name\n1,a\n2,b\n")
    ran = cli("warehouse", "build", "things.csv", "--out", "env")
    assert (ran.code, "no column of dates in things" in ran.err, Path("env").exists()) == (2, True, False)


ODD = """
CREATE TABLE "people"";--" ("on" INTEGER PRIMARY KEY, "ref" TEXT, "<b>status" TEXT);
CREATE TABLE "order" ("a.b" INTEGER PRIMARY KEY, "it's" INTEGER REFERENCES "people"";--", "2024" DATE,
  "_total_cents" REAL, "país: {type}" TEXT);
"""


@pytest.mark.parametrize(
    "ddl",
    [
        ODD,
        "CREATE TABLE clicks (at TIMESTAMP);",
        "CREATE TABLE daily (day DATE, country TEXT, revenue INT, PRIMARY KEY (day, country));",
        "CREATE TABLE s (id TEXT PRIMARY KEY, type CHAR(1)); CREATE TABLE f (date_key INT, s_id TEXT REFERENCES s);",
    ],
)
def test_odd_names_and_bare_schemas_give_tasks_that_both_solutions_solve(ddl, cli):
    Path("schema.sql").write_text(ddl)
    assert cli("warehouse", "build", "schema.sql", "--out", "env", "--dialect", "sqlite").code == 0
    env = secondweek.load("./env")
    for task in env.tasks(2 * len(env.families), layers="none")[::2]:
        for agent in ("reference", "alternative"):
            assert env.grade(secondweek.rollout(env, task, agent)).reward == 1, (task, agent)


def test_the_kept_folder_still_loads():
    env = secondweek.load(KEPT)
    assert (env.name, len(env.families)) == ("warehouse_shop", 8)


def edited(old, new, file="model.yaml"):
    path = Path(shutil.copytree(KEPT, "env"), file)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return "env"


def test_a_correction_changes_the_environment():
    env = load(edited("    references: {customer_id: customers}\n", ""))
    assert "fanout" not in [family.name for family in env.families]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("version: 1", "version: 2"), "newer secondweek"),
        (('"version": 1', '"version": 2', "schema.json"), "newer secondweek"),
        (("[amount]", "[amont]"), "no column of orders called 'amont'. Try amount"),
        (("[amount]", "[channel]"), "cannot be a measure"),
        (("[amount]", "[amount"), "not valid YAML"),
        (("measures: [amount]", "measure: [amount]"), "Try measures"),
        (("date: ordered_on", "date: channel"), "holds no dates"),
        (("    date: ordered_on\n", ""), "gives no table a `date`"),
        (("    date: ordered_on\n", "    date: ordered_on\n" * 2), "given twice"),
        (("customer_id: customers", "customer_id: clients"), "no table in this file called 'clients'"),
        (("[region]", "[region, email]"), "listed as personal"),
    ],
)
def test_a_slip_in_the_model_is_named(edit, cause):
    with pytest.raises(secondweek.SecondweekError, match=cause):
        load(edited(*edit))
