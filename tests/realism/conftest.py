from runs.support import cli, shop  # noqa: F401
