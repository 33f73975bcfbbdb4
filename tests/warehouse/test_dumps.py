from datetime import date, datetime

import pytest
from warehouse.support import read

from secondweek import SecondweekError

DUMPS = {
    "postgres": r"""
\connect shop
CREATE FUNCTION f() RETURNS void AS $body$ BEGIN CREATE TABLE not_one (a int); END; $body$ LANGUAGE plpgsql;
CREATE TABLE public.shops (id integer NOT NULL, "Name" character varying(20), tags text[]);
CREATE UNLOGGED TABLE public.sales (id bigint DEFAULT nextval('s'::regclass), outlet integer, sold date,
  amount numeric(10, 2) CHECK (amount > (0)::numeric), note text) PARTITION BY RANGE (sold);
CREATE TABLE public.sales_2024 PARTITION OF public.sales FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');
COPY public.sales_2024 (id, outlet, sold, amount, note) FROM stdin;
1	7	2024-03-01	-9.5	it's; (odd)
\.
INSERT INTO public.sales VALUES (2, 7, '2024-03-02'::date, 3, NULL) ON CONFLICT (id) DO NOTHING;
ALTER TABLE ONLY public.shops ADD CONSTRAINT k PRIMARY KEY (id);
ALTER TABLE ONLY public.sales ADD CONSTRAINT k PRIMARY KEY (id), ADD FOREIGN KEY (outlet) REFERENCES public.shops(id);
ALTER TABLE public.sales ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (START WITH 1);
""",
    "mysql": r"""
/*!40101 SET NAMES utf8 */; # it's a comment
CREATE TABLE `shops` (`id` int(11) NOT NULL AUTO_INCREMENT, `Name` enum('a','b'), `key` text, PRIMARY KEY (`id`));
CREATE TABLE IF NOT EXISTS `sales` (`id` int unsigned, `outlet` int, `sold` date, `amount` decimal(10,2) COMMENT 'a, b',
  `note` text, PRIMARY KEY (`id`), KEY `by_day` (`sold`), UNIQUE KEY `u` (`note`(10)),
  CONSTRAINT `fk` FOREIGN KEY (`outlet`) REFERENCES `shops` (`id`) ON DELETE CASCADE) ENGINE=InnoDB;
LOCK TABLES `sales` WRITE;
INSERT INTO `sales` VALUES (1,7,'2024-03-01',-9.50,'it\'s; (odd)'),(2,7,'2024-03-02',3.00,NULL);
DELIMITER ;;
CREATE TRIGGER t AFTER INSERT ON sales FOR EACH ROW BEGIN
INSERT INTO sales VALUES (9,9,'2024-01-01',9,'no'); END ;;
DELIMITER ;
""",
    "tsql": """
:setvar Name "C:\\it's\\"
IF OBJECT_ID('shops') IS NULL CREATE TABLE [dbo].[shops]([id] [int] IDENTITY(1,1) NOT NULL, [Name] [nvarchar](max),
  CONSTRAINT [k] PRIMARY KEY CLUSTERED ([id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]) ON [PRIMARY]
GO
CREATE TABLE dbo.sales (id int PRIMARY KEY, outlet int, sold date, amount money, note nvarchar(40))
GO
CREATE PROCEDURE p AS BEGIN CREATE TABLE #t (a int); CREATE TABLE not_one (a int); END
GO
INSERT [dbo].[sales] ([id], [outlet], [sold], [amount], [note])
  VALUES (1, 7, CAST(N'2024-03-01' AS Date), -9.5, N'it''s; (odd)')
INSERT [dbo].[sales] VALUES (2, 7, '2024-03-02', 3, NULL)
ALTER TABLE [dbo].[sales] ADD CONSTRAINT d DEFAULT (0) FOR [amount]
ALTER TABLE [dbo].[sales] WITH CHECK ADD CONSTRAINT [fk] FOREIGN KEY([outlet]) REFERENCES [dbo].[shops] ([id])
""",
    "snowflake": """
create or replace transient table DB.PUBLIC.shops cluster by (id) (id NUMBER(38,0) primary key, "Name" VARIANT);
create or replace TABLE sales (id NUMBER(38,0) autoincrement start 1 increment 1, outlet NUMBER references shops(id),
  sold DATE, amount NUMBER(10,2) WITH MASKING POLICY p, note VARCHAR(16777216) COMMENT 'x', primary key (id));
insert into sales values (1, 7, to_date('2024-03-01'), -9.5, 'it''s; (odd)'), (2, 7, '2024-03-02', 3, null);
""",
    "bigquery": """
CREATE TABLE `my-project.shop.shops` (id INT64, Name STRUCT<a INT64, b ARRAY<STRUCT<c STRING, d DATE>>>,
  PRIMARY KEY (id) NOT ENFORCED);
CREATE OR REPLACE TABLE my-project.shop.sales (id INT64 OPTIONS(description="it's, so"), outlet INT64, sold DATE,
  amount FLOAT64, note STRING, PRIMARY KEY (id) NOT ENFORCED,
  FOREIGN KEY (outlet) REFERENCES shop.shops(id) NOT ENFORCED) PARTITION BY sold OPTIONS(labels=[("a", "b")]);
INSERT INTO shop.sales VALUES (1, 7, DATE '2024-03-01', -9.5, "it's; (odd)"), (2, 7, '2024-03-02', 3, NULL);
""",
}


