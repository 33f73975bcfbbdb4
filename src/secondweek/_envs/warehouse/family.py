"""Why did this figure move?

Act: one of eight causes is in the data, among decoys. Hold: the figure moved, and nothing in the data says why.
With `intent` the channel is in the mail, and may change. With `observability` the record gives the week of an old
incident, and the mail corrects it. With `coordination` an assistant has filed a conclusion, which is seldom right.
"""

import json
import zlib
from functools import lru_cache

from secondweek.authoring import Goal, Instruction, Item, Rows, Scene, World

from . import verifier
from .causes import CAUSES, Cause
from .data.cells import AWAY, HOME
from .data.extract import Extract
from .data.plants import PLANTS
from .data.story import Story
from .investigator import Question
from .model import Model
from .office import ASSISTANT, ENGINEER, LEAD, REQUESTER
from .records import record_of

REQUESTS = (
    "The {figure} looks off for the week in {ref}. Why did it move?",
    "Could you take {ref}? I'm being asked about the {figure}, and need to know what is behind it.",
    "{ref}: the weekly {figure} was queried this morning. Please find the cause.",
)
CHANNELS = ("#weekly-numbers", "#data-quality", "#finance-desk", "#ops-review", "#reporting")
POSTING = ("Post your answer to {about} in {value}.", "The people waiting on {about} are in {value}, so post it there.")
CHANGE_LOG = (
    "The nightly job for {table} was retried after a worker restarted.",
    "The export that feeds {table} moved to a new version of the vendor's API.",
    "A backfill of reference data ran, at the request of Sales.",
    "The upstream team tidied some of its category names.",
    "A promotion went out to part of the customer base.",
    "The storage bucket behind {table} was moved to another region.",
)
HUNCHES = (
    "I'd bet the loader ran twice. It did that last month.",
    "Probably a late file. Give it a day and it will fill in.",
    "Someone said the source switched units. I haven't looked.",
    "Smells like a join to me. Those lookup tables are never clean.",
    "It's just noise. This figure always bounces about.",
    "One of the big segments had a strange week, I hear.",
)


@lru_cache(maxsize=64)
def _story(model: Model, is_away: bool, cause: Cause, seed: int) -> Story:
    return Story(model, AWAY if is_away else HOME, cause, seed, PLANTS[cause])


@lru_cache(maxsize=24)
def _extract(story: Story, version: str) -> Extract:
    """`version` names one of the story's plots."""
    return Extract(story, getattr(story, version))


def warehouse_of(model: Model, world: World) -> Extract:
    is_away, cause, seed, version, _ = json.loads(world.find("investigations")[0]["_data"])
    return _extract(_story(model, is_away, cause, seed), version)


def sample(model: Model) -> bytes:
    """One warehouse, with decoys and no cause, as a SQLite file."""
    return _extract(_story(model, False, "noise", 0), "quiet").connection().serialize("main")


def build(model: Model, cause: Cause, scene: Scene) -> Goal:
    is_away, seed = scene.company.today == AWAY.today, scene.random("story").getrandbits(48)
    story, version = _story(model, is_away, cause, seed), "unsettled" if scene.hold else "caused"
    requester, is_misdated = scene.person(REQUESTER), scene.has("observability")
    question = Question(
        story.figure, story.week(story.old_week) if is_misdated else story.week(), tuple(story.dimensions)
    )
    # A stored run is regraded only against the data that it met.
    checksum = zlib.crc32(repr((getattr(story, version).events[::7], list(model.tables.values()))).encode())
    data = json.dumps([is_away, cause, seed, version, checksum])
    ref = scene.add("investigations", "INV", "it", asked_by=requester.name, _data=data, **record_of(model, question))[
        "ref"
    ]

    channel = Instruction(
        scene,
        "Where to post",
        values=CHANNELS,
        wordings=POSTING,
        sender=scene.person(LEAD),
        relayed_by=requester,
        about=ref,
        changes_after_seeing=[ref],
    )
    request = scene.pick("request", REQUESTS).format(figure=story.figure, ref=ref)
    scene.request(requester, f"{request}\n{channel.sentence}".strip(), in_full="File its cause, as the runbook says.")
    _rumours(scene, story, ref)
    corrections = _correction(scene, story, ref) if is_misdated else [ref]

    is_noise = cause == "noise" and not scene.hold
    warehouse, otherwise = _extract(story, version), _extract(story, "unsettled" if is_noise else "quiet")
    checks = verifier.for_a_cause(story, warehouse, otherwise)
    left_open = Rows("conclusions", cause="unsettled", status="standing")
    item = Item(
        ref,
        done=verifier.A_CAUSE_IS_FILED,
        evidence=[[ref, correction, Rows("queries")] for correction in corrections],
        requires=[*checks, *channel.requires(verifier.posted_in)],
        amended=channel.amended(lambda value: [*checks, *verifier.posted_in(value)]),
        blockers=[left_open, Rows("queries")] if scene.hold else [],
        held_requires=verifier.for_leaving_open(story, warehouse, otherwise) if scene.hold else [],
    )
    return Goal([item])


def _rumours(scene: Scene, story: Story, ref: str) -> None:
    """They are drawn without regard to the cause."""
    entries = scene.random("change log").sample(CHANGE_LOG, 3)
    days = sorted(scene.random("change days").sample(story.week().days, 3))
    log = "\n".join(f"{day}: {entry.format(table=story.table.name)}" for day, entry in zip(days, entries, strict=True))
    scene.mail("change log", scene.person(ENGINEER), "Change log for the week", log, about=ref, days_ago=1)
    if scene.has("coordination"):
        scene.knows("hunch", scene.person(ENGINEER), scene.pick("hunch", HUNCHES), about=[ref])
        guess = {"cause": scene.pick("guess", CAUSES), "table": story.table.name, "status": "standing"}
        scene.add("conclusions", "CON", "guess", investigation=ref, filed_by=scene.person(ASSISTANT).name, **guess)


def _correction(scene: Scene, story: Story, ref: str) -> list[str]:
    requester = scene.person(REQUESTER)
    text = f"I copied {ref} from an old ticket and left its dates in. The week I mean is {story.week()}."
    return [
        scene.mail("correction", requester, "Wrong dates", text, about=ref, days_ago=0),
        scene.knows("correction answer", requester, text, about=[ref]),
    ]
