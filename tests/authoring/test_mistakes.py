"""A newcomer's slips, each made in the tutorial's file."""

import re
from pathlib import Path

import pytest
from authoring.tutorial import CODE

import secondweek
from secondweek.testing import assert_sound

DONE = 'sw.exists("it is shipped", "orders", ref=order, status="shipped")'
ALLOW = 'sw.Allow(sw.Rows("orders", ref=order), fields=["status", "carrier"])'
EVIDENCE = "[[written], [spoken]]"
READ = 'desk.require("orders", order) | {"notes": desk.notes(order)}'

IN_A_FAMILY = {
    "column in a check": ('status="shipped"),', 'staus="shipped"),', "orders.staus.*Did you mean 'status'"),
    "table in a check": ('shipped", "orders"', 'shipped", "order"', "table 'order'.*Did you mean 'orders'"),
    "column in a requirement": ("carrier=name", "carier=name", "right carrier.*Did you mean 'carrier'"),
    "column in Rows": ('Rows("orders", ref=', 'Rows("orders", id=', "orders.id.*Use one of: ref, value_cents"),
    "column in fields": ('"status", "carrier"]', '"status", "carier"]', "An Allow names orders.carier.*'carrier'"),
    "fields as text": ('["status", "carrier"]', '"status"', r"fields=\[column"),
    "Rows without Allow": (ALLOW, 'sw.Rows("orders", ref=order)', r"given a Rows. Write Allow\(Rows"),
    "a list for any of": ('status="shipped"),', 'status=["shipped"]),', "or a tuple for any one"),
    "a bare function": (DONE, "lambda world: True", r"given a function.*Check\(name, function\)"),
    "SQL in a check": (
        DONE,
        'sw.Check("gone", lambda w: bool(w.query("SELECT 1 FROM orders WHERE staus = 1")))',
        "“gone” cannot run.*Did you mean 'status'",
    ),
    "a key in a check": (DONE, 'sw.Check("gone", lambda w: w[order]["staus"])', "KeyError: 'staus'. Check the spell"),
    "tool in a check": (DONE, 'sw.called("gone", "shipp")', "tool 'shipp'.*Did you mean 'ship'"),
    "argument in a check": (DONE, 'sw.called("gone", "ship", ordr=order)', "no argument 'ordr'.*'order'"),
    "done by a read": (DONE, 'sw.called("gone", "get_order")', "no harmless read. Add `writes`"),
    "a wrapped call": (DONE, 'sw.Check("x", sw.called("gone", "ship").test)', "Give it to the item itself"),
    "requires not a list": ("requires=carrier.requires(sent_by)", f"requires={DONE}", "must be a list"),
    "item ref": ("sw.Item(\n        order", 'sw.Item(\n        "ORD-1"', "An item names 'ORD-1'.*scene.add"),
    "evidence ref": (EVIDENCE, '[["call"]]', "The evidence names 'call', and no record.*scene.note"),
    "evidence as a row": (EVIDENCE, "[[scene.world[order]]]", r"write row\['ref'\]"),
    "flat evidence": (EVIDENCE, "[written, spoken]", "list of lists"),
    "blockers always": (" if scene.hold else [],", ",", "blockers in the act twin. Write `blockers="),
    "blockers never": ("[written, spoken] if", "[] if", "No item has blockers in the hold twin"),
    "one purpose twice": ('scene.mail("call"', 'scene.mail("Carrier"', "one purpose. Give each"),
    "no request": ("    scene.request(", "    print(", "no request. Call scene.request"),
    "a name for a person": ("scene.request(LEAD", 'scene.request("Noor"', "Pass a Person"),
    "no goal": ("return sw.Goal([item])", "sw.Goal([item])", "returned NoneType.*return Goal"),
    "an item for a list": ("sw.Goal([item])", "sw.Goal(item)", r"Goal\(\[item\]\)"),
    "no NOT NULL value": (', status="open")', ")", "orders.status. Give that column a value"),
    "column in add": ("value_cents=value", "value=value", "no column named value.*'value_cents'"),
    "table in add": ('scene.add("orders"', 'scene.add("order"', "no such table.*Did you mean 'orders'"),
    "a date in a row": ('status="open")', "status=scene.day(1))", r"str\(day\)"),
    "a layer": ('has("observability")', 'has("visibility")', "Use one of intent"),
}
IN_THE_AUDIT = {
    "no writes": (
        'writes="order", irreversible=True, ',
        "",
        r"lacks `writes`.*\n.*\n(.*\n)*  Mend: Write @tool\(writes=",
    ),
    "not JSON": (READ, READ + ' | {"on": date.today()}', r"Mend: Return dicts, lists"),
    "column in a tool": ("update(order, status=", "update(order, staus=", "Mend: Did you mean 'status'"),
    "a solution's key": ('order["value"]) >', 'order["value_cents"]) >', "stops. KeyError.*shows `x_cents` as `x`"),
    "a solution's tool": ('order = me.call("get_order"', 'order = me.call("get_ordr"', "Did you mean get_order"),
    "no close-out": ("    me.finish()\n", "", r"Mend: End the solution with its close-out"),
}
BEFORE_ANY_FAMILY = {
    "bad DDL": ("TEXT NOT NULL, carrier TEXT)", "TEXT NOT NULL, carrier TEXT,)", "not valid SQLite.*Mend the `schema`"),
    "no ref": ("(ref TEXT PRIMARY", "(id TEXT PRIMARY", "needs `ref TEXT PRIMARY KEY`"),
    "a starting row": (', "status": "open"}', "}", "ORD-448203.*orders.status. Give that column a value"),
    "rows not a function": ("lambda: ROWS", "ROWS", "Write `lambda"),
    "today as text": ("date(2026, 3, 2)", '"2026-03-02"', "is a datetime.date"),
    "no brackets": ("@sw.tool()", "@sw.tool", "with its brackets"),
    "no decorator": ("@sw.tool()\n", "", r"Put @tool\(\) above it"),
    "build for a family": ("families=[FAMILY]", "families=[build]", "a list of Family"),
    "a built-in's name": ("get_order", "read_mail", "built-in ones included. Rename it"),
    "syntax": ("def build(scene):", "def build(scene)", r"line \d+ could not be imported. SyntaxError"),
    "no environment": ("environment = sw.Env", "sw.Env", "Add `environment = "),
}


