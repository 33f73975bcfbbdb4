"""The goal and the three terms: pure functions of a goal and a record."""
