"""Replaces each personal detail with a made-up one: the same one wherever it occurs, in whatever conversation."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import count
from json import dumps
from typing import Any

from secondweek._grading.prose import english
from secondweek._transcripts.auditing import words
from secondweek._transcripts.reading.conversation import Conversation, Message, parsed
from secondweek._transcripts.tasks.personal import Kind, details_in
from secondweek._workplace.arguments import printable
from secondweek._world import keyed

_NAMES = sorted(
    english.words(
        """Abbot Alden Ansel Arden Avery Bellamy Blair Brandt Calder Carys Corin Dallin Darcy Devlin Ellery Elwood Emery
        Farrow Finley Galen Garnet Hadley Harlow Hollis Imre Ingram Jarvis Jules Keaton Kerrin Landry Lennox Linden
        Marlow Merritt Navin Noor Oakley Orrin Palmer Perrin Quill Quincy Ramsey Remy Rowan Sasha Selwyn Sloane Talbot
        Tamsin Teagan Ulric Vaughn Vesper Weller Winslow Yardley Zane"""
    )
)
_ENDINGS = ("ton", "ley", "son", "by", "ford", "wick", "er", "dale", "more", "stead", "worth")
_ALSO_WORDS = english.MODALS | set(english.MONTHS) | words.DOING | words.MONEY | english.words("the and van von de la")
_DATE_FORMS = (
    *("%Y-%m-%d", "%B %-d, %Y", "%B %-dth, %Y", "%B %-d %Y", "%B %-dth %Y", "%b %-d, %Y", "%b %-d %Y"),
    *("%-d %B %Y", "%-dth %B %Y", "%-d %b %Y", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y"),
)
_LETTERS = re.compile(r"[^\W\d_]+")
_RUNS = re.compile(r"[^\W\d_]+|\d+")


class Disguiser:
    """`salt` comes from the log, so that only someone who has the log can undo it."""

    def __init__(self, salt: str) -> None:
        self._salt = salt
        self._made: dict[str, str] = {}
        self._used: set[str] = set()

    @property
    def replaced(self) -> int:
        return len(self._made)

    def conversation(self, conversation: Conversation) -> Conversation:
        swaps: dict[str, str] = {}
        names: set[str] = set()
        for kind, value in dict.fromkeys(details_in(conversation)):
            for real, made in self._swaps(kind, value):
                swaps.setdefault(real, made)
                names.update([real] if kind == "name" else [])
        in_prose = {real: made for real, made in swaps.items() if real.lower() not in _ALSO_WORDS}
        loosely = {real.lower(): made.lower() for real, made in in_prose.items() if real in names}
        swap, swap_loosely = _swapper(in_prose, swaps), _swapper(loosely | in_prose, swaps)
        # People type their own names in lower case. Elsewhere that would be an ordinary word.
        messages = (_swapped(m, swap_loosely if m.role == "user" else swap) for m in conversation.messages)
        return replace(conversation, messages=tuple(messages), tools=tuple(_everywhere(list(conversation.tools), swap)))

    def _swaps(self, kind: Kind, value: str) -> Iterator[tuple[str, str]]:
        if kind == "name":
            for real in dict.fromkeys([value, *(part for part in _LETTERS.findall(value) if len(part) > 1)]):
                made = _RUNS.sub(lambda run: self._run(run[0]), real)
                yield from ((real, made), (real.title(), made.title()))
                yield from [(real.upper(), made.upper())] * (len(real) > 4)  # a shorter one may be a code
        elif kind == "birth" and (born := _date_in(value)):
            moved = born + timedelta(days=1 + keyed.number(self._salt, born) % 120)
            self._made[str(born)] = str(moved)
            yield from ((_written(born, form), _written(moved, form)) for form in _DATE_FORMS)
            yield value, str(moved)  # if it was written in none of those ways
        elif kind == "secret" and value.isdecimal():  # it may have to be typed into a field for digits
            yield value, self._run(value)
        elif kind == "secret":
            yield value, self._once(value, lambda n, _: f"redacted-{n % 10**6:06}")
        elif kind == "email":
            box, at, _ = value.partition("@" if "@" in value else "%40")
            yield value, _RUNS.sub(lambda run: self._run(run[0]), box) + f"{at}example.com"
        elif kind == "digits" and re.fullmatch(r"[+(]*(?:\d[ ().-]{0,2}){10,13}", value) and value.count(".") < 3:
            yield value, self._phone(value)
        elif kind == "street":
            head, _, last = value.rpartition(" ")
            kept = f" {last}" if head and last.isalpha() else ""
            yield value, _RUNS.sub(lambda run: self._run(run[0]), head if kept else value) + kept
        elif len(value) > 3:  # a shorter one would be taken for any number like it
            pattern = _RUNS if kind == "handle" else re.compile(r"\d+")
            yield value, pattern.sub(lambda run: self._run(run[0]), value)

    def _phone(self, real: str) -> str:
        """The same last ten digits, however they are spaced and whatever dialling code comes first."""
        digits = re.sub(r"\D", "", real)
        made = iter(digits[:-10] + self._run(digits[-10:]))
        return re.sub(r"\d", lambda _: next(made), real)

    def _run(self, real: str) -> str:
        """A word becomes a name in the same case, and digits as many other digits."""
        if real.isdecimal():
            low = 10 ** (min(len(real), 18) - 1)
            return self._once(real, lambda n, _: str(low + n % (9 * low)).ljust(len(real), "0"))
        if len(real) == 1 or real.lower() in ("suite", "apt", "flat", "unit", "floor"):
            return real
        made = self._once(real.lower(), _name).lower()
        return made.upper() if real.isupper() else made if real.islower() else made.title()

    def _once(self, real: str, make: Callable[[int, int], str]) -> str:
        if real not in self._made:
            tries = (make(keyed.number(self._salt, real, attempt), attempt) for attempt in count())
            # Few digits run out, and then two details may share a disguise.
            made = next(m for n, m in enumerate(tries) if m.lower() != real and (m not in self._used or n > 50))
            self._made[real] = made
            self._used.add(made)
        return self._made[real]


def _name(number: int, attempt: int) -> str:
    """Longer as the short ones are used up."""
    draws = keyed.stream(number)
    return draws.choice(_NAMES) + "".join(draws.choices(_ENDINGS, k=min(attempt // 4, 4)))


def _date_in(text: str) -> date | None:
    for form in _DATE_FORMS:
        try:
            return datetime.strptime(re.sub(r"(?<=\d)(?:st|nd|rd|th)|T.*", "", text), form.replace("-d", "d")).date()
        except ValueError:
            continue
    return None


def _written(day: date, form: str) -> str:
    ordinal = "th" if day.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return day.strftime(form.replace("%-dth", f"{day.day}{ordinal}").replace("%-d", str(day.day)))


def _swapper(in_prose: dict[str, str], whole: dict[str, str]) -> Callable[[str], str]:
    ways = "|".join(map(re.escape, sorted(in_prose, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?<![^\W_])(?<!\$)(?:{ways})(?![^\W_])")

    def swap(text: str) -> str:
        return printable(whole.get(text) or pattern.sub(lambda found: in_prose[found[0]], text), 10 * len(text) + 100)

    return swap


def _swapped(message: Message, swap: Callable[[str], str]) -> Message:
    data = parsed(message.text)
    if isinstance(data, str):
        text = swap(data)
    else:
        changed = _everywhere(data, swap)
        text = message.text if changed == data else dumps(changed, ensure_ascii=False)
    calls = tuple(replace(call, arguments=_everywhere(call.arguments, swap)) for call in message.calls)
    return replace(message, text=text, calls=calls)


def _everywhere(value: Any, swap: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {swap(key): _field(key, part, swap) for key, part in value.items()}
    if isinstance(value, list):
        return [_everywhere(part, swap) for part in value]
    return swap(value) if isinstance(value, str) else value


def _field(key: str, value: Any, swap: Callable[[str], str]) -> Any:
    """An id or a postcode may be kept as a number. An amount that happens to equal one stays as it is."""
    if type(value) is int and words.MONEY.isdisjoint(words.pieces(key)) and (made := swap(str(value))).isdecimal():
        return int(made)
    return _everywhere(value, swap)
