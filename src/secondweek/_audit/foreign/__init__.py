"""Audits graders that other people wrote."""