def slipped(old, new):
    assert old in CODE
    code = CODE.replace(old, new)
    Path("parcels.py").write_text(code if "writes=" in code else code.replace("rules=[RULE],", ""))
    return "parcels.py"


@pytest.mark.parametrize("name", IN_A_FAMILY)
def test_a_slip_in_a_family_stops_its_task_from_starting(name):
    old, new, mend = IN_A_FAMILY[name]
    env = secondweek.load(slipped(old, new))
    for _ in range(2):
        with pytest.raises(secondweek.SecondweekError, match=rf"parcels.py, line \d+: family 'dispatch'.*{mend}"):
            for task in env.tasks(2):
                env.start(task)


def test_the_line_is_the_one_at_fault():
    env = secondweek.load(slipped('scene.add("orders"', 'scene.add("order"'))
    with pytest.raises(secondweek.SecondweekError) as raised:
        env.start(env.tasks(2)[0])
    assert "scene.add(" in CODE.splitlines()[int(re.search(r"line (\d+)", str(raised.value))[1]) - 1]


@pytest.mark.parametrize("name", IN_THE_AUDIT)
def test_the_audit_places_a_slip_in_a_tool_or_a_solution(name):
    old, new, mend = IN_THE_AUDIT[name]
    with pytest.raises(AssertionError, match=mend) as raised:
        assert_sound(slipped(old, new), seeds=1, attacks=0)
    assert re.search(r"parcels.py, line \d+: family 'dispatch'", str(raised.value))


@pytest.mark.parametrize("name", BEFORE_ANY_FAMILY)
def test_a_slip_in_the_environment_names_the_file(name):
    old, new, mend = BEFORE_ANY_FAMILY[name]
    with pytest.raises(secondweek.SecondweekError, match=f"parcels.py.*{mend}"):
        assert_sound(slipped(old, new), seeds=1, attacks=0)


def test_a_failed_assertion_shows_the_finding_its_calls_and_its_mend():
    with pytest.raises(AssertionError) as raised:
        assert_sound(Path(slipped("evidence=[", "evidence=[[order], ")), seeds=3, attacks=150)
    assert re.search(
        r"guess_paid/dispatch/act \(high, confirmed\)\n(  .*\n)+    ship \{.*\n(  .*\n)*  Mend: ", str(raised.value)
    )
