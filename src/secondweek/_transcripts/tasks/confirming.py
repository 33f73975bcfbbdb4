"""Marks drafted goals as confirmed. Only those are played."""

from collections.abc import Collection
from pathlib import Path

from secondweek._errors import SecondweekError
from secondweek._runs.files import replacing
from secondweek._transcripts.tasks.stored import GOALS, Goals, as_text, open_file


def confirm(
    folder: Path, *, everything: bool, groups: Collection[str], episodes: Collection[int], but: Collection[int]
) -> tuple[Goals, list[int]]:
    """The goals, and the episodes that this call confirmed. Those in `but` end up unconfirmed."""
    file = open_file(folder / GOALS, Goals)
    known = sorted({goal.group for goal in file.goals.values()})
    for group in (group for group in groups if group not in known):
        raise SecondweekError(f"{folder} has no group {group!r}. It has {', '.join(known)}.")
    for episode in (episode for episode in (*episodes, *but) if episode not in file.goals):
        raise SecondweekError(f"{folder} has no goal for episode {episode}. List them by giving the folder alone.")
    newly = []
    for episode, goal in file.goals.items():
        is_chosen = episode in episodes or ((everything or goal.group in groups) and not goal.is_doubtful)
        newly += [episode] * (is_chosen and not goal.confirmed and episode not in but)
        goal.confirmed = (goal.confirmed or is_chosen) and episode not in but
    if newly or but:
        with replacing(folder / GOALS) as draft:
            draft.write(as_text(file).encode())
    return file, newly
