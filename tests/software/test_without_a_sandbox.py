import json
import subprocess
import sys

import pytest

from secondweek._envs.software import repository
from secondweek._envs.software.services import source
from secondweek._envs.software.services.inputs import requests
from secondweek.authoring import Invalid

SERVICES = ("billing", "shipping", "parking")


def test_it_loads_and_lists_tasks_but_refuses_to_start(tmp_path):
    script = """
import secondweek
from secondweek._envs.software import environment
task = environment.tasks(2)[0]
environment.digests
try:
    environment.start(task)
except secondweek.SecondweekError as refusal:
    print(refusal)
"""
    ran = subprocess.run([sys.executable, "-c", script], env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert "apt-get install bubblewrap" in ran.stdout, ran.stderr


@pytest.mark.parametrize("name", SERVICES)
def test_each_way_of_each_rule_can_be_edited_into_the_other(name):
    files = {path: text for commit in source(name).commits for path, text in commit["files"].items()}
    for rule in source(name).rules:
        first, second = (way.code for way in rule.ways)
        flipped = files[rule.path].replace(first, second)
        assert (files[rule.path].count(first), flipped.count(second)) == (1, 1), rule.topic
        compile(flipped, rule.path, "exec")


def test_requests_follow_the_seed():
    assert requests("billing", "a") == requests("billing", "a") != requests("billing", "b")


@pytest.mark.parametrize("path", ["../x", "/x", ".git/config", "a/.git/x", "a b", "a\nD b", "a/", "taken/x", "é", ""])
def test_a_repository_takes_only_plain_paths(path):
    with pytest.raises(Invalid):
        repository.check({path: "", "taken": ""})


def test_the_third_service_is_only_in_transfer(env):
    def services(split):
        return {
            row["name"] for task in env.tasks(12, split) for row in env._situation(task).scene.world.find("services")
        }

    assert services("train") == services("heldout") == {"billing", "shipping"}
    assert services("transfer") == {"parking"}


def test_bugs_vary_and_no_commit_holds_the_fix(env):
    bugs = set()
    for task in env.tasks(120, families=["fix_bug"]) + env.tasks(60, "transfer", families=["incident"]):
        world = env._situation(task).scene.world
        for baseline in world.find("baselines"):
            sound, main = json.loads(baseline["sound"]), repository.main(world, baseline["service"])
            [path] = [path for path in sound if sound[path] != main[path]]
            bugs.add(main[path] + sound[path])
            versions = {json.loads(row["_files"]).get(path) for row in repository.commits(world, baseline["service"])}
            assert versions == {None, main[path]}
    assert len(bugs) >= 25
