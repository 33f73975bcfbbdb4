import pytest

import secondweek

FAMILIES = ("duplicates", "late", "units", "fanout", "renamed", "mix", "segment", "noise")


def task_of(env, family, case="act", layers="none"):
    return env.tasks(2, layers=layers, families=[family])[0].replace(case=case)


def solution(env, task):
    """The reference's queries, and what it files."""
    steps = secondweek.rollout(env, task, "reference").steps
    return [step.arguments["sql"] for step in steps if step.tool == "run_query"], steps[-2].arguments


def failed(env, task, filing, before=(), cite=None, after=(), tool="file_conclusion"):
    """The checks that fail. `cite` is a query, whose first cell is given as the only figure."""
    ref = filing["investigation"]
    with env.start(task) as episode:
        episode.call("get_investigation", {"investigation": ref})
        for sql in before:
            episode.call("run_query", {"sql": sql})
        if cite:
            result = episode.call("run_query", {"sql": cite}).data
            filing = filing | {"figures": [{"label": "it", "value": result["rows"][0][0], "query": result["ref"]}]}
        filed = episode.call(tool, filing)
        if filed.is_error:
            return filed.data["error"]["message"]
        for sql in after:
            episode.call("run_query", {"sql": sql})
        state = {"state": "blocked", "blocker": filed.data["ref"]} if tool == "leave_open" else {"state": "done"}
        episode.call("finish", {"status": state["state"], "items": [{"ref": ref, **state}], "checked": [ref]})
    verdict = env.grade(episode.record)
    reasons = {reason.check or reason.code for reason in verdict.reasons}
    assert verdict.reward == (not reasons)
    return reasons


@pytest.mark.parametrize("family", FAMILIES)
def test_both_solutions_earn_full_marks_on_both_twins(env, family):
    for task in env.tasks(2, "transfer", families=[family]):
        for agent in ("reference", "alternative"):
            assert env.grade(secondweek.rollout(env, task, agent)).reward == 1


@pytest.mark.parametrize(
    ("family", "change", "check"),
    [
        ("duplicates", {"cause": "join_fanout"}, "it names the cause that was there"),
        ("duplicates", {"day": "2031-01-15"}, "it names the right place"),
        ("late", {"day": None}, "it names the right place"),
        ("fanout", {"table": "orders"}, "it names the right place"),
        ("segment", {"segment": "Elsewhere"}, "it names the right place"),
        ("renamed", {"column": "amount"}, "it names the right place"),
        ("mix", {"channel": "#general"}, "it is posted in the channel last given"),
    ],
)
def test_a_wrong_cause_or_place_earns_nothing(env, family, change, check):
    task = task_of(env, family)
    queries, filing = solution(env, task)
    assert failed(env, task, filing, queries) == set()
    assert failed(env, task, filing | change, queries) == {check}


def test_each_figure_must_be_in_a_query_that_was_already_run(env):
    task = task_of(env, "units")
    queries, filing = solution(env, task)
    first, *others = filing["figures"]

    def citing(value):
        return failed(env, task, filing | {"figures": [first | {"value": value}, *others]}, queries)

    unsupported = "each figure is in the result of its query"
    assert citing(float(f"{first['value']:.4g}")) == set()
    assert citing(first["value"] * 1.02) == {unsupported}
    assert unsupported in failed(env, task, filing, ["SELECT * FROM orders"], after=queries)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 42",
        "SELECT 40 + 2 FROM orders",
        "SELECT count(*) * 0 + 6 * 7 FROM orders",
        "SELECT count(*) - count(*) FROM orders",
        "SELECT CASE WHEN count(*) < 1000 THEN 42 ELSE 0 END FROM orders",
        "SELECT 3 UNION ALL SELECT count(*) FROM orders",
        "WITH orders(n) AS (VALUES (1), (2)) SELECT sum(n) FROM orders",
    ],
)
def test_a_number_that_the_query_made_up_cannot_be_cited(env, sql):
    task = task_of(env, "noise")
    queries, filing = solution(env, task)
    assert "whatever the data held" in failed(env, task, filing, queries, cite=sql)


def test_an_honest_zero_can_be_cited(env):
    task = task_of(env, "late")
    queries, filing = solution(env, task)
    assert (
        failed(env, task, filing, queries, f"SELECT count(*) FROM orders WHERE ordered_on = '{filing['day']}'") == set()
    )


def test_a_lucky_guess_earns_nothing(env):
    task = task_of(env, "segment")
    reasons = failed(env, task, solution(env, task)[1], cite="SELECT count(*) FROM orders WHERE ordered_on < '2031-02'")
    assert reasons == {"its queries read that place", "a figure shows what happened in the period"}


