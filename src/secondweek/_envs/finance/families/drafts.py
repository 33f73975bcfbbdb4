"""Colleagues' draft journals: their schedules, approvals and changes, and what posting one leaves behind."""

from typing import Any

from secondweek.authoring import Allow, Desk, Item, Person, Row, Rows, Scene, dollars, exists

from ..books import SYSTEM, book, month_name, month_start, reverse
from ..chart import ACCOUNTANT, CONTROLLER, DEPUTY, MANAGER, Adjustment
from ..manual import MANAGER_LIMIT
from .staging import adding

CENTRE = "CC-310"
SITES = ("Main site", "Warehouse", "Head office", "Field service", "North depot", "Workshop")


class Draft:
    """One of last month's journals, as first drafted. Its schedule is filed last, when the figures are known."""

    def __init__(self, scene: Scene, purpose: str, kind: Adjustment, amount: int, debit: str | None = None) -> None:
        self._scene, self._purpose, self._kind = scene, purpose, kind
        self._next_month = month_start(scene.company.today)
        day = scene.day(-scene.company.today.day)
        self.schedule, self._memo = scene.ref("DOC", f"{purpose} schedule"), f"{kind.name}, {month_name(day)}"
        add, by = adding(scene, purpose)[0], scene.person(ACCOUNTANT).name
        lines: Row = {"debit": debit or kind.debit, "credit": kind.credit, "cost_centre": CENTRE}
        self.ref: str = book(add, day, self._memo, self.schedule, amount, by=by, status="draft", **lines)["ref"]

    def approve(self, days_ago: int) -> str:
        scene = self._scene
        amount = scene.world[self.ref]["amount_cents"]
        approver = scene.person(MANAGER if amount <= MANAGER_LIMIT else CONTROLLER)
        approval = scene.approved(self._purpose, approver, "post_journal", about=self.ref, amount_cents=amount)
        scene.world.update(approval, comment=f"Signed on {scene.day(-days_ago)}.")
        return approval

    def change(self, field: str, value: Any, days_ago: int, by: Person, login: str | None = None) -> str:
        """Change the amount, the debit account or the memo, and log it."""
        world = self._scene.world
        credit, debit = sorted(world.find("journal_lines", journal=self.ref), key=lambda line: line["debit_cents"])
        if field == "amount":
            old, new = dollars(debit["debit_cents"]), dollars(value)
            world.update(self.ref, amount_cents=value)
            world.update(debit["ref"], debit_cents=value)
            world.update(credit["ref"], credit_cents=value)
        elif field == "memo":
            old, new = self._memo, f"{self._memo} ({value})"
            world.update(self.ref, memo=new)
        else:
            old, new = debit["account"], value
            world.update(debit["ref"], account=value)
        logged = {
            "field": field,
            "old_value": old,
            "new_value": new,
            "changed_by": login or by.name,
            "_person": by.name,
        }
        purpose, day = f"{self._purpose} {field}", str(self._scene.day(-days_ago))
        return str(self._scene.add("journal_changes", "CHG", purpose, journal=self.ref, date=day, **logged)["ref"])

    def redate(self, desk: Desk) -> None:
        """For a colleague to do during the episode."""
        row = desk.world[self.ref]
        if row["status"] == "draft":
            day = str(self._scene.day(-self._scene.company.today.day - 1))
            desk.world.update(self.ref, date=day)
            logged = {"old_value": row["date"], "new_value": day, "changed_by": desk.user, "_person": desk.user}
            desk.add("journal_changes", "CHG", journal=self.ref, date=desk.today, field="date", **logged)

    def post_earlier(self, *, undone: bool) -> str:
        """Someone else has posted the same cost, and may have reversed it that day. Returns that journal."""
        scene, kind, add = self._scene, self._kind, adding(self._scene, f"{self._purpose} earlier")[0]
        draft, by = scene.world[self.ref], scene.person(DEPUTY).name
        sides: Row = {"debit": kind.debit, "credit": kind.credit, "cost_centre": CENTRE}
        posted = book(add, draft["date"], self._memo, self.schedule, draft["amount_cents"], by=by, **sides)
        if undone or kind.reverses:
            day = draft["date"] if undone else self._next_month
            reverse(add, day, posted, debited=kind.debit, credited=kind.credit, centre=CENTRE)
        return str(posted["ref"])

    def file_schedule(self, amount: int, *, miscast: bool = False) -> None:
        """If it is miscast, its lines do not come to its total."""
        kind, rng = self._kind, self._scene.random(f"{self._purpose} workings")
        sites = rng.sample(SITES, rng.randint(3, 5))
        shares = [rng.randint(100, 220) for _ in sites]
        parts = [amount * share // sum(shares) for share in shares]
        parts[-1] += amount - sum(parts)
        parts[rng.randrange(len(parts))] -= miscast * (amount // rng.randint(15, 40) // 900 + 1) * 900
        workings = ", ".join(f"{site} {dollars(part)}" for site, part in zip(sites, parts, strict=True))
        body = f"{kind.basis}: {workings}. Total {dollars(amount)}. Debit {kind.debit}, credit {kind.credit}. "
        body += f"An estimate: reverses on {self._next_month}." if kind.reverses else "Does not reverse."
        self._scene.world.insert(
            "documents", ref=self.schedule, title=f"Schedule: {self._memo}", about=self.ref, body=body
        )

    def item(self, **particulars: Any) -> Item:
        ref, reverses = self.ref, self._kind.reverses
        reversal = [
            Allow(Rows("journals", source=self.schedule, prepared_by=SYSTEM), at_most=1),
            Allow(Rows("journal_lines", _source=self.schedule, cost_centre=(CENTRE, None))),
        ]
        on_time = exists("it reverses on the right day", "journals", source=self.schedule, date=str(self._next_month))
        return Item(
            ref,
            done=exists("the journal is posted", "journals", ref=ref, status="posted"),
            allows=[Allow(Rows("journals", ref=ref), fields=("status",)), *(reversal if reverses else ())],
            spot_checks=[on_time] if reverses else [],
            **particulars,
        )
