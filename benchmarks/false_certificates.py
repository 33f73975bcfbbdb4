"""How often `certify` passes an agent that has not changed, and one that has, in simulated trials.

Each pair has its own chance of success. An episode is the reference's with that chance, and else an idle one.
"""

import argparse
import random
import tempfile
from pathlib import Path

from secondweek import _runs
from secondweek._certify.coverage import Evidence
from secondweek._certify.judging import judge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    trials = parser.parse_args().trials
    print("pairs  true gain  passed")
    with tempfile.TemporaryDirectory() as folder:
        for pairs in (20, 100):
            runs = {}
            for agent in ("reference", "idle"):
                wanted = _runs.Settings("finance", agent, 2 * pairs, split="heldout", layers="none")
                runs[agent] = _runs.run(wanted, Path(folder, f"{agent}-{pairs}"), workers=1).run
            for gain in (0.0, 0.2):
                passed = simulate(runs["reference"], runs["idle"], gain, trials)
                print(f"{pairs:<6} {gain:<10} {passed} of {trials}")


def simulate(good: _runs.Run, bad: _runs.Run, gain: float, trials: int) -> int:
    episodes = list(zip(_runs.Follower(good).rows, _runs.Follower(bad).rows, strict=True))
    before, after = _runs.Follower(good), _runs.Follower(good)
    draw, passed = random.Random(0), 0
    for _ in range(trials):
        chances = {won.pair: draw.uniform(0.1, 0.8) for won, _ in episodes}
        for side, more in ((before, 0), (after, gain)):
            side._rows = {won.id: won if draw.random() < chances[won.pair] + more else lost for won, lost in episodes}
        passed += judge(Evidence([(before, after)]), Path()).result == "pass"
    return passed


if __name__ == "__main__":
    main()
