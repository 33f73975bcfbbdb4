"""Runs an agent's commands in bubblewrap: no network, none of the host's data or variables, and hard limits."""

from secondweek.sandbox._running import Limits, Ran, require, run

__all__ = ["Limits", "Ran", "require", "run"]
