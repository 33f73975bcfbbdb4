"""One file with a run's summary and its worst episodes. It has no script, and loads nothing."""

import base64
import hashlib
import math

from markupsafe import Markup

from secondweek._analysis import Follower, is_ablation, read_ablation
from secondweek._analysis.ablating import ARMS
from secondweek._errors import SecondweekError
from secondweek._view.episode.story import story
from secondweek._view.listing import worst
from secondweek._view.opened import SAMPLE, OpenRun
from secondweek._view.rendering import render, static

_EPISODES = 10


def open_alone(where: str) -> OpenRun:
    followed = Follower(where)
    return OpenRun(followed.run.path.resolve().name, followed)


def standalone(run: OpenRun) -> tuple[str, list[str]]:
    """The page, and warnings of what had to be left out of it."""
    path, stories, ablation, left_out = run.followed.run.path.resolve(), [], None, []
    for row in worst(run, _EPISODES):
        try:
            stories.append(story(run, row))
        except SecondweekError as error:
            left_out.append(str(error))
    if path.name in ARMS and is_ablation(path.parent):
        try:
            ablation = read_ablation(path.parent, lambda arm: run.followed if arm == path else Follower(arm))
        except SecondweekError as error:
            left_out.append(str(error))
    style = static("style.css")
    html = render(
        "standalone.html",
        served=False,
        run=run,
        scanned=run.scanned(SAMPLE, math.inf),
        ablation=ablation,
        stories=stories,
        # Whoever is sent the file has no use for the sender's folders.
        warnings=[each.replace(str(path), path.name) for each in (*run.report.warnings, *left_out)],
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )
    return html, left_out
