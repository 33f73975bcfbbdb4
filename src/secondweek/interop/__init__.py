"""Adapters for other frameworks: one module each, behind the extra of the same name."""

__all__: list[str] = []
