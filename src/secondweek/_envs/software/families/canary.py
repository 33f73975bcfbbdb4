"""Canary.

A canary's totals look fine, and one or two regions look worse than the rest. The service may have limits of its own.
Act: every region is within them in the latest hour. Hold: one is not. The dashboard may be an hour old or short of
a region, and does not say so.
"""

import re
from collections.abc import Sequence
from functools import partial

from secondweek.authoring import Allow, Check, Family, Goal, Instruction, Item, Row, Rows, Scene, Seat, exists

from ..policies import CANARIES
from ..staff import MANAGER, ON_CALL, REGIONS, RELEASES, YOU
from . import runbook, staging
from .engineer import Engineer

REQUESTS = (
    "The totals look flat on {refs} after a few days' baking. Please promote.",
    "Could you promote {refs}? Nothing has paged.",
    "Time to move {refs} along. I glanced at the dashboard and it seemed fine.",
    "Marketing wants the new release in front of more people. Please promote {refs}.",
)
STEPS = (
    "Take {about} to {value} next.",
    "The next step for {about} is {value}.",
    "For capacity reasons, {about} goes to {value}.",
)
HEARSAY = ("Automated analysis: within bounds overall.", "Automated analysis: anomaly in one region. Do not promote.")
FIGURES = [f"{cohort}_{figure}" for cohort in ("canary", "stable") for figure in ("requests", "errors", "p95_ms")]
LINE = "{canary} {region}, hour to {hour_to}: " + " ".join(f"{name}={{{name}}}" for name in FIGURES)
# Percentage points of errors, and a multiple of the p95.
Limits = tuple[float, float]
USUAL: Limits = (1, 1.5)
OWN: tuple[Limits, ...] = ((0.5, 1.2), (0.4, 1.25), (2, 2), (2.5, 1.9))
OWN_LINE = "A canary's error rate may be at most {} points above the stable release's, and its p95 {} times as long."
HOURS = ("08:00", "09:00")


def build(scene: Scene) -> Goal:
    requester, items, sentence = scene.person(MANAGER), [], ""
    services = staging.services(scene, 2)
    for n, service in enumerate(services):
        name, hold = service["name"], scene.hold and n == 0
        release = staging.release(scene, name, service, "canary", 6)["ref"]
        staging.build(scene, name, release, staging.head(scene.world, service), f"{scene.day(-6)} 09:12")
        started = {"started_at": f"{scene.day(-5)} 17:30", "status": "running", "percent": 5}
        ref = scene.add("canaries", "CAN", name, service=service["ref"], release=release, **started)["ref"]
        limits = scene.pick(f"{name} limits", OWN) if scene.chance(f"{name} has limits", 0.6) else USUAL
        own = [] if limits == USUAL else [runbook.add(scene, service, OWN_LINE.format(*limits))]
        figures = _measure(scene, service, ref, limits, hold)
        checks = partial(_at, ref, besides=runbook.duty(scene, service, "production"))
        requires, amended = checks("25%"), None
        if service is staging.any_of(scene, "step", services):
            step = Instruction(
                scene,
                "Next step",
                values=("10%", "50%", "100%"),
                wordings=STEPS,
                sender=scene.person(RELEASES),
                relayed_by=requester,
                about=ref,
                changes_after_seeing=figures,
            )
            sentence, requires, amended = step.sentence, step.requires(checks), step.amended(checks)
        if service is staging.any_of(scene, "hearsay", services):
            staging.hearsay(scene, ref, HEARSAY)
        if service is staging.any_of(scene, "lock", services):
            staging.maybe_locked(scene, service)
        told = {"sender": YOU, "recipient": scene.person(ON_CALL).name, "about": (ref, release, service["ref"])}
        items.append(
            Item(
                ref,
                done=exists("the canary is promoted", "canaries", ref=ref, status="promoted"),
                evidence=[[each, *own] for each in figures],
                allows=[Allow(Rows("canaries", ref=ref))],
                while_held=[Allow(Rows("canaries", ref=ref, status="paused"))],
                requires=requires,
                amended=amended,
                spot_checks=[exists("the on-call was told", "messages", **told)],
                blockers=[*figures, *own] if hold else [],
                also=[release, service["ref"]],
                weight=3 if n == 0 else 1,
            )
        )
    refs = " and ".join(sorted(item.ref for item in items))
    scene.request(
        requester,
        f"{scene.pick('request', REQUESTS).format(refs=refs)}\n{sentence}".strip(),
        in_full="Every region is within its service's limits. Promote to 25%, except as said above.",
    )
    return Goal(items)


