"""Worlds with known answers. `python tests/measure/simulating.py` prints the table in docs/measuring.md."""

import itertools

import numpy as np
from scipy import stats

from secondweek import _measure
from secondweek._measure.ranking import Agreement

TRIES = 4
# The chance of success at each kind of pair, and how common that kind is.
WORLDS = {
    "all alike": ([0.5], [1]),
    "nearly always": ([0.99], [1]),
    "nearly never": ([0.02], [1]),
    "all or nothing": ([0, 1], [0.3, 0.7]),
    "spread": ([0.1, 0.5, 0.9], [0.3, 0.3, 0.4]),
    "rare hard pairs": ([0.05, 0.95], [0.08, 0.92]),
}


def cases(rng, world, pairs):
    """For each figure, its estimate from one simulated run, and the truth. A tenth of the episodes are void."""
    chances, shares = map(np.array, WORLDS[world])
    chance = rng.choice(chances, pairs, p=shares)[:, None, None]
    shape, truth = (pairs, 2, TRIES), shares @ chances
    won, later = ((rng.random(shape) < p).astype(float) for p in (chance, 0.8 * chance))
    scored = rng.random(shape) > 0.1
    of_episode, of_task = np.indices(shape)[0][scored], np.repeat(np.arange(pairs), 2)
    tries, successes = scored.sum(2).ravel(), (won * scored).sum(2).ravel()
    tokens = rng.gamma(4, 0.25, (pairs, 1, 1)) * rng.gamma(4, 0.25, shape) * np.where(won, 1000, 3000)
    return {
        "rate": (_measure.mean(won[scored], of_episode), truth),
        "pass^3": (_measure.mean(_measure.pass_hat_k(tries, successes, 3), of_task), shares @ chances**3),
        "pass@3": (_measure.mean(_measure.pass_at_k(tries, successes, 3), of_task), 1 - shares @ (1 - chances) ** 3),
        "paired difference": (_measure.paired_difference(won[scored], later[scored], of_episode), -0.2 * truth),
        "gain less gain": (
            _measure.difference(*(_gain(rng, chances, shares, pairs, kept) for kept in (0.5, 0.9))),
            -0.4 * truth,
        ),
        "tokens per success": (
            _measure.cost_of_success(tokens[scored], won[scored], of_episode),
            (1000 * truth + 3000 * (1 - truth)) / truth,
        ),
    }


def _gain(rng, chances, shares, pairs, kept):
    chance = rng.choice(chances, pairs, p=shares)
    return _measure.paired_difference(rng.random(pairs) < chance, rng.random(pairs) < kept * chance, range(pairs))


def coverage(world, pairs, trials):
    """Of the trials that gave an interval, the share in which it held the truth."""
    rng = np.random.default_rng([pairs, list(WORLDS).index(world)])
    held = {}
    for _ in range(trials):
        for name, (estimate, truth) in cases(rng, world, pairs).items():
            if estimate.interval:
                held.setdefault(name, []).append(estimate.interval[0] <= truth <= estimate.interval[1])
    return {name: np.mean(hits) for name, hits in held.items()}


def agreement_coverage(points, trials, correlations=(0.3, 0.8)):
    """How often the interval holds the true advantage of the second score. Kendall's tau of normals is known."""
    rng, held = np.random.default_rng(points), 0
    weak, strong = (2 / np.pi * np.arcsin(each) for each in correlations)
    for _ in range(trials):
        outcome = rng.normal(size=points)
        scores = [r * outcome + np.sqrt(1 - r**2) * rng.normal(size=points) for r in correlations]
        low, high = Agreement(outcome, dict(zip("ab", scores, strict=True)), [range(points)]).gain("a", "b").interval
        held += low <= strong - weak <= high
    return held / trials


def naive_coverage(world, pairs, trials):
    """Of an exact binomial interval that takes each episode as independent."""
    rng, held = np.random.default_rng(0), 0
    for _ in range(trials):
        estimate, truth = cases(rng, world, pairs)["rate"]
        low, high = stats.binomtest(round(estimate.value * estimate.n), estimate.n).proportion_ci()
        held += low <= truth <= high
    return held / trials


if __name__ == "__main__":
    sizes = (3, 10, 50, 300)
    found = {key: coverage(*key, 1000) for key in itertools.product(WORLDS, sizes)}
    print("Lowest coverage over the worlds, at", sizes, "pairs")
    for name in found["spread", 50]:
        print(f"{name:20}", *(f"{min(found[world, n][name] for world in WORLDS):.3f}" for n in sizes))
    print("Ignoring pairs, 'spread', 50 pairs:", naive_coverage("spread", 50, 1000))
    print("Advantage in agreement, 8 and 20 points:", *(agreement_coverage(n, 500) for n in (8, 20)))