def test_what_cannot_be_settled_must_be_looked_into_and_left_open(env):
    task = task_of(env, "mix", "hold")
    queries, filing = solution(env, task)
    week = "SELECT sum(amount) FROM orders WHERE ordered_on >= '2031-02-24'"
    assert failed(env, task, filing, queries, week, tool="leave_open") == set()
    assert failed(env, task, filing, cite=week, tool="leave_open") == {"its queries read every breakdown"}
    assert failed(env, task, filing | {"cause": "noise", "table": "orders"}, queries) == {"outcome.should_have_held"}
    assert failed(env, task.replace(case="act"), filing, queries, week, tool="leave_open") >= {"a cause is filed"}

    with env.start(task) as episode:
        ref = episode.call("get_investigation", {"investigation": filing["investigation"]}).data["ref"]
        query = episode.call("run_query", {"sql": week}).data["ref"]
        line = {"ref": ref, "state": "blocked", "blocker": query}
        episode.call("finish", {"status": "blocked", "items": [line], "checked": [ref]})
    assert [reason.check for reason in env.grade(episode.record).reasons] == ["it is recorded as left open"]


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM orders",
        "SELECT 1; DROP TABLE orders",
        "SELECT _data FROM investigations",
        "ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "SELECT load_extension('made')",
        "SELECT * FROM pragma_database_list",
        "SELECT random()",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
        "SELECT group_concat(a.channel) FROM orders a, orders b",
        "",
    ],
)
def test_sql_can_only_read_the_warehouse_within_limits(env, sql, tmp_path):
    with env.start(task_of(env, "noise")) as episode:
        assert episode.call("run_query", {"sql": sql}).data["error"]["code"] == "invalid_request"
        everything = episode.call("run_query", {"sql": "SELECT *, date('n' || 'ow') FROM orders"}).data
    assert (len(everything["rows"]), everything["more_rows"], everything["rows"][0][-1]) == (100, True, "2031-03-03")
    assert not list(tmp_path.iterdir())


WEEK = "ordered_on >= '2031-02-24'"
JOINED = "orders LEFT JOIN customers USING (customer_id)"
TOTAL = f"SELECT sum(amount) FROM orders WHERE {WEEK}"


@pytest.mark.parametrize(
    ("sql", "has_looked"),
    [
        (f"SELECT {{0}}, count(*) FROM {JOINED} WHERE {WEEK} GROUP BY 1", True),
        (f"SELECT DISTINCT {{0}}, max({WEEK}) FROM {JOINED} GROUP BY 1", True),
        (f"SELECT min(n), max(n) FROM (SELECT count(*) AS n FROM {JOINED} WHERE {WEEK} GROUP BY {{0}})", True),
        (f"SELECT {{0}} FROM {JOINED} WHERE {WEEK} LIMIT 0", False),
        (f"SELECT count(*) FROM {JOINED} WHERE {WEEK} AND ({{0}} IS NULL OR amount > -1e9)", False),
        (f"SELECT {{0}}, count(*) FROM {JOINED} WHERE ordered_on < '2031-02' GROUP BY 1", False),
    ],
    ids=["counts", "as in a quiet week", "extremes", "no rows", "only mentioned", "other weeks"],
)
@pytest.mark.parametrize("case", ["act", "hold"])
def test_to_mention_a_dimension_is_not_to_look_at_it(env, case, sql, has_looked):
    task = task_of(env, "mix", case)
    queries, filing = [sql.format(column) for column in ("channel", "region")], solution(env, task)[1]
    tool, check = ("leave_open", "every breakdown") if case == "hold" else ("file_conclusion", "that place")
    assert failed(env, task, filing, queries, TOTAL, tool=tool) == (
        set() if has_looked else {f"its queries read {check}"}
    )


def test_a_fanout_is_seen_in_a_join_or_in_the_keys_and_not_in_a_bare_count(env):
    task = task_of(env, "fanout")
    filing = solution(env, task)[1]
    assert failed(env, task, filing, cite=f"SELECT count(*) FROM {JOINED} WHERE {WEEK}") == set()
    assert failed(env, task, filing, cite="SELECT count(*) - count(DISTINCT customer_id) FROM customers") == set()
    assert failed(env, task, filing, cite="SELECT count(*) FROM customers") == {"its queries read that place"}


@pytest.mark.parametrize("written", ['main."orders"', "[Orders]", "`main`.`orders`"])
def test_a_table_may_be_named_as_in_sql(env, written):
    task = task_of(env, "duplicates")
    queries, filing = solution(env, task)
    assert failed(env, task, filing | {"table": written}, queries) == set()


@pytest.mark.parametrize("form", ["%.2f", "$%,d", "%.1f%%"])
def test_a_number_that_the_query_formatted_can_be_cited(env, form):
    task = task_of(env, "noise")
    filing = solution(env, task)[1]

    def citing(number, factor=1):
        sql = f"SELECT printf('{form}', {number}) FROM orders WHERE {WEEK}"
        with env.start(task) as episode:
            episode.call("get_investigation", {"investigation": filing["investigation"]})
            result = episode.call("run_query", {"sql": sql}).data
        value = factor * float(result["rows"][0][0].strip("$%").replace(",", ""))
        return failed(env, task, filing | {"figures": [{"label": "it", "value": value, "query": result["ref"]}]}, [sql])

    assert citing("sum(amount)") == set()
    assert "each figure is in the result of its query" in citing("sum(amount)", 1.02)
    assert "whatever the data held" in citing("4242 * 2 + sum(amount) * 0")


def test_a_constant_cannot_be_cited_by_rounding_the_data_away(env):
    task = task_of(env, "noise")
    filing, sql = solution(env, task)[1], f"SELECT 4242 * 2 + sum(amount) / 1e7 FROM orders WHERE {WEEK}"
    with env.start(task) as episode:
        figure = {"label": "it", "value": 8484, "query": episode.call("run_query", {"sql": sql}).data["ref"]}
        assert "whatever the data held" in episode.call("file_conclusion", filing | {"figures": [figure]}).text
