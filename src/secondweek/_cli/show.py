"""secondweek show"""

from typing import Annotated

from typer import Argument, Option

from secondweek._cli.options import AsJson, Full, RunFolder
from secondweek._cli.terminal import command, figure, print_json, say, shortened, table, warn

_EPISODE = "Its number (7, or 7.2 for a second try), its id, or the start of its id."


def show(
    run: RunFolder,
    episode: Annotated[str | None, Argument(metavar="[EPISODE]", help=_EPISODE)] = None,
    limit: Annotated[int, Option(min=0, help="How many episodes to list, worst first.")] = 10,
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """Show a run, or one episode and where it lost points."""
    from secondweek._cli.episode_view import episode_json, print_episode
    from secondweek._cli.summary_view import head_json, print_summary, summary_json
    from secondweek._runs import open_run, summarise

    opened = open_run(run)
    if episode is not None:
        stored = opened.find(episode)
        record = opened.record(stored)
        if as_json:
            print_json(episode_json(stored.head, record))
        else:
            print_episode(stored.head, record, full=full)
        return

    summary = summarise(opened, worst=limit)
    for warning in summary.warnings:
        warn(warning)
    if as_json:
        print_json(summary_json(opened, summary) | {"worst": [head_json(head) for head in summary.worst]})
        return
    print_summary(opened, summary)
    if not summary.worst:
        return
    rows = []
    for head in summary.worst:
        why = head.verdict.void or ", ".join(dict.fromkeys(reason.code for reason in head.verdict.reasons))
        reward = "void" if head.is_void else figure(head.verdict.reward)
        rows.append((head.label, head.id[:8], head.task.family, head.task.case, reward, shortened(why, 70)))
    say(f"\n{len(rows)} of {summary.overall.episodes} episodes, worst first:", bold=True)
    table([("#", "id", "family", "case", "reward", "why"), *rows])
    say(f"\nNext: {command('show', opened.path, summary.worst[0].label)}")
