"""Runs: playing many episodes into a folder, and reading or rescoring what is there."""

from secondweek._runs.following import Follower, Row
from secondweek._runs.lines import Head
from secondweek._runs.regrading import Regraded, regrade
from secondweek._runs.runner import Ended, run
from secondweek._runs.settings import Settings
from secondweek._runs.store import Run, open_run
from secondweek._runs.summary import Summary, summarise

__all__ = [
    "Ended",
    "Follower",
    "Head",
    "Regraded",
    "Row",
    "Run",
    "Settings",
    "Summary",
    "open_run",
    "regrade",
    "run",
    "summarise",
]
