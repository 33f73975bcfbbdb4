from gate.support import cli, folder, team  # noqa: F401
