"""Writes a new environment's project: a working example, or starting files made from what its author has."""