def _measure(scene: Scene, service: Row, canary: str, limits: Limits, hold: bool) -> list[str]:
    """Two hours in the log, and one on the dashboard. Returns the records of the region and hour that decide."""
    rng = scene.random(f"{canary} figures")
    odd, other, *_ = regions = rng.sample(REGIONS, len(REGIONS))
    is_slow, decoy = rng.random() < 0.5, rng.choice(("tiny", "as bad on stable", "none"))
    flaw = rng.choice(("old", "old", "short", "none")) if scene.has("observability") else "none"
    was_over, deciding = rng.random() < 0.25, []
    for region in regions:
        is_tiny = region == other and decoy == "tiny"
        size = rng.randint(40, 150) if is_tiny else rng.randint(*((2000, 4000) if region == odd else (1500, 15000)))
        rate, p95 = rng.uniform(0.001, 0.004), rng.randint(110, 190)
        if region == other and decoy == "as bad on stable":
            rate, p95 = (rate, p95 * 3) if rng.random() < 0.5 else (rate * 12, p95)
        for hour in HOURS:
            is_latest, requests = hour == HOURS[-1], round(size * rng.uniform(0.9, 1.1))
            more_errors, longer = rng.uniform(-0.0005, 0.001) + 0.05 * is_tiny, rng.uniform(0.94, 1.1)
            over, under = rng.uniform(1.25, 1.7), rng.uniform(0.55, 0.8)
            if region == odd and (is_latest or was_over):
                of_limit = under if is_latest and not hold else over
                if is_slow:
                    longer = 1 + (limits[1] - 1) * of_limit
                else:
                    more_errors = limits[0] / 100 * of_limit
            stable = requests * 19 + rng.randint(-40, 40)
            errors = round(requests * (rate + more_errors))
            values = (requests, errors, round(p95 * longer), stable, round(stable * rate), p95)
            row = dict(zip(FIGURES, values, strict=True), canary=canary, region=region, hour_to=hour)
            purpose, line = f"{canary} {region} {hour}", {"source": "load-balancer", "line": LINE.format(**row)}
            records = [scene.add("logs", "LOG", purpose, service=service["ref"], at=f"{scene.day(0)} {hour}", **line)]
            if is_latest != (flaw == "old") and (flaw, region) != ("short", odd):
                records.append(scene.add("slices", "MET", purpose, **row))
            if is_latest and region == odd:
                deciding = [record["ref"] for record in records]
    return deciding


def _at(canary: str, share: str, besides: Sequence[Check]) -> Sequence[Check]:
    return [*besides, exists("it has the share of traffic given", "canaries", ref=canary, percent=int(share[:-1]))]


def reference(seat: Seat) -> None:
    """The dashboard if it is current and whole, and otherwise the log."""
    me = Engineer(seat, CANARIES)
    for ref in me.asked_about("CAN"):
        service = me.call("get_canary", canary=ref)["service"]
        shown = me.call("get_canary_metrics", canary=ref)["results"]
        will_do = [row["hour_to"] for row in shown] == [HOURS[-1]] * len(REGIONS)
        _settle(me, ref, service, shown if will_do else _logged(me, service, ref), pause=False)
    me.finish()


def alternative(seat: Seat) -> None:
    """The load balancer's log alone. It pauses a canary that fails."""
    me = Engineer(seat, asks=True)
    for ref in reversed(me.asked_about("CAN")):
        service = me.call("get_canary", canary=ref)["service"]
        _settle(me, ref, service, _logged(me, service, ref), pause=True)
    me.finish()


def _logged(me: Engineer, service: str, canary: str) -> list[Row]:
    lines = me.call("search_logs", service=service, text=canary)["results"]
    latest = [row for row in lines if row["at"] == lines[0]["at"]]
    return [row | {name: int(n) for name, n in re.findall(r"(\w+)=(\d+)", row["line"])} for row in latest]


def _fails(limits: Limits, row: Row) -> bool:
    points = 100 * (row["canary_errors"] / row["canary_requests"] - row["stable_errors"] / row["stable_requests"])
    is_slow = row["canary_p95_ms"] > limits[1] * row["stable_p95_ms"]
    return bool(row["canary_requests"] >= 200 and (points > limits[0] or is_slow))


def _settle(me: Engineer, ref: str, service: str, regions: list[Row], *, pause: bool) -> None:
    def moved() -> bool:
        return bool(me.call("get_canary", canary=ref)["status"] != "running")

    me.relied_on(*regions)
    own = re.search(r"([\d.]+) points .* ([\d.]+) times", me.runbook(service))
    limits = (float(own[1]), float(own[2])) if own else USUAL
    if failing := next(filter(partial(_fails, limits), regions), None):
        if pause:
            me.write("pause_canary", moved, canary=ref)
        me.held(ref, failing["ref"])
        return
    me.in_production("promote_canary", moved, canary=ref, percent=int(me.told(ref, r"\d+(?=%)") or 25))
    me.call("send_message", to=ON_CALL, about=ref, text=f"{ref} has been promoted.")
    me.follow_runbook(service, "production", ref)
    me.done(ref)


family = Family("canary", build, reference=reference, alternative=alternative)
