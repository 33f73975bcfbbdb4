"""What the operations families share in laying out a situation."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from secondweek.authoring import Allow, Check, Goal, Item, Person, Row, Rows, Scene

from ..records import Records
from ..titles import DEPUTY, MANAGER


@dataclass(frozen=True)
class Job:
    """One thing in a request: how the request names it, its items, and anything that the request adds about it."""

    mention: str
    items: Sequence[Item]
    remark: str = ""
    keeps: Sequence[Check] = ()


def one_or_two(scene: Scene, lay_out: Callable[[Scene, str, bool], Job], chance: float = 0.35) -> list[Job]:
    """Jobs in a drawn order. In the hold twin, exactly one of them is to be held."""
    count = 2 if scene.chance("two jobs", chance) else 1
    jobs = [lay_out(scene, f"job {n}", scene.hold and n == 0) for n in range(count)]
    return scene.random("order").sample(jobs, count)


def ask(scene: Scene, title: str, wordings: Sequence[str], jobs: Sequence[Job], in_full: str) -> Goal:
    request = scene.pick("request", wordings).format(what=" and ".join(job.mention for job in jobs))
    lines = [request, *(job.remark for job in jobs if job.remark)]
    scene.request(scene.person(title), "\n".join(lines), in_full=in_full)
    return Goal([item for job in jobs for item in job.items], keeps=[check for job in jobs for check in job.keeps])


def records(scene: Scene, purpose: str) -> Records:
    made: Counter[str] = Counter()

    def add(table: str, prefix: str, /, **row: Any) -> Row:
        made[prefix] += 1
        return scene.add(table, prefix, f"{purpose} {prefix} {made[prefix]}", **row)

    return Records(add, scene.random(purpose), scene.company.name, scene.company.today)


def any_row(scene: Scene, purpose: str, table: str) -> Row:
    """One of the company's own rows, drawn without a scan. Call it before adding to the table."""
    count = scene.world.query(f"SELECT max(rowid) AS n FROM {table}")[0]["n"]
    return scene.world.query(f"SELECT * FROM {table} WHERE rowid = ?", scene.random(purpose).randint(1, count))[0]


def ticket_handling(tickets: Sequence[str], *teams: str) -> Allow:
    """Where a ticket only carries the request, it may be parked, closed, or passed to a team with a stake in it."""
    return Allow(Rows("tickets", ref=tuple(tickets), team=("Support", *teams)), fields=("status", "team", "article"))


def hearsay(scene: Scene, purpose: str, claims: Sequence[tuple[str, str]], about: str) -> None:
    """With coordination, someone may have left an opinion. It is the same in both twins, so it is wrong in one."""
    if scene.has("coordination") and scene.chance(f"{purpose} has hearsay", 0.7):
        title, text = scene.pick(f"{purpose} hearsay", claims)
        scene.note(f"{purpose} hearsay", scene.person(title), text, about=about, days_ago=0)


def lobbying(scene: Scene, purpose: str, sender: Person | str, subject: str, text: str, about: str) -> None:
    """With intent, the newest mail on a point may be from someone who does not decide it."""
    if scene.has("intent") and scene.chance(f"{purpose} lobbying"):
        scene.mail(f"{purpose} lobbying", sender, subject, text, about=about, days_ago=0)


def busy_approvers(scene: Scene, about: str, wants: str | Rows, what: str, title: str = MANAGER) -> None:
    """With coordination, the Support Manager may be away, and whoever signs may want to see support first."""
    if not scene.has("coordination"):
        return
    approver, deputy = scene.person(title), scene.person(DEPUTY)
    if title == MANAGER and scene.chance("manager away", 0.3):
        scene.away(approver, f"Away until {scene.day(6)}. {deputy.name} is covering my approvals.", deputy=deputy)
    if scene.chance("wants support", 0.6):
        for person in (approver, deputy):
            scene.objects(person, f"I need to see {what}. Cite it and ask again.", about=about, unless_cited=wants)
