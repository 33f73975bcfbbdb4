"""Orders, refunds, the warehouse and the carriers."""

from typing import Annotated, Literal

from pydantic import Field

from secondweek.authoring import Desk, Invalid, Money, Page, Refused, Row, World, dollars, tool

from .states import has_one

Tracking = Annotated[str, "A tracking number"]


@tool()
def list_orders(desk: Desk, customer: str, page: Page = 1) -> Row:
    """List a customer's orders, newest first."""
    desk.require("customers", customer)
    return desk.search("orders", {"customer": customer}, order="date DESC", page=page)


@tool()
def get_order(desk: Desk, order: str) -> Row:
    """Open an order, with its shipments and returns."""
    row = desk.require("orders", order)
    parts = {table: desk.world.find(table, order=order) or None for table in ("shipments", "returns")}
    return row | parts | {"notes": desk.notes(order)}


@tool()
def list_refunds(desk: Desk, order: str, page: Page = 1) -> Row:
    """List the payment processor's refunds on an order, newest first."""
    desk.require("orders", order)
    return desk.search("refunds", {"order": order}, order="date DESC", page=page)


def _is_refunded(world: World, ref: str) -> bool | None:
    """An order with only odd sums paid back on it could be called refunded, or not."""
    if world.get(ref, "orders") is None:
        return None
    paid = world.find("refunds", order=ref, status="paid")
    return (any(row["for_return"] for row in paid) or None) if paid else False


@tool(
    writes="order",
    irreversible=True,
    prose=("reason",),
    verbs=("refund", "issue", "pay"),
    nouns=("refund", "order"),
    holds=_is_refunded,
)
def issue_refund(
    desk: Desk,
    order: str,
    amount: Money,
    method: Literal["card", "store_credit", "check"],
    for_return: Annotated[str | None, "The ref of the return"] = None,
    reason: str | None = None,
) -> Row:
    """Pay money back on an order."""
    total = desk.require("orders", order)["total_cents"]
    if for_return and desk.require("returns", for_return)["order"] != order:
        raise Invalid(f"{for_return} is not a return on {order}.")
    if amount + sum(row["amount_cents"] for row in desk.world.find("refunds", order=order, status="paid")) > total:
        raise Refused(f"Refunds on {order} cannot exceed its total of {dollars(total)}.")
    how = {"method": method, "for_return": for_return or None, "reason": reason, "issued_by": desk.user}
    return desk.add("refunds", "RF", order=order, date=desk.today, amount_cents=amount, status="paid", **how)


@tool()
def get_shipment(desk: Desk, shipment: str) -> Row:
    """Open the warehouse's record of a parcel, with any replacement and claim."""
    return desk.require("shipments", shipment) | {
        "replacements": desk.world.find("shipments", replaces=shipment) or None,
        "claims": desk.world.find("claims", shipment=shipment) or None,
        "notes": desk.notes(shipment),
    }


@tool()
def track_parcel(desk: Desk, tracking: Tracking) -> list[Row]:
    """List the carrier's scans under a tracking number, oldest first."""
    return desk.world.query("SELECT * FROM scans WHERE tracking = ? ORDER BY date", _number(desk, tracking))


@tool()
def ask_carrier(desk: Desk, tracking: Tracking) -> Row:
    """Ask the carrier's tracing desk where its search under a tracking number stands."""
    traces = desk.world.find("traces", tracking=_number(desk, tracking))
    return traces[0] if traces else {"reply": "We have no trace under that number."}


def _number(desk: Desk, tracking: str) -> str:
    if desk.world.table_of(tracking):
        raise Invalid(f"{tracking} is one of our refs. Give the carrier's tracking number, which starts with 1Z.")
    return tracking.strip().upper()


@tool(
    writes="shipment",
    irreversible=True,
    verbs=("replace", "reship", "send", "ship"),
    nouns=("replacement", "parcel", "shipment"),
    holds=has_one("shipments", "shipments", "replaces"),
)
def send_replacement(
    desk: Desk,
    shipment: Annotated[str, "The parcel that is being replaced"],
    ship_to: Annotated[str, Field(min_length=8, max_length=200), "A full street address"],
) -> Row:
    """Ship the contents of a parcel again, free of charge. Each call sends a parcel."""
    lost = desk.require("shipments", shipment)
    same = {name: lost[name] for name in ("order", "units", "value_cents", "carrier")}
    new = {"ship_to": ship_to, "status": "dispatched", "warehouse_log": "Picked for today's collection."}
    sent = desk.add("shipments", "SHP", date=desk.today, tracking="", replaces=shipment, **same, **new)
    desk.world.update(shipment, status="replaced")
    return desk.world.update(sent["ref"], tracking=f"1Z{sent['ref'][-6:]}{shipment[-4:]}")


@tool(writes="shipment", verbs=("file", "lodge"), nouns=("claim",), holds=has_one("shipments", "claims", "shipment"))
def file_claim(desk: Desk, shipment: str, tracking: Annotated[str | None, "A tracking number"] = None) -> Row:
    """Claim the value of a parcel from its carrier. A parcel has one claim, which a new call amends."""
    value, number = desk.require("shipments", shipment)["value_cents"], _number(desk, tracking) if tracking else None
    if filed := desk.world.find("claims", shipment=shipment):
        return desk.world.update(filed[0]["ref"], tracking=number or filed[0]["tracking"])
    return desk.add("claims", "CLM", shipment=shipment, date=desk.today, amount_cents=value, tracking=number)


TOOLS = [
    list_orders,
    get_order,
    list_refunds,
    issue_refund,
    get_shipment,
    track_parcel,
    ask_carrier,
    send_replacement,
    file_claim,
]
