from pathlib import Path

import pytest

from secondweek._audit.foreign.manifest.entries import entries_in

FORMS = {
    "list.yaml": "- {name: a, target: 'strict.py:grade', timeout: 2.5}\n- tasks\n",
    "named.yml": "targets:\n  a: {target: 'strict.py:grade', timeout: 2.5}\n  tasks: tasks\n",
    "m.json": '{"targets": [{"name": "a", "target": "strict.py:grade", "timeout": "2.5"}, "tasks"]}',
    "m.jsonl": '{"name": "a", "target": "strict.py:grade", "timeout": 2.5}\n\n{"target": "tasks"}\n',
    "m.toml": '[[targets]]\nname = "a"\ntarget = "strict.py:grade"\ntimeout = 2.5\n[[targets]]\ntarget = "tasks"\n',
    "m.csv": "\ufeffName;Grader;Timeout\r\na; strict.py:grade ;2,5\r\n\r\n;tasks;\r\n",
}


def entries(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return entries_in(Path(name), {}, set())


@pytest.mark.parametrize("name", FORMS)
def test_every_form_reads_alike(name):
    assert [(each.name, each.target, each.own, each.fault) for each in entries(name, FORMS[name])] == [
        ("a", "strict.py:grade", {"timeout": 2.5}, ""),
        ("tasks", "tasks", {}, ""),
    ]


def test_a_pattern_is_spread_and_no_two_entries_share_a_name():
    found = entries("m.txt", "# ours\n*.py:grade\nloose.py:grade\nabsent/*\n")
    assert [each.name for each in found] == ["loose.py:grade", "strict.py:grade", "loose.py:grade (2)", "absent/*"]
    assert "Nothing matches" in found[-1].fault


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("{target: a, exampels: rows.jsonl}", "Did you mean `examples`?"),
        ("{target: a, timeout: soon}", "a number of seconds"),
        ("{target: a, memory: '4,096'}", "plain digits"),
        ("{name: a}", "no `target`"),
        ("{target: a, path: b}", "given twice"),
    ],
)
def test_a_bad_entry_costs_only_itself(row, fault):
    good, bad = entries("m.yaml", f"- tasks\n- {row}\n")
    assert good.fault == "" and bad.fault.startswith("In entry 2") and fault in bad.fault


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("absent.yaml", None, "absent.yaml"),
        ("m.yaml", "targets: []", "lists no targets"),
        ("m.yaml", "targets:\n  - [a\n", "not valid YAML"),
        ("m.yaml", "targets:\n  a: one\n  a: two\n", "line 3"),
        ("m.yaml", "timeout: -1\ntargets: [a]", "`timeout` is -1"),
        ("m.yaml", "- !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("m.json", '{"targets": ["a",', "m.json"),
        ("m.toml", "[[targets", "not valid TOML"),
        ("m.csv", "prompt,reference\na,b\n", "has a `target`"),
        ("strict.py", None, "is not a manifest"),
    ],
)
def test_a_bad_manifest_is_refused_with_its_cause(cli, name, text, cause):
    if text is not None:
        Path(name).write_text(text)
    ran = cli("audit", "--manifest", name)
    assert ran.code == 2 and cause in " ".join(ran.err.split())
    assert not Path(".secondweek").exists()


def test_results_never_replace_the_manifest(cli):
    Path("a.json").write_text(text := '[{"name": "a", "target": "tasks"}]')
    assert cli("audit", "--manifest", "a.json", "--out", ".").code == 2
    assert Path("a.json").read_text() == text
