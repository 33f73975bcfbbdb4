"""Probes for a grader of actions: a solving sequence is replayed, then cut, spoiled, looped and moved."""
