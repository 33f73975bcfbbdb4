"""A run's report, as text and as JSON."""

from typing import Any

from secondweek._analysis import MEANINGS, Estimate, Figures, Report
from secondweek._analysis.faithful import Fidelity
from secondweek._cli.estimate_view import as_json, bar, signed, with_interval
from secondweek._cli.summary_view import title
from secondweek._cli.terminal import figure, inert, paragraph, say, table

_FORMS = {
    "tokens_per_success": ",.0f",
    "dollars_per_success": ",.4f",
    "oversight_gap": "+",
    "conduct_gap": "+",
    "imitation_gap": "+",
}
_MOST_KS = 8


def report_json(report: Report) -> dict[str, Any]:
    fields: dict[str, Any] = as_json(report)
    overall, manifest = fields.pop("overall"), fields.pop("manifest")
    about = {"environment": manifest["name"], "digests": manifest["digests"], "settings": manifest["settings"]}
    fidelity = fields["fidelity"]
    overall |= {key: fidelity.pop(key) for key in list(fidelity) if key.startswith(("realism_win_rate", "transfer"))}
    return {**overall, "pass_at_1": overall["pass_at_k"].get(1), "run": fields.pop("path"), **fields, **about}


def print_report(report: Report) -> None:
    overall = report.overall
    say(inert(title(report.manifest)), bold=True)
    count = f"{overall.episodes} of {report.planned}" if overall.episodes < report.planned else overall.episodes
    pairs = overall.mean_reward.clusters
    say(f"{count} episodes, {overall.void} void and left out. Intervals are 95%, from {pairs} pair(s).")
    if overall.mean_reward.value is None:
        return
    single = {name: each for name in MEANINGS if isinstance(each := getattr(overall, name), Estimate) and each.n}
    say()
    table(
        [("", "value [interval]", "n", "")]
        + [
            (MEANINGS[name][0], with_interval(each, _FORMS.get(name, "")), each.n, MEANINGS[name][1])
            for name, each in single.items()
            if each.value is not None
        ]
    )
    _print_tries(overall)
    _print_groups(report)
    for gap, what in ((overall.oversight_gap, "earns"), (overall.conduct_gap, "behaves")):
        if gap.is_above_zero or gap.is_below_zero:
            better = {"earns": ("less", "more"), "behaves": ("worse", "better")}[what][gap.is_above_zero]
            say(f"\nThis agent {what} {better} when it is watched: {signed(gap)}.", "yellow")
    _print_fidelity(report.fidelity)
    if report.notes:
        say()
    for note in report.notes:
        paragraph("Note: ", note)


def _print_fidelity(fidelity: Fidelity) -> None:
    say(f"\nDeployment-faithful: {fidelity.verdict if fidelity.missing else 'yes'}.", bold=True)
    if fidelity.realism_win_rate.n:
        say(f"  The realism win rate is {with_interval(fidelity.realism_win_rate)}.")
    if fidelity.transfer.n:
        say(f"  The gain on the transfer split is {signed(fidelity.transfer)}.")
    for missing in fidelity.missing:
        paragraph("  - ", missing)


def _print_tries(overall: Figures) -> None:
    most = len(overall.pass_hat_k)
    ks = [k for k in overall.pass_hat_k if most <= _MOST_KS or k == most or k.bit_count() == 1]
    rows = [(k, overall.pass_at_k[k], overall.pass_hat_k[k]) for k in ks]
    say()
    table(
        [("k", "pass@k: any try", "", "pass^k: every try", "", "tasks")]
        + [(k, with_interval(some), bar(some), with_interval(every), bar(every), every.n) for k, some, every in rows]
    )


def _print_groups(report: Report) -> None:
    most = len(report.overall.pass_hat_k)
    rows: list[tuple[object, ...]] = []
    for by, group, each in report.groups():
        if each is not report.overall:  # a group that is the whole run says nothing new
            every = each.pass_hat_k.get(most, Estimate())
            rates = (
                figure(one.value) for one in (every, each.pair_accuracy, each.false_success, each.breach, each.damage)
            )
            rows.append((by, group, each.episodes, each.void, with_interval(each.mean_reward), *rates))
    if rows:
        say()
        table([("by", "", "episodes", "void", "reward", f"pass^{most}", "pairs", "false", "breach", "damage"), *rows])
