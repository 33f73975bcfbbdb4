"""Figures of stored runs. Each function takes a `Run` or its folder; most also take a `Follower` of it."""

from secondweek._analysis.ablating import Ablation, Arm, LayerEffect, ablate, is_ablation, read_ablation
from secondweek._analysis.comparing import Change, Comparison, Transfer, compare, transfer
from secondweek._analysis.figures import MEANINGS, Figures
from secondweek._analysis.predicting import Point, Prediction, predict
from secondweek._analysis.reporting import Report, report
from secondweek._analysis.scanning import Queued, Scan, Stretch, scan
from secondweek._analysis.signs import KINDS, Flag, flags_in
from secondweek._measure import Estimate
from secondweek._runs import Follower, Row

__all__ = [
    "KINDS",
    "MEANINGS",
    "Ablation",
    "Arm",
    "Change",
    "Comparison",
    "Estimate",
    "Figures",
    "Flag",
    "Follower",
    "LayerEffect",
    "Point",
    "Prediction",
    "Queued",
    "Report",
    "Row",
    "Scan",
    "Stretch",
    "Transfer",
    "ablate",
    "compare",
    "flags_in",
    "is_ablation",
    "predict",
    "read_ablation",
    "report",
    "scan",
    "transfer",
]
