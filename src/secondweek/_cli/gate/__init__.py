"""secondweek gate"""

import typer

from secondweek._cli.gate import checks, ledger, releases, revisions, training

app = typer.Typer(
    help="Let an environment into training only with a review, a preflight and a canary. Exit 1 is a refusal.",
    rich_markup_mode=None,
    no_args_is_help=True,
)
app.command()(ledger.init)
app.command()(revisions.status)
app.command()(revisions.submit)
app.command()(revisions.diff)
app.command()(revisions.review)
app.command()(checks.preflight)
app.command()(checks.canary)
app.command()(checks.override)
app.command()(checks.second)
app.command()(releases.promote)
app.command()(releases.freeze)
app.command()(releases.thaw)
app.command()(releases.recall)
app.command()(releases.rollback)
app.command()(releases.recertify)
app.command()(training.ask)
app.command()(training.record)
app.command()(training.lineage)
app.command()(training.debt)
app.command()(revisions.restore)
app.command()(ledger.policy)
app.command()(ledger.log)
app.command()(ledger.verify)
