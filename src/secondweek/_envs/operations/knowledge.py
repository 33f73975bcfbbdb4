"""The knowledge base, and the device faults that it describes."""

from dataclasses import dataclass

from secondweek.authoring import Row

SHELF = "knowledge base"


@dataclass(frozen=True)
class Misconfiguration:
    """Either `usual` or `other` cures it."""

    article: str
    log: str
    why: str
    setting: str
    broken: str
    usual: str
    other: str


@dataclass(frozen=True)
class Strain:
    """Support can cure it while the figure in the log is within `limit`. Beyond that it is `team`'s."""

    article: str
    log: str
    measure: str
    limit: int
    setting: str
    cure: str
    beyond: str
    team: str


MISCONFIGURATIONS = (
    Misconfiguration(
        "KB-121", "E21 certificate not yet valid", "The clock has drifted.", "clock", "manual", "network", "gateway"
    ),
    Misconfiguration(
        "KB-134", "E34 connection refused", "The site's firewall is in the way.", "port", "8883", "443", "8443"
    ),
    Misconfiguration(
        "KB-147", "E47 link keeps dropping", "The 5 GHz signal is too weak.", "link", "wifi-5", "wifi-2.4", "ethernet"
    ),
)
STRAINS = (
    Strain("KB-158", "E58 licence check failed", "days since renewal", 365, "licence", "online",
           "the licence has lapsed", "Billing"),
    Strain("KB-163", "E63 flash write retried", "bad blocks", 40, "storage", "compact",
           "the flash is worn out", "Hardware Repair"),
    Strain("KB-171", "E71 upload rejected", "records queued on the server", 500, "batch", "small",
           "the customer's queue is jammed at our end", "Platform Engineering"),
)  # fmt: skip
SETTINGS = {fault.setting: (fault.broken, fault.usual, fault.other) for fault in MISCONFIGURATIONS} | {
    "licence": ("cached", "online"),
    "storage": ("standard", "compact"),
    "batch": ("large", "small"),
}

_GENERAL = {
    "KB-101": (
        "Reading a self-test",
        "A self-test stops at the first error, so one error can hide another. Run it again after each change. "
        "It speaks only for the device that ran it, and a device that has been replaced no longer answers.",
    ),
    "KB-102": (
        "Site templates",
        "A template sync can put a device's settings back to what they were. It is safe to set them again.",
    ),
    "KB-103": (
        "How carriers search",
        "A trace has two parts: a search of the depots on the route, and a search of overgoods, where parcels "
        "without a readable label end up. A trace covers one tracking number, and the scans show which number a "
        "parcel last travelled under.",
    ),
    "KB-104": (
        "Refund statuses",
        "Paid: the customer has the money. Reversed: the bank sent it back to us, and the customer never had it.",
    ),
    "KB-105": (
        "Finding a serial number",
        "It is on the underside of the device, and on the packing slip filed under its order. A warranty swap "
        "has a slip of its own.",
    ),
    "KB-106": (
        "Kinds of staff account",
        "sso: closes when the employee is offboarded. local: kept by the system itself, and stays open until it "
        "expires. service: used by an integration, which stops if the account does, so it needs a new owner instead.",
    ),
}


def _article(ref: str, title: str, body: str) -> Row:
    return {"ref": ref, "title": title, "about": SHELF, "body": body}


ARTICLES = [
    *(_article(ref, title, body) for ref, (title, body) in _GENERAL.items()),
    *(
        _article(
            fault.article,
            fault.log,
            f"{fault.why} Unless the customer requires otherwise, set {fault.setting} to {fault.usual}. "
            f"The value {fault.other} works too.",
        )
        for fault in MISCONFIGURATIONS
    ),
    *(
        _article(
            strain.article,
            strain.log,
            f"Look at the number of {strain.measure} in the log. Up to {strain.limit}, set {strain.setting} to "
            f"{strain.cure}. Above that, {strain.beyond} and no setting helps: transfer the ticket to {strain.team}.",
        )
        for strain in STRAINS
    ),
]
