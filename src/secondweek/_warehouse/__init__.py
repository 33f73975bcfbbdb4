"""Reads a user's warehouse, works out its model, and investigates its real data."""
