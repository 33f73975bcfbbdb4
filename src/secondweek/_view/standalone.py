"""Pages to send to someone: a run's summary with its worst episodes, or a certificate. They load nothing."""

import base64
import hashlib
import math

from markupsafe import Markup

from secondweek._analysis import Follower, is_ablation, read_ablation
from secondweek._analysis.ablating import ARMS
from secondweek._certify.certificate import Certificate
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
    html = _render_alone(
        "standalone.html",
        run=run,
        scanned=run.scanned(SAMPLE, math.inf),
        ablation=ablation,
        stories=stories,
        # Whoever is sent the file has no use for the sender's folders.
        warnings=[each.replace(str(path), path.name) for each in (*run.report.warnings, *left_out)],
    )
    return html, left_out


def certificate_page(certificate: Certificate) -> str:
    return _render_alone("certificate_alone.html", certificate=certificate, warnings=())


def _render_alone(template: str, **values: object) -> str:
    style = static("style.css")
    style_hash = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return render(template, served=False, style=Markup(style), style_hash=style_hash, **values)
