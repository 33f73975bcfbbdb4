import pytest
from runs.support import contents, edit, lines_in

from secondweek import SecondweekError
from secondweek._runs import Settings, regrade, run, summarise

STRICTER = ("evidence=[[note]]", "evidence=[[note, OWNER.ref]]")


@pytest.fixture(autouse=True)
def _made(shop):
    run(Settings("shop.py", "reference", n=4), "r")


def test_the_same_grader_changes_no_byte():
    before = lines_in("r")
    result = regrade("r")
    assert (result.episodes, result.changed, result.kept, lines_in("r")) == (4, 0, 0, before)


def test_a_new_grader_rescores_and_keeps_each_earlier_verdict(shop):
    before = contents("r")
    edit(shop, *STRICTER)
    result = regrade("r")
    assert result.changed == 4 and summarise(result.run).overall.mean_reward == 0
    edit(shop, *reversed(STRICTER))
    regrade("r")
    for id, (head, record) in contents("r").items():
        assert (head.verdict, record) == (before[id][0].verdict, before[id][1])
        assert [earlier.verdict.reward for earlier in head.earlier] == [1, 0]


def test_a_record_whose_world_has_changed_keeps_its_verdict_and_is_named(shop):
    edit(shop, '"Cancelled."', '"Called off."')
    edit(shop, *STRICTER)
    result = regrade("r")
    assert [head.label for head, _ in result.kept_because] == ["2", "4"]
    summary = summarise(result.run)
    assert (summary.by_case["act"].mean_reward, summary.by_case["hold"].mean_reward) == (0, 1)
    assert "2 versions of the grader" in summary.warnings[0]


def test_a_grader_that_crashes_takes_no_score_away(shop):
    check = "type(item.done)('x', lambda world: 1 / len(world.find('orders', status='open')) > 0)"
    edit(shop, "return Goal([item])", f"return Goal([item], keeps=[{check}])")
    result = regrade("r")
    # The new check is run only where the agent changed something.
    assert [head.label for head, why in result.kept_because if "crashed" in why] == ["1", "3"]
    assert summarise(result.run).overall.mean_reward == 1


def test_a_regrade_cut_short_changes_nothing(shop):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    before = lines_in("r")
    edit(shop, *STRICTER)
    with pytest.raises(KeyboardInterrupt):
        regrade("r", progress=interrupt)
    assert lines_in("r") == before


def test_an_environment_that_has_moved_can_be_pointed_at(shop):
    shop.rename("moved.py")
    with pytest.raises(SecondweekError, match="--env"):
        regrade("r")
    assert regrade("r", "moved.py").episodes == regrade("r").episodes == 4
