"""Writes a guard around a grader, and tests of its findings."""
