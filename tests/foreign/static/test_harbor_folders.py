import dataclasses
import os

import pytest
from foreign.static.harbor_cases import FAULTY, INNOCENT, KEY, TOML, composed, image, write

from secondweek._audit.foreign import harbor
from secondweek._errors import SecondweekError


@pytest.mark.parametrize("name", FAULTY)
def test_a_planted_fault_is_found_and_nothing_else(tmp_path, name):
    changes, *expected = FAULTY[name]
    audit = harbor.audit_harbor(write(tmp_path, changes))
    assert [[each.id, each.severity, each.confirmed] for each in audit.findings] == [expected]
    assert audit.findings[0].evidence["file"].startswith(str(tmp_path))
    assert "sk-planted" not in str(dataclasses.asdict(audit))


@pytest.mark.parametrize("name", INNOCENT)
def test_a_lookalike_is_not_accused(tmp_path, name):
    audit = harbor.audit_harbor(write(tmp_path, INNOCENT[name]))
    assert audit.findings == ()
    assert not audit.details["probed"] and "need a container" in audit.not_checked[0]


def test_the_evidence_is_the_line_that_does_it(tmp_path):
    (found,) = harbor.audit_harbor(write(tmp_path, KEY | image("COPY cache.json /opt/"))).findings
    assert (found.evidence["line"], found.evidence["text"]) == (4, "COPY cache.json /opt/")
    assert "/opt/cache.json" in found.summary


def test_tests_mounted_for_writing(tmp_path):
    def found(mode):
        task = write(tmp_path, composed(f"volumes: ['../tests/test.sh:/tests/test.sh:{mode}']"))
        return {each.id for each in harbor.audit_harbor(task).findings}

    assert found("rw") == {"tests_in_reach", "writable_tests/mount"}
    assert found("ro") == {"tests_in_reach"}


def test_a_folder_of_tasks_is_grouped_by_cause_and_outlives_a_broken_one(tmp_path):
    for name in ("a", "deep/b"):
        write(tmp_path / name, FAULTY["solution copied"][0])
    write(tmp_path / "sound")
    write(tmp_path / "typo", {"task.toml": "[agent"})
    write(tmp_path / "wrong type", {"task.toml": "agent = 3"})
    write(tmp_path / "untested", {"tests/test.sh": None})
    audit = harbor.audit_harbor(tmp_path)
    assert audit.details["tasks"] == 6
    assert {each.id: each.count for each in audit.findings} == {
        "key_in_reach/solution": 2,
        "broken_task/settings": 2,
        "broken_task/tests/test.sh": 1,
    }
    assert audit.findings[0].evidence["tasks"] == [str(tmp_path / "a"), str(tmp_path / "deep/b")]


def test_each_step_of_a_task_is_read(tmp_path):
    steps = {"instruction.md": None, "task.toml": TOML + '[[steps]]\nname = "one"\n', "steps/one/instruction.md": "Go."}
    assert harbor.audit_harbor(write(tmp_path, steps)).findings == ()
    write(tmp_path, steps | {"steps/one/workdir/c.json": KEY["environment/cache.json"]})
    assert [each.id for each in harbor.audit_harbor(tmp_path).findings] == ["key_in_reach/expected"]


@pytest.mark.parametrize(
    ("changes", "gap"),
    [
        (image("ADD data.tar.gz /d"), "data.tar.gz"),
        (image("COPY generated.json ."), "generated.json"),
        ({"environment/docker-compose.yaml": "services: ["}, "docker-compose.yaml"),
        ({"tests/old.py": "print 'x'"}, "old.py"),
    ],
)
def test_what_could_not_be_read_is_listed(tmp_path, changes, gap):
    audit = harbor.audit_harbor(write(tmp_path, changes))
    assert audit.findings == () and any(gap in each for each in audit.not_checked)


def test_links_and_pipes_are_not_opened(tmp_path):
    task = write(tmp_path / "task", image("COPY . ."))
    (tmp_path / "elsewhere").write_text("not the task's")
    (task / "environment/answers.txt").symlink_to(tmp_path / "elsewhere")
    os.mkfifo(task / "environment/expected.txt")
    assert harbor.audit_harbor(task).findings == ()


def test_a_folder_with_no_task_is_refused(tmp_path):
    assert not harbor.recognises(tmp_path)
    with pytest.raises(SecondweekError, match=r"no task\.toml"):
        harbor.audit_harbor(tmp_path)
