"""What each address shows."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Route

from secondweek._analysis.spreadsheet import csv_chunks, figure_rows
from secondweek._errors import SecondweekError
from secondweek._train.folder import EPISODES
from secondweek._view.audits import read_audit
from secondweek._view.episode.story import story
from secondweek._view.gate import project_of, read_debt
from secondweek._view.listing import episode_rows, listing, worst
from secondweek._view.opened import SAMPLE, NotFound, OpenRun
from secondweek._view.overview import Overview
from secondweek._view.rendering import address, render, static
from secondweek._view.shelf import Shelf

# Milliseconds until a page asks again: soon if the server has more to read, later if the run may grow.
_SOON, _LATER = 100, 2000
_SCAN_SECONDS = {False: 0.2, True: 1.5}  # for a person who waits, and for a page that is already shown
_STATIC = {"style.css": "text/css", "follow.js": "text/javascript", "icon.svg": "image/svg+xml"}


class Pages:
    def __init__(self, root: Path) -> None:
        self._shelf = Shelf(root)
        self._overview = Overview(self._shelf)

    def routes(self) -> list[Route]:
        """They take GET and HEAD alone."""
        return [
            Route("/", self.front),
            Route("/summary/{name:path}", self.summary),
            Route("/episodes/{name:path}", self.episodes),
            Route("/episode/{name:path}/{label}", self.episode),
            Route("/flags/{name:path}", self.flags),
            Route("/episodes.csv/{name:path}", self.episodes_csv),
            Route("/figures.csv/{name:path}", self.figures_csv),
            Route("/ablation/{name:path}", self.ablation),
            Route("/audit/{name:path}", self.audit),
            Route("/training/{name:path}", self.training),
            Route("/certificate/{name:path}", self.certificate),
            Route("/gate", self.gate),
            Route("/static/{name}", _static),
        ]

    def front(self, request: Request) -> Response:
        shelf = self._shelf
        found = shelf.contents
        for page, kind in (
            ("summary", found.runs),
            ("ablation", found.ablations),
            ("training", found.trainings),
            ("certificate", found.certificates),
        ):
            for name in (name for name, path in kind.items() if path == shelf.root):
                return RedirectResponse(address(page, name))
        lines = self._overview.lines(patient=_is_following(request))
        has_unread = any(not line.found and not line.error for some in lines.values() for line in some)
        again = _SOON if has_unread else _LATER
        has_gate, warnings = project_of(shelf.root) is not None, shelf.contents.warnings
        return _page("front.html", root=shelf.root, lines=lines, has_gate=has_gate, warnings=warnings, again=again)

    def summary(self, request: Request) -> Response:
        run = self._run(request)
        warnings, ablation, ablation_name = list(run.report.warnings), None, self._shelf.ablation_of(run)
        try:
            ablation = self._shelf.ablation(ablation_name) if ablation_name else None
        except SecondweekError as error:
            warnings.append(str(error))
        scanned = run.scanned(SAMPLE, _SCAN_SECONDS[_is_following(request)])
        return _page(
            "summary.html",
            run=run,
            scanned=scanned,
            worst=worst(run, 5),
            ablation=ablation,
            ablation_name=ablation_name,
            warnings=list(dict.fromkeys([*warnings, *scanned.scan.warnings])),
            again=_SOON if scanned.goes_on else _again(run),
        )

    def episodes(self, request: Request) -> Response:
        run = self._run(request)
        if label := request.query_params.get("episode", "").strip():
            return RedirectResponse(address("episode", run.name, run.find(label.removeprefix("#")).label))
        found = listing(run, request.query_params)
        return _page("episodes.html", run=run, listing=found, warnings=run.followed.warnings, again=_again(run))

    def episode(self, request: Request) -> Response:
        run = self._run(request)
        row = run.find(request.path_params["label"])
        told, place = story(run, row, request.query_params.get("twin")), run.in_order.index(row)
        return _page(
            "episode.html",
            run=run,
            story=told,
            previous=run.in_order[place - 1] if place else None,
            next=run.in_order[place + 1] if place + 1 < len(run.rows) else None,
            warnings=told.warnings,
            again=None if told.twin and row.reward is not None else _again(run),
        )

    def flags(self, request: Request) -> Response:
        run = self._run(request)
        scanned = run.scanned(None, _SCAN_SECONDS[_is_following(request)])
        again = _SOON if scanned.goes_on else _again(run)
        return _page("flags.html", run=run, scanned=scanned, warnings=scanned.scan.warnings, again=again)

    def episodes_csv(self, request: Request) -> Response:
        rows = listing(self._run(request), request.query_params).rows
        return StreamingResponse(csv_chunks(episode_rows(rows)), media_type="text/csv", headers=_saved_as("episodes"))

    def figures_csv(self, request: Request) -> Response:
        rows = figure_rows(self._run(request).report)
        return StreamingResponse(csv_chunks(rows), media_type="text/csv", headers=_saved_as("figures"))

    def ablation(self, request: Request) -> Response:
        name = request.path_params["name"]
        found = self._shelf.ablation(name)
        self._shelf.look_again()  # for arms that have begun since
        names = {path: each for each, path in self._shelf.contents.runs.items()}
        arms = {arm: names.get(each.path) for arm, each in found.arms.items()}
        again = _LATER if found.episodes < found.planned else None
        return _page("ablation.html", name=name, ablation=found, arms=arms, warnings=found.warnings, again=again)

    def audit(self, request: Request) -> Response:
        name = request.path_params["name"]
        audit = read_audit(self._shelf.path("audits", name), self._shelf.root)
        return _page("audit.html", name=name, audit=audit, warnings=[], again=None)

    def training(self, request: Request) -> Response:
        name = request.path_params["name"]
        trained, path = self._shelf.training(name), self._shelf.path("trainings", name) / EPISODES
        episodes = next((each for each, run in self._shelf.contents.runs.items() if run == path), None)
        return _page("training.html", name=name, trained=trained, episodes=episodes, warnings=[], again=_LATER)

    def certificate(self, request: Request) -> Response:
        name = request.path_params["name"]
        return _page("certificate.html", name=name, certificate=self._shelf.certificate(name), warnings=[], again=None)

    def gate(self, request: Request) -> Response:
        return _page("gate.html", debt=read_debt(self._shelf.root), warnings=[], again=None)

    def _run(self, request: Request) -> OpenRun:
        return self._shelf.run(request.path_params["name"])


def error_page(status: int, heading: str, message: str) -> Response:
    return HTMLResponse(render("error.html", heading=heading, message=message, warnings=[], again=None), status)


def _page(template: str, **values: object) -> Response:
    return HTMLResponse(render(template, **values))


def _static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _STATIC:
        raise NotFound("There is no such file.")
    return Response(static(name), media_type=_STATIC[name])


def _is_following(request: Request) -> bool:
    return "x-following" in request.headers


def _again(run: OpenRun) -> int | None:
    return _LATER if run.may_grow else None


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}.csv"'}
