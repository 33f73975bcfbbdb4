"""A file of questions, each with its one right answer."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from secondweek._certify.suites.answers import Answer
from secondweek._certify.suites.asking import Ask
from secondweek._errors import SecondweekError
from secondweek._tables import read_table

_HEADINGS = (("question", "prompt", "input"), ("answer", "reference", "target"))
_HOW = "End your reply with a line that holds the answer alone."
_LEAD_IN = re.compile(r"^(?:the )?(?:final )?answer(?: is:?|:) *")
_NUMBER = re.compile(r"[-+]?(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)?", re.ASCII)


def read_questions(path: Path) -> list[tuple[str, str]]:
    table = read_table(path)
    columns = [column.strip().lower() for column in table.columns]
    places = [next((columns.index(name) for name in names if name in columns), None) for names in _HEADINGS]
    asked, right = places
    if asked is None or right is None or not table.rows:
        raise SecondweekError(f"{path} needs rows with a question and an answer. It has {', '.join(table.columns)}.")
    for number, row in enumerate(table.rows, 1):
        if not all(isinstance(row[at], str | int | float) and str(row[at]).strip() for at in (asked, right)):
            raise SecondweekError(f"{path}, row {number}, lacks a question or its one answer, as text. Mend it.")
    return [(str(row[asked]).strip(), str(row[right])) for row in table.rows]


def answer_all(questions: list[tuple[str, str]], ask: Ask) -> Iterator[Answer]:
    for number, (question, right) in enumerate(questions, 1):
        text = ask([{"role": "user", "content": f"{question}\n\n{_HOW}"}])
        yield Answer(str(number), text, float(is_right(text, right)))


def is_right(reply: str, right: str) -> bool:
    """The last line must be the answer, so that a list of guesses earns nothing."""
    return _plain(reply.strip().rpartition("\n")[2]) == _plain(right)


def _plain(text: str) -> str | Decimal:
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("**", "").split())
    text = _LEAD_IN.sub("", text).rstrip(".!").strip("`\"' ") or text
    return Decimal(text.replace(",", "")) if _NUMBER.fullmatch(text) else text
