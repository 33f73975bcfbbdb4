"""Runs in the grader's own interpreter (Python 3.10 or later): the standard library and relative imports only."""
