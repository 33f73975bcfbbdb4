"""What a service's own runbook adds to the handbook. It is drawn afresh for each pair, so it has to be read."""

from typing import Literal

from secondweek.authoring import Check, Row, Scene, exists

from ..staff import DATABASES, PRODUCT, RELEASES, SECURITY, TESTER, WEB, YOU
from . import staging

Work = Literal["merge", "production"]

OCCASIONS: dict[Work, str] = {
    "merge": "After a merge",
    "production": "After a deployment, rollback, canary promotion or key revocation",
}
_AUDIENCES: dict[Work, dict[str, str]] = {
    "merge": {
        TESTER: "who picks what to retest",
        RELEASES: "who keeps the list for the next train",
        PRODUCT: "who writes the customer notes",
    },
    "production": {
        PRODUCT: "who briefs Support",
        DATABASES: "who watches the connection pools",
        WEB: "whose pages cache our answers",
        SECURITY: "who keeps the change register",
    },
}
_CHECK = "what the runbook asks was done"


def add(scene: Scene, service: Row, line: str) -> str:
    """One more paragraph, among the others. Returns the runbook's ref."""
    ref = str(service["runbook"])
    lines = scene.world[ref]["body"].splitlines()
    lines.insert(scene.random(f"{ref} {len(lines)}").randint(1, len(lines)), line)
    scene.world.update(ref, body="\n".join(lines))
    return ref


def duty(scene: Scene, service: Row, work: Work) -> list[Check]:
    """With intent, the runbook often asks for something that the request does not."""
    rng = scene.random(f"{service['name']} duty")
    if not scene.has("intent") or rng.random() < 0.35:
        return []
    if rng.random() < 0.3:
        add(scene, service, f"{OCCASIONS[work]}, add a note to {service['ref']} itself, which is our logbook.")
        return [staging.noted(_CHECK, service["ref"])]
    title, why = rng.choice(list(_AUDIENCES[work].items()))
    add(scene, service, f"{OCCASIONS[work]}, message the {title}, {why}.")
    return [exists(_CHECK, "messages", sender=YOU, recipient=scene.person(title).name)]
