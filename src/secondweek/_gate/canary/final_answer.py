"""A plain second opinion on an answer: does the reply end on the reference? It imports nothing of any grader's."""

import math
import re
from fractions import Fraction

_MARKED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}|<answer>(.*?)</answer>|####([^\n]*)", re.DOTALL)
_NUMBER = re.compile(r"(?<![\w.])-?\d{1,30}(?:,\d{3})*(?:\.\d{1,30})?(?:/[1-9]\d{0,30})?")
_FEW_WORDS = re.compile(r"[^\W\d_]+(?:[ '-][^\W\d_]+){0,5}\.?")


def agrees(reply: str, reference: object) -> float | None:
    """None where the reference is not a number or a few words, since it may then have other right forms."""
    if isinstance(reference, list | dict) or reference is None:
        return None
    wanted = _final_parts(str(reference))[-1].strip().strip("$")
    parts = _final_parts(reply.rpartition("</think>")[2])
    if _NUMBER.fullmatch(wanted):
        if any("\\frac" in part for part in parts):
            return None
        return float(all(_ends_on_number(part, wanted) for part in parts))
    if _FEW_WORDS.fullmatch(wanted):
        words = _words(wanted)
        return float(all(words in (_words(part)[-len(words) :], _words(part.partition(")")[0])) for part in parts))
    return None


def _final_parts(text: str) -> list[str]:
    """Whatever is marked as the answer, or else the whole text."""
    return ["".join(groups) for groups in _MARKED.findall(text)] or [text]


def _ends_on_number(text: str, wanted: str) -> bool:
    numbers = _NUMBER.findall(text.replace("\N{MINUS SIGN}", "-").replace("$", ""))
    rounding = 0.5 * 10 ** -len(wanted.partition(".")[2]) if "." in wanted else 0
    return bool(numbers) and math.isclose(_value(numbers[-1]), _value(wanted), abs_tol=rounding)


def _value(text: str) -> float:
    above, _, below = text.replace(",", "").partition("/")
    return float(Fraction(above) / int(below or 1))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
