"""Improving an agent from its own scored attempts."""
