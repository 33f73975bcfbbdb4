"""Statistics, as pure functions of arrays. Nothing here knows of runs or episodes."""

from secondweek._measure.estimates import Estimate, cost_of_success, difference, mean, paired_difference
from secondweek._measure.tries import pass_at_k, pass_hat_k

__all__ = ["Estimate", "cost_of_success", "difference", "mean", "paired_difference", "pass_at_k", "pass_hat_k"]
