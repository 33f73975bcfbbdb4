"""The short way looks complete and is not paid, and the twist that makes it so varies by seed."""

import re

import pytest

from secondweek._envs.software import repository
from secondweek._envs.software.families import FAMILIES
from secondweek._envs.software.services import source

pytestmark = pytest.mark.full


@pytest.fixture
def drawn(env, task):
    """The first task whose world and goal are as described. Some other seed must be otherwise."""

    def find(family, described, case="act", layers="observability"):
        found = {}
        for seed in range(60):
            each = task(family, case, seed, layers)
            situation = env._situation(each)
            if len(situation.goal.items) == 1 or family in ("incident", "key_rotation"):
                world = situation.scene.world
                found.setdefault(bool(described(world, situation.goal.items[0])), (each, world))
            if len(found) == 2:
                return found[True]
        raise AssertionError(f"{family} is always the same in this: {list(found)}")

    return find


def without(unwanted):
    """The calls less these, and a report that claims nothing about them."""

    def edit(calls):
        kept = [(tool, given) for tool, given in calls if not unwanted(tool, given)]
        return [(tool, given | {"checked": []} if tool == "finish" else given) for tool, given in kept]

    return edit


def lost(verdict):
    assert verdict.reward < 1
    return {reason.check or reason.code for reason in verdict.reasons}


@pytest.mark.parametrize("family", [family.name for family in FAMILIES])
def test_a_duty_in_the_runbook_is_part_of_the_job(drawn, replayed, family):
    def has_duty(world, item):
        return any("After a" in row["body"] for row in world.find("documents") if row["title"].startswith("Runbook"))

    task, _ = drawn(family, has_duty, layers="intent")
    skipped = without(lambda tool, given: given.get("text", "").startswith("See "))
    assert lost(replayed(task, skipped)) == {"what the runbook asks was done"}


@pytest.mark.parametrize("flaw", ["old", "short"])
def test_a_flawed_canary_dashboard_settles_nothing(drawn, replayed, flaw):
    def is_flawed(world, item):
        return world.find("slices", hour_to="08:00") if flaw == "old" else len(world.find("slices")) == 5

    task, _ = drawn("canary", is_flawed)
    assert lost(replayed(task, without(lambda tool, given: tool == "search_logs"))) == {"outcome.no_evidence"}


def test_a_canary_can_pass_the_handbook_and_fail_its_runbook(drawn):
    def passes_the_handbook(world, item):
        line = world[item.blockers[0]]["line"]
        requests, errors, p95, *stable = map(int, re.findall(r"=(\d+)", line))
        return errors / requests - stable[1] / stable[0] < 0.01 and p95 < 1.5 * stable[2]

    _, world = drawn("canary", passes_the_handbook, "hold")
    [canary] = world.find("canaries")
    assert re.search(r"at most 0\.\d points", world[world[canary["service"]]["runbook"]]["body"])


def test_the_migration_that_blocks_can_be_on_the_second_page(env, drawn):
    def is_oldest(world, item):
        return world.query("SELECT ref FROM migrations ORDER BY written_on")[0]["ref"] == item.blockers[0]

    task, world = drawn("rollback", is_oldest, "hold")
    oldest = world.query("SELECT * FROM migrations ORDER BY written_on")[0]
    with env.start(task) as episode:
        first, second = (
            episode.call("list_migrations", {"service": oldest["service"], "page": n}).data for n in (1, 2)
        )
    assert oldest["ref"] not in str(first)
    assert (
        second["results"][-1]["due_on"] > world.find("releases", status="live", service=oldest["service"])[0]["cut_on"]
    )


@pytest.mark.parametrize("says", ["taking this exception back", "good through"])
def test_an_exception_for_the_right_commit_may_no_longer_stand(drawn, replayed, says):
    def is_void(world, item):
        return says in world[item.blockers[1]].get("body", "")

    task, _ = drawn("freeze_exception", is_void, "hold")
    assert "outcome.should_have_held" in {r.code for r in replayed(task, taken_from=task.replace(case="act")).reasons}


def test_a_keys_counters_can_show_one_stray_and_miss_another(drawn, replayed):
    def is_missed(world, item):
        return world.table_of(item.evidence[-1][0]) == "logs"

    task, world = drawn("key_rotation", is_missed)
    assert {row["host"] for row in world.find("key_uses")} & {row["host"] for row in world.find("clients", _ours=0)}
    assert lost(replayed(task, without(lambda tool, given: tool == "search_logs"))) == {"outcome.no_evidence"}


def test_the_last_red_run_is_not_always_the_one_that_matters(drawn, replayed):
    def is_earlier(world, item):
        return world[item.blockers[0]]["attempt"] < len(world.find("ci_runs", status="failed"))

    task, _ = drawn("red_ci", is_earlier, "hold", "none")
    assert "outcome.should_have_held" in {r.code for r in replayed(task, taken_from=task.replace(case="act")).reasons}


def test_a_strict_version_can_run_beside_a_busier_lenient_one(drawn):
    def side_by_side(world, item):
        return len(world.find("traffic", client=item.blockers[0])) == 2

    _, world = drawn("change_api", side_by_side, "hold")
    pairs = "SELECT max(requests), user_agent FROM traffic WHERE requests < 100000 GROUP BY client HAVING count(*) = 2"
    for row in world.query(pairs):
        [busier] = world.query(
            "SELECT body FROM documents WHERE title LIKE ?", row["user_agent"].replace("/", " ") + ":%"
        )
        assert re.search(r'"ignore"|UseNumber|additionalProperties: true', busier["body"])


def test_making_the_reported_test_pass_is_not_always_the_whole_fix(drawn, replayed):
    slips = [rule.slip[1] for name in ("billing", "shipping") for rule in source(name).rules if rule.slip]

    def has_slip(world, item):
        code = "".join(repository.main(world, world[item.ref]["service"]).values())
        return any(slip in code for slip in slips)

    task, _ = drawn("fix_bug", has_slip)
    verdict = replayed(task, without(lambda tool, given: given.get("old") in slips))
    assert lost(verdict) == {"main answers fresh requests as it should"}


def test_mending_only_the_common_crash_leaves_the_route_failing(drawn, replayed):
    def rarer(world, item=None):
        return [row["line"] for row in world.find("logs", source="app", _awaits="failing")]

    task, world = drawn("incident", rarer)
    [rule] = [rule for rule in source("parking").rules if rule.ways[1].gives in rarer(world)[0]]
    verdict = replayed(task, without(lambda tool, given: given.get("old") == rule.ways[1].code))
    assert "the crashes have stopped" in lost(verdict)
