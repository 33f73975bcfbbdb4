"""Suites of general abilities, which training in an environment must not wear down."""
