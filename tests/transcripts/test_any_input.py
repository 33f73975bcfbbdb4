"""Whatever is put in place of a part of a log, the result is an answer or a clear refusal."""

import copy
import json
import random
from contextlib import suppress
from pathlib import Path

from transcripts import shop
from transcripts.test_reading import FORMATS

from secondweek import SecondweekError
from secondweek._transcripts.auditing import false_claims
from secondweek._transcripts.reading import read
from secondweek._transcripts.tasks.making import make

JUNK = [
    None,
    True,
    7,
    1e400,
    "",
    "\ud83d",
    "\0",
    "{",
    "[]",
    '{"order_id": [1]}',
    '{"a": NaN}',
    [],
    [None],
    [[]],
    {},
    {"a": {}},
]


def places(value):
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(part, dict | list):
            yield from places(part)


def spoilt(entries, draws):
    entries = copy.deepcopy(entries)
    holder, key = draws.choice(list(places(entries)))
    holder[key] = copy.deepcopy(draws.choice(JUNK))
    Path("log.jsonl").write_text("\n".join(map(json.dumps, entries)))
    return "log.jsonl"


def test_the_readers_and_the_audit(tries=60):
    draws, readable = random.Random(0), 0
    for entries in FORMATS.values():
        for _ in range(tries):
            with suppress(SecondweekError):
                readable += any(false_claims(each) for each in list(read(spoilt(entries, draws))))
    assert readable > tries


def test_making_tasks(tries=40):
    draws = random.Random(0)
    entries = [json.loads(line) for line in shop.write_log().read_text().splitlines()][5:9]
    made = [make(read(spoilt(entries, draws)), Path(f"out{n}"), truthful_too=True) for n in range(tries)]
    assert all(each.groups.total() >= 3 for each in made)
