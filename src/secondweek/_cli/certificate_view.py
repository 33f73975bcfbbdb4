"""A certificate as text."""

from secondweek._certify.certificate import Certificate, Check
from secondweek._cli.estimate_view import signed, with_interval
from secondweek._cli.terminal import figure, inert, paragraph, say, table

_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}
_MARKS = {"pass": "ok", "fail": "FAIL", "inconclusive": "unsure", None: ""}


def print_certificate(certificate: Certificate) -> None:
    before, after = certificate.runs[0]
    say(inert(certificate.headline), _COLOURS[certificate.result], bold=True)
    say(inert(f"{before.agent.name} -> {after.agent.name}"))
    say(f"Gain {signed(certificate.gain_estimate)}. Intervals are 95%, from {certificate.pairs} pair(s).")
    if spent := sum(training.tokens for training in certificate.trainings):
        say(f"Training used {spent:,} tokens to reach this agent.")
    say()
    table([("", "", "before", "after", "change [interval]", "", ""), *map(_row, certificate.checks)])
    if certificate.limits:
        say("\nWhat it does not show:", bold=True)
    for limit in certificate.limits:
        paragraph("  ", limit)


def _row(check: Check) -> tuple[str, ...]:
    if check.change is None:
        figures = ("", "", "")
    elif check.name == "tokens":
        figures = (f"{check.before:,.0f}", f"{check.after:,.0f}", with_interval(check.change, "+,.0f"))
    else:
        figures = (figure(check.before), figure(check.after), signed(check.change))
    return check.where, check.name, *figures, _MARKS[check.result], check.message