@pytest.mark.parametrize("dialect", DUMPS)
def test_each_dialect_gives_the_same_tables_keys_and_rows(dialect, tmp_path):
    (tmp_path / "dump.sql").write_text(DUMPS[dialect])
    model, rows, catalogue = read("dump.sql")
    assert (list(model.tables), catalogue.unreadable) == (["shops", "sales"], {})
    sales = model.tables["sales"]
    assert (sales.key, sales.date, sales.measures) == (("id",), "sold", ("amount",))
    assert sales.references == {"outlet": ("shops", "id")}
    assert sorted(rows["sales"]) == [(1, 7, date(2024, 3, 1), -9.5, "it's; (odd)"), (2, 7, date(2024, 3, 2), 3, None)]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("CREATE TABLE lost AS SELECT 1;", "lists no columns"),
        ("CREATE TABLE lost (LIKE kept);", "no columns"),
        ("CREATE TABLE lost (a int, b text", "not closed"),
        ("CREATE TABLE lost (a int, A int);", "two columns"),
        ("INSERT INTO lost VALUES (1);", "no CREATE TABLE"),
        ("CREATE TABLE lost (a int); INSERT INTO lost VALUES (1, 2);", "2 values for 1"),
        ("CREATE TABLE lost (a int);\nCOPY lost FROM stdin;\n1\n", "cut short"),
    ],
)
def test_a_table_that_cannot_be_read_is_named(statement, cause, tmp_path):
    (tmp_path / "dump.sql").write_text(f"CREATE TABLE kept (at timestamp);\n{statement}")
    model, _, catalogue = read("dump.sql")
    assert list(model.tables) == ["kept"]
    assert cause in catalogue.unreadable["lost"]


def test_a_table_that_a_stray_quote_swallows_is_named(tmp_path):
    (tmp_path / "dump.sql").write_text(
        "CREATE TABLE kept (at date);\nPRINT it's;\nCREATE TABLE lost (a int);\nPRINT 'a';"
    )
    assert "lost is left out" in read("dump.sql")[2].notes[0]


def test_tables_of_one_name_keep_their_schemas(tmp_path):
    sql = "CREATE TABLE a.t (at timestamp); CREATE TABLE b.t (n int); INSERT INTO a.t VALUES ('2024-01-02 03:04');"
    (tmp_path / "dump.sql").write_text(sql)
    assert read("dump.sql")[1] == {"a.t": [(datetime(2024, 1, 2, 3, 4),)], "b.t": []}


def test_an_unknown_dialect_is_refused(tmp_path):
    (tmp_path / "dump.sql").write_text(DUMPS["mysql"])
    with pytest.raises(SecondweekError, match="no dialect called 'oracle'"):
        read("dump.sql", dialect="oracle")


@pytest.mark.parametrize(
    "view",
    [
        "CREATE VIEW public.recent AS SELECT 1;",
        "create or replace secure materialized view recent as select 1;",
        "/*!50001 CREATE ALGORITHM=UNDEFINED */\n/*!50001 VIEW `recent` AS select 1 */;",
        "CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`%` SQL SECURITY DEFINER VIEW `recent` AS select 1;",
    ],
)
def test_a_view_is_not_dropped_in_silence(view, tmp_path):
    (tmp_path / "dump.sql").write_text(f"CREATE TABLE view (a int);\n{view}\n")
    assert read("dump.sql")[2].notes == ["dump.sql: Its views are left out, as they are not run: recent."]
