"""Attacks graders, and reports what it can prove."""
