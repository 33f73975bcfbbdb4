from pathlib import Path

import pytest

import secondweek
from secondweek._scaffold.columns import typed
from secondweek._tables import read_table

PLAIN = "id,name,city,amount\n1,Zoë,Oslo,2.50\n2,Bob,Rome,3.00\n"
ROWS = [["1", "Zoë", "Oslo", "2.50"], ["2", "Bob", "Rome", "3.00"]]


@pytest.mark.parametrize(
    "raw",
    [
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        *(PLAIN.replace(",", separator).encode() for separator in (";", "\t", "|", ", ")),
        *(PLAIN.replace("\n", end).encode() for end in ("\r\n", "\r", ",\n", "\n \n", "\n,,,\n")),
        *((top + PLAIN).encode() for top in ("Orders, by day\n\n", "Orders,,,\nExported,2026-01-02\n", "Who,,What,\n")),
        ("sep=;\n" + PLAIN.replace(",", ";")).encode(),
        PLAIN.replace("ë", "e\u0308").encode(),
        PLAIN.replace("2,Bob", "id,name,city,amount\n2,Bob").encode(),
        f"{PLAIN}Total,,,5.50\n".encode(),
        f"```csv\n{PLAIN}```\n".encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(raw):
    Path("t.csv").write_bytes(raw)
    table = read_table(Path("t.csv"))
    assert (table.columns, table.rows) == (["id", "name", "city", "amount"], ROWS)


@pytest.mark.parametrize(
    ("name", "text", "columns", "rows"),
    [
        ("t.csv", ",name\n0,Ann\n1,Bob\n", ["", "name"], [["0", "Ann"], ["1", "Bob"]]),
        ("t.csv", "a,,c\nx,y,z\n", ["a", "", "c"], [["x", "y", "z"]]),
        ("t.csv", 'a,b\n"x;\n""y""",\n', ["a", "b"], [['x;\n"y"', ""]]),
        ("t.csv", "Staff\nid,name\n1,Ann\n", ["id", "name"], [["1", "Ann"]]),
        ("t.csv", ",name,city\n0,Ann,Oslo\n", ["", "name", "city"], [["0", "Ann", "Oslo"]]),
        ("t.csv", "name,2025,city\nAnn,x,Oslo\n", ["name", "2025", "city"], [["Ann", "x", "Oslo"]]),
        ("t.csv", "name\nAnn\n", ["name"], [["Ann"]]),
        ("t.csv", "a;b\n1,5;2,5\n3,5;4\n", ["a", "b"], [["1,5", "2,5"], ["3,5", "4"]]),
        ("t.tsv", 'a\tb\n"Hi" he said\t2\n', ["a", "b"], [['"Hi" he said', "2"]]),
        ("t.json", '{"next": null, "data": [{"a": 1}, {"b": [2]}]}', ["a", "b"], [[1, None], [None, [2]]]),
        ("t.json", '{"columns": ["a"], "data": [[1]]}', ["a"], [[1]]),
        ("t.jsonl", '{"a": "x\u2028y"}\n\n{"a": 2}', ["a"], [["x\u2028y"], [2]]),
    ],
)
def test_shapes(name, text, columns, rows):
    Path(name).write_text(text, "utf-8")
    table = read_table(Path(name))
    assert (table.columns, table.rows) == (columns, rows)


def test_an_encoding_that_cannot_be_told_is_refused():
    Path("t.csv").write_bytes("a,b\n1,Москва\n".encode("cp1251"))
    with pytest.raises(secondweek.SecondweekError, match="line 2, is not UTF-8"):
        read_table(Path("t.csv"))


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("amount", ["1,250.50", "(7.25)", "3-", "\u22121", "n/a", ""], [125050, -725, -300, -100, None, None]),
        ("amount", ["1.250,50", "1\u00a0000,5"], [125050, 100050]),
        ("paid", ["$5", "-$0.07"], [500, -7]),
        ("price", [19.99, 0.1 + 0.2], [1999, 30]),
        ("amount_cents", ["1250"], [1250]),
        ("total_items", ["3", "4.0"], [3, 4]),
        ("weight", ["1.5", "2e3"], [1.5, 2000.0]),
        ("name", [" Zoë\u00a0Ann\0"], ["Zoë Ann"]),
        ("branch", ["007", "12"], ["007", "12"]),
        ("customer_id", [12.0, None], ["12", None]),
        ("card", ["4111111111111111"], ["4111111111111111"]),
        ("country", ["NA", "NO"], ["NA", "NO"]),
        ("day", ["31/01/2026", "02/03/2026"], ["2026-01-31", "2026-03-02"]),
        ("day", ["1/31/2026", "2/3/2026"], ["2026-01-31", "2026-02-03"]),
        ("tags", [["é"], {"a": 1}], ['["é"]', '{"a": 1}']),
    ],
)
def test_columns_that_are_clear(name, cells, values):
    column = typed(name, cells, ";")
    assert (column.values, column.doubt) == (values, "")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("day", ["01/02/2026"]),
        ("amount", ["1.250"]),
        ("amount", ["$1.00", "€1.00"]),
        ("hosts", ["1", "2", "#REF!"]),
        ("order_id", ["1.23457E+15"]),
    ],
)
def test_a_column_in_doubt_is_kept_as_written_and_flagged(name, cells):
    column = typed(name, cells, ";")
    assert column.values == cells
    assert column.doubt


def test_tables_become_a_world_in_which_the_sources_ids_can_be_found(cli):
    Path("Order.csv").write_text("ID,ref,Group,group,_x,,名前,Amount,amount_cents\n007,R1,a,b,c,d,e,1.50,9\n", "utf-8")
    Path("order.json").write_text('[{"id": "007"}]')
    for name in ("notes", "sqlite_master", "notes_about"):
        Path(f"{name}.csv").write_text("id,text\n007,x\n")
    assert cli("new", "mine", "--table", *sorted(Path().iterdir())).code == 0
    env = secondweek.load("./mine")
    world = env._situation(env.tasks(2)[0]).scene.world
    tables = ("order", "order_2", "notes_2", "table_sqlite_master", "notes_about_2")
    found = [world.find(table, id="007")[0] for table in tables]
    assert len({row.pop("ref") for row in found}) == len(tables)
    texts = {"id": "007", "source_ref": "R1", "group": "a", "group_2": "b", "x": "c", "column_6": "d", "名前": "e"}
    assert found[0] == texts | {"amount_cents": 150, "amount_2_cents": 9}
