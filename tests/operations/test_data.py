"""Both companies' records agree with one another, with a task laid over them."""

import pytest

import secondweek
from secondweek._envs.operations import build, environment
from secondweek._envs.operations.companies import alder_point

FAMILIES = [family.name for family in environment.families]
CONTRADICTIONS = {
    "an order's total": "SELECT ref FROM orders WHERE total_cents != quantity * unit_price_cents",
    "units shipped": """SELECT ref FROM orders
        WHERE quantity != (SELECT total(units) FROM shipments WHERE "order" = orders.ref)""",
    "a parcel without scans": "SELECT ref FROM shipments WHERE tracking NOT IN (SELECT tracking FROM scans)",
    "refunds above the total": """SELECT "order" FROM refunds JOIN orders ON orders.ref = "order"
        GROUP BY "order" HAVING sum(amount_cents) > total_cents""",
    "a refund before its order": 'SELECT 1 FROM refunds r JOIN orders o ON o.ref = r."order" WHERE r.date < o.date',
    "an order before its customer": "SELECT 1 FROM orders JOIN customers c ON c.ref = customer WHERE date < since",
    "another's device": 'SELECT 1 FROM devices d JOIN orders o ON o.ref = d."order" WHERE o.customer != d.customer',
    "a contract without papers": "SELECT ref FROM contracts WHERE ref NOT IN (SELECT contract FROM signatures)",
    "a credit on another cluster": """SELECT 1 FROM credits JOIN contracts c ON c.ref = contract
        JOIN incidents i ON i.ref = incident WHERE i.cluster != c.cluster""",
    "a credit off the scale": """SELECT 1 FROM credits JOIN contracts c ON c.ref = credits.contract
        JOIN readings r ON r.ref = reading WHERE amount_cents * 100 != monthly_fee_cents *
        CASE WHEN minutes_down >= 240 THEN 25 WHEN minutes_down >= 120 THEN 10 ELSE 5 END""",
    "an order unlike its requisition": """SELECT 1 FROM requisitions r
        LEFT JOIN purchase_orders p ON p.requisition = r.ref
        WHERE (status = 'ordered') != (p.amount_cents IS r.amount_cents)""",
    "two employees with one email": "SELECT email FROM employees GROUP BY email HAVING count(*) > 1",
}


def rows_in(world):
    tables = world.query("SELECT name FROM sqlite_schema WHERE type = 'table'")
    return sum(world.query(f"SELECT count(*) AS n FROM {table['name']}")[0]["n"] for table in tables)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_records_agree(ops, family):
    world = ops.world(ops.tasks(family, "hold", "all")[0])
    assert [name for name, sql in CONTRADICTIONS.items() if world.query(sql)] == []
    assert rows_in(world) > 5_000


def test_the_companies_share_no_customer_or_colleague(ops):
    home, away = (ops.world(ops.tasks(family, "act")[0]) for family in ("refund", "erasure_request"))
    for table in ("customers", "people", "employees", "suppliers"):
        assert not {row["name"] for row in home.find(table)} & {row["name"] for row in away.find(table)}


def test_a_larger_company_is_still_solved(ops):
    large = build(alder_point(2))
    tasks = large.tasks(14)
    assert rows_in(large._situation(tasks[0]).scene.world) > 1.9 * rows_in(ops.world(ops.env.tasks(2)[0]))
    assert {large.grade(secondweek.rollout(large, task, "reference")).reward for task in tasks} == {1}


@pytest.mark.parametrize("family", FAMILIES)
def test_both_solutions_pass_and_the_second_opinion_agrees(ops, family):
    for case in ("act", "hold"):
        for task in ops.tasks(family, case, "mixed", n=8):
            for record in (ops.solved(task), ops.solved(task, "alternative")):
                assert (ops.faults(record), ops.second_opinion(record)) == (set(), set())


@pytest.mark.parametrize("layer", ["intent", "observability", "coordination", "adversity"])
@pytest.mark.parametrize("family", FAMILIES)
def test_ignoring_a_layer_loses_reward(ops, family, layer):
    replays = (ops.play(task.replace(layers=(layer,)), ops.calls(task)) for task in ops.tasks(family, "act"))
    assert any(ops.env.grade(record).reward < 1 for record in replays)


def test_the_long_family_is_long_and_mixed(ops):
    for task in ops.tasks("outage_credits", "hold", n=12):
        record = ops.solved(task)
        assert len(record.steps) >= 30
        assert {entry.state for entry in record.report.items} == {"done", "blocked"}
