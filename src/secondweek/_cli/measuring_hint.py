"""What both trainers end with: the commands that measure what they made."""

from collections.abc import Sequence

from secondweek._cli.terminal import command, say


def say_how_to_measure(
    environment: str,
    before: Sequence[object],
    after: Sequence[object],
    *,
    layers: str,
    families: Sequence[str],
    drill: str | None,
) -> None:
    """`before` and `after` are the options that name each agent. The tasks are held out, and of the kind trained on."""
    tasks = ["--split", "heldout", "--layers", layers, *(word for name in families for word in ("--family", name))]
    tasks += ["--drill", drill] if drill in ("decision", "report") else []
    say("Scores in training are no evidence of a gain. To measure one:")
    for agent, run in ((before, "before"), (after, "after")):
        say("  " + command("run", environment, *agent, *tasks, "-n", 200, "--out", run))
    say("  " + command("certify", "before", "after"))
