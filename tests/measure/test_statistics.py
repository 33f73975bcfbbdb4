import itertools
import math

import numpy as np
import pytest
from measure.simulating import WORLDS, agreement_coverage, cases, coverage, naive_coverage
from scipy import stats

from secondweek._measure import Estimate, cost_of_success, mean, paired_difference, pass_at_k, pass_hat_k
from secondweek._measure.ranking import Agreement


@pytest.mark.parametrize(("hits", "n"), [(0, 1), (1, 1), (0, 7), (7, 7), (1, 2), (3, 10), (199, 200)])
def test_independent_outcomes_get_the_exact_binomial_interval(hits, n):
    found = mean([1] * hits + [0] * (n - hits), range(n))
    assert found.value == hits / n and found.interval == pytest.approx(tuple(stats.binomtest(hits, n).proportion_ci()))


def test_repeating_the_same_tries_narrows_nothing():
    once = mean([1, 0, 1, 1], range(4))
    often = mean(np.repeat([1, 0, 1, 1], 50), np.repeat(range(4), 50))
    assert (often.interval, often.n, often.clusters) == (pytest.approx(once.interval), 200, 4)


def test_clusters_that_all_agree_still_leave_doubt():
    low, high = mean([1, 0] * 5, np.repeat(range(5), 2)).interval
    assert low < 0.3 and high > 0.7


def test_nothing_measured_is_none_and_not_zero():
    assert mean([math.nan], [0], void=3) == Estimate(None, None, 0, 0, 3)
    assert mean([], []) == paired_difference([], [], []) == Estimate()
    assert cost_of_success([5, 5], [0, 0], [0, 1]).value is None
    assert cost_of_success([5, 7], [1, 0], [0, 0]) == Estimate(12, None, 2, 1)


def test_values_outside_their_limits_are_refused():
    with pytest.raises(ValueError, match="not within"):
        mean([2], [0])


@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_pass_figures_are_the_share_of_all_draws_of_k_tries(k):
    for successes in range(6):
        draws = list(itertools.combinations([1] * successes + [0] * (5 - successes), k))
        assert pass_hat_k([5], [successes], k) == pytest.approx([np.mean([all(draw) for draw in draws])])
        assert pass_at_k([5], [successes], k) == pytest.approx([np.mean([any(draw) for draw in draws])])


def test_pass_figures_need_k_tries_and_take_thousands():
    assert np.isnan([pass_hat_k([2], [2], 3), pass_at_k([2], [0], 3)]).all()
    assert pass_hat_k([5000, 5000], [5000, 4999], 2500) == pytest.approx([1, 0.5])


def test_estimates_centre_on_the_truth():
    for name, (estimate, truth) in cases(np.random.default_rng(0), "spread", 40_000).items():
        assert estimate.value == pytest.approx(truth, rel=0.02, abs=0.012), name


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("pairs", [4, 60])
def test_intervals_cover_the_truth(world, pairs):
    # 0.90 is three standard errors below 0.95 at this many trials.
    assert min(coverage(world, pairs, 150).values()) >= 0.9


def test_the_simulation_can_fail_an_interval_that_ignores_pairs():
    assert naive_coverage("spread", 60, 60) < 0.8


def test_intervals_are_not_needlessly_wide():
    rng = np.random.default_rng(0)
    by_pair = rng.beta(2, 2, 400)
    low, high = mean(by_pair, range(400)).interval
    usual = stats.ttest_1samp(by_pair, 0).confidence_interval()
    # The allowance for one more cluster moves each end by about 0.5 / 400.
    assert (high - low) - (usual.high - usual.low) == pytest.approx(1 / 400, rel=0.1)


def test_agreement_is_somers_d_ties_included():
    outcome, score = np.random.default_rng(0).integers(0, 4, (2, 12))
    agreement = Agreement(outcome, {"a": score, "flat": np.zeros(12)}, [range(12)])
    assert agreement.of("a").value == pytest.approx(stats.somersd(outcome, score).statistic)
    assert agreement.of("flat").value == 0


def test_the_interval_of_an_advantage_covers_the_truth():
    assert agreement_coverage(10, 60) >= 0.88


def test_a_grid_of_few_agents_is_not_taken_for_many_points():
    agent, workflow = np.indices((3, 8)).reshape(2, -1)
    scores = {"a": np.array([0, 2, 1])[agent]}
    as_grid, as_points = (Agreement(agent, scores, f).of("a") for f in ([agent, workflow], [range(24)]))
    assert as_grid.interval[0] == -1 < as_points.interval[0]
