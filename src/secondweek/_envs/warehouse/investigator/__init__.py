"""The reference investigator. It sees a warehouse only through queries, so it works alike on made and real data.

Faults in the data are looked for first, since any of them would mislead the search for a real change.
"""

from ..causes import Conclusion
from . import levels, missing, moves, renames, repeats, segments
from .probe import Ask, Probe, Question, Session

__all__ = ["Ask", "Probe", "Question", "Session", "explain"]

_TESTS = (
    repeats.new_fanout,
    repeats.duplicate_load,
    renames.own_category_renamed,
    missing.missing_days,
    moves.nothing_to_compare,
    moves.no_load_was_due,
    levels.unit_change,
    renames.any_category_renamed,
    missing.missing_segment,
    repeats.standing_fanout,
    moves.mix_shift,
    segments.segment_change,
)


def explain(probe: Probe) -> Conclusion:
    for test in _TESTS:
        if found := test(probe):
            return found
    return moves.noise_or_unsettled(probe)
