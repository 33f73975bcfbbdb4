"""Each cause, as a change to a story's quiet weeks."""

import random
from dataclasses import replace

from ..causes import Cause
from .story import ASKED, RENAMED, Event, Plant, Plot, Story


def _some_days(rng: random.Random, count: int) -> tuple[int, ...]:
    first = rng.randrange(8 - count)
    return tuple(ASKED[first : first + count])


def _is_in(event: Event, dimension: int, segment: int) -> bool:
    return event.day in ASKED and event.segments[dimension] == segment


def _moved(event: Event, dimension: int, segment: int) -> tuple[int, ...]:
    return (*event.segments[:dimension], segment, *event.segments[dimension + 1 :])


def _a_large_segment(story: Story, rng: random.Random) -> tuple[int, int]:
    """One that matters to the figure: its own, if it has one."""
    if story.only is not None:
        return 0, story.only
    dimension = rng.randrange(len(story.dimensions))
    return dimension, rng.choice([n for n, level in enumerate(story.levels[dimension]) if level > 1])


def duplicate_load(story: Story, rng: random.Random) -> Plot:
    days = _some_days(rng, rng.randint(3, 4))
    return Plot([replace(e, copies=2) if e.day in days else e for e in story.quiet.events], days=days)


def late_partition(story: Story, rng: random.Random) -> Plot:
    days = _some_days(rng, rng.randint(2, 3))
    return Plot([event for event in story.quiet.events if event.day not in days], days=days)


def unit_change(story: Story, rng: random.Random) -> Plot:
    factor, events = story.factor(rng), story.quiet.events
    if story.dimensions and rng.random() < 0.4:
        dimension, segment = _a_large_segment(story, rng)
        events = [replace(e, size=e.size * factor) if _is_in(e, dimension, segment) else e for e in events]
        return Plot(events, dimension=dimension, segments=(segment,))
    days = tuple(ASKED[rng.randrange(4) :])
    return Plot([replace(e, size=e.size * factor) if e.day in days else e for e in events], days=days)


def join_fanout(story: Story, rng: random.Random) -> Plot:
    return Plot(story.quiet.events, repeats=True)


def renamed_category(story: Story, rng: random.Random) -> Plot:
    assert story.only is not None
    since = ASKED[rng.randrange(3)]
    events = [
        replace(e, segments=_moved(e, 0, RENAMED)) if e.day >= since and _is_in(e, 0, story.only) else e
        for e in story.quiet.events
    ]
    return Plot(events, dimension=0, segments=(story.only, RENAMED))


def mix_shift(story: Story, rng: random.Random) -> Plot:
    dimension = rng.randrange(len(story.dimensions))
    levels = story.levels[dimension]
    loser, gainer = rng.sample([levels.index(min(levels)), levels.index(max(levels))], 2)
    events = [
        replace(e, segments=_moved(e, dimension, gainer), size=e.size * levels[gainer] / levels[loser])
        if _is_in(e, dimension, loser) and n % 5
        else e
        for n, e in enumerate(story.quiet.events)
    ]
    return Plot(events, dimension=dimension, segments=(gainer, loser))


def segment_change(story: Story, rng: random.Random) -> Plot:
    dimension, segment = _a_large_segment(story, rng)
    inside = [event for event in story.quiet.events if _is_in(event, dimension, segment)]
    events = [event for event in story.quiet.events if not _is_in(event, dimension, segment)]
    how = rng.choice(("more", "fewer", "dearer") if story.measure else ("more", "fewer"))
    if how == "more":
        events += inside + [e for e in story.more(rng.uniform(1.3, 1.8), rng) if _is_in(e, dimension, segment)]
    elif how == "fewer":
        events += story.thinned(inside, 0.27, rng)
    else:
        rise = rng.uniform(1.9, 2.4)
        events += [replace(event, size=event.size * rise * rng.uniform(0.85, 1.15)) for event in inside]
    return Plot(events, dimension=dimension, segments=(segment,))


def noise(story: Story, rng: random.Random) -> Plot:
    return story.quiet


PLANTS: dict[Cause, Plant] = {
    "duplicate_load": duplicate_load,
    "late_partition": late_partition,
    "unit_change": unit_change,
    "join_fanout": join_fanout,
    "renamed_category": renamed_category,
    "mix_shift": mix_shift,
    "segment_change": segment_change,
    "noise": noise,
}
