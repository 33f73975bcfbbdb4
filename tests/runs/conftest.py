from runs.support import shop  # noqa: F401
