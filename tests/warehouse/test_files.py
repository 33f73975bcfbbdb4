import gzip
from datetime import date

import duckdb
import pytest
from warehouse.support import read

from secondweek import SecondweekError

ROWS = [(1, date(2024, 3, 1), "Zürich", 1250.5), (2, date(2024, 3, 14), "Genève", -3.25)]
CLEAN = "id,sold_on,city,amount\n1,2024-03-01,Zürich,1250.5\n2,2024-03-14,Genève,-3.25\n"
EXPORTS = {
    "clean": CLEAN.encode(),
    "German": "id;sold_on;city;amount\r\n1;01.03.2024;Zürich;1.250,50\r\n2;14.03.2024;Genève;-3,25\r\n".encode(
        "cp1252"
    ),
    "American": 'id,sold_on,city,amount\n1,3/1/24,Zürich,"$1,250.50"\n2,3/14/24,Genève,($3.25)\n'.encode("utf-8-sig"),
    "titled": f"Sales report\n\n{CLEAN}".replace(",", "\t").encode("utf-16"),
    "named months": "id|sold_on|city|amount\n1|1 Mar 2024|Zürich|1250.5\n2|March 14, 2024|Genève|-3.25\n".encode(),
    "spreadsheet days": CLEAN.replace("2024-03-01", "45352").replace("2024-03-14", "45365").encode(),
    "upper case": CLEAN.replace("id,sold_on,city,amount", "ID,SOLD_ON,CITY,AMOUNT").encode(),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_files_as_people_export_them_give_the_same_rows_and_roles(export, tmp_path):
    (tmp_path / "sales.csv").write_bytes(EXPORTS[export])
    model, rows, _ = read(tmp_path)
    sales = model.tables["sales"]
    assert rows["sales"] == ROWS
    assert [name.lower() for name in (*sales.key, sales.date, *sales.measures)] == ["id", "sold_on", "amount"]


def test_dates_in_doubt_are_not_guessed(tmp_path):
    (tmp_path / "sales.csv").write_text("sold_on,amount\n01/02/2024,1\n03/04/2024,2\n")
    with pytest.raises(SecondweekError, match=r"sales\.sold_on.*--dates dmy"):
        read(tmp_path)
    assert read(tmp_path, dates="dmy")[1]["sales"][0][0] == date(2024, 2, 1)
    assert read(tmp_path, dates="mdy")[1]["sales"][0][0] == date(2024, 1, 2)


def test_a_stray_word_among_numbers_is_named_and_codes_keep_their_zeros(tmp_path):
    lines = [f"0{n},{'TBD' if n == 3 else n}" for n in range(9)]
    (tmp_path / "sales.csv").write_text("\n".join(["branch,amount", *lines]))
    _, rows, catalogue = read(tmp_path)
    assert rows["sales"][3] == ("03", "TBD")
    assert catalogue.notes == ["sales.amount is kept as text, since 'TBD' is not a number."]


def test_values_that_differ_only_by_case_are_named(tmp_path):
    (tmp_path / "sales.csv").write_text("id,status\n1,open\n2,Open\n3,shut\n4,SHUT\n")
    model, _, catalogue = read(tmp_path)
    assert model.tables["sales"].dimensions == ("status",)
    assert "sales.status has values that differ only by case" in catalogue.notes[0]


def test_a_file_with_no_header_needs_its_ddl(tmp_path):
    (tmp_path / "Sales.csv").write_text(CLEAN.partition("\n")[2].replace(",", "|"))
    with pytest.raises(SecondweekError, match="Put a row of column names"):
        read(tmp_path)
    (tmp_path / "schema.sql").write_text("CREATE TABLE sales (id int, sold_on date, city text, amount float);")
    assert read(tmp_path)[1] == {"sales": ROWS}


def test_files_that_cannot_be_read_are_named(tmp_path):
    files = {"sales.csv": CLEAN, "empty.csv": "", "cut.parquet": "PAR1", "book.xlsx": "PK", "README.txt": "Hello"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    model, _, catalogue = read(tmp_path)
    assert (list(model.tables), sorted(catalogue.unreadable)) == (["sales"], ["book.xlsx", "cut", "empty"])


def test_parquet_duckdb_and_compressed_files_give_the_same_rows(tmp_path):
    (tmp_path / "sales.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    with duckdb.connect("shop.duckdb") as db:
        db.execute("CREATE TABLE sales AS FROM 'sales.csv.gz'")
        db.execute("COPY sales TO 'it''s [1].parquet'; COPY sales TO 'sales' (FORMAT parquet, PARTITION_BY id)")
    assert read("sales.csv.gz")[1] == read("shop.duckdb")[1] == {"sales": ROWS}
    assert read("it's [1].parquet")[1] == {"it's [1]": ROWS}
    assert sorted(read("sales")[1]["sales"]) == [(*row[1:], row[0]) for row in ROWS]


def test_a_dbt_project_gives_seeds_models_and_sources(tmp_path):
    files = {
        "dbt_project.yml": "name: shop\nmodels: {shop: {materialized: view}}",
        "seeds/sales.csv": CLEAN,
        "models/daily.sql": "with t as (select day, sum(x) as revenue from {{ ref('sales') }}) select * from t",
        "models/opaque.sql": "select * from {{ ref('sales') }}",
        "models/schema.yml": """
sources:
  - name: crm
    tables: [{name: people, columns: [{name: code, tests: [unique]}, {name: alias, description: PII}]}]
models:
  - name: visits
    columns:
      - {name: who, data_tests: [{relationships: {arguments: {to: "source('crm', 'people')", field: code}}}]}
      - {name: door, tests: [{accepted_values: {values: [front, back]}}]}
""",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    model, rows, catalogue = read(tmp_path)
    assert (set(rows), list(catalogue.unreadable)) == ({"sales", "daily", "people", "visits"}, ["opaque"])
    assert (model.tables["daily"].date, model.tables["daily"].measures) == ("day", ("revenue",))
    assert (model.tables["people"].key, model.tables["people"].personal) == (("code",), ("alias",))
    assert model.tables["visits"].references == {"who": ("people", "code")}
    assert model.tables["visits"].columns["door"].values == ("front", "back")


@pytest.mark.parametrize("name", ["people.csv", "people.csv.gz"])
@pytest.mark.parametrize(
    "row",
    [
        "Zoe {0},{0}@mail.test,x{0}",
        "Zoe {0},x{0},{1}",
        "Zoe {0},x{0},y{0},+47 22 33 44 5{2}",
        "Zoe {0},x{0},y{0},1980-01-1{2}",
    ],
)
def test_a_first_row_of_data_is_never_stored_as_column_names(name, row, tmp_path):
    text = "".join(row.format(letter, ("North", "South")[n % 2], n) + "\n" for n, letter in enumerate("abcdefgh"))
    (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    (tmp_path / "sales.csv").write_text(CLEAN, encoding="utf-8")
    model, _, catalogue = read(tmp_path)
    assert list(model.tables) == ["sales"]
    assert "Put a row of column names above it" in catalogue.unreadable["people"]


def test_a_year_or_a_tick_box_is_a_column_name(tmp_path):
    (tmp_path / "form.csv").write_text("who,team,Other,2024\na,x,Other,1\nb,y,,2\nc,z,Other,3\n")
    assert list(read(tmp_path)[0].tables["form"].columns) == ["who", "team", "Other", "2024"]


def test_tabs_inside_a_cell_are_not_the_separator(tmp_path):
    code = "begin\n" + "\tstep\n" * 30 + "end"
    (tmp_path / "jobs.csv").write_text(f'name,code\na,"{code}"\nb,"{code}"\n')
    assert read(tmp_path)[1]["jobs"] == [("a", code), ("b", code)]
