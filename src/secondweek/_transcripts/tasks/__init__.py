"""Regression tasks made from logged conversations, and the environment that plays them."""
