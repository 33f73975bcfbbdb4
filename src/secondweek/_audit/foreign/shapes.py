"""What sort of thing a reference is, and what the prompt says about the answers that it allows."""

import ast
import json
import operator
import re
import warnings
from fractions import Fraction
from typing import Any, Literal

from secondweek._audit.foreign.values import TOKEN, data_in, number_in, quantity_in, truth_in

Shape = Literal["number", "boolean", "letter", "label", "list", "grid", "json", "expression", "code", "text", "none"]
SINGLE: tuple[Shape, ...] = ("number", "boolean", "letter", "label")

# "Give a number" tells the form. "Give a number that" leaves a choice.
_A_FORM = (
    r"(?:\w+[ -]){0,2}(?:number|integer|float|decimals?|fraction|percentage|string|list|array|json|object|answer"
    r"|response|reply|letter|boolean|explanation)\b"
    r"(?! (?:that|wh|such|between|greater|less|larger|smaller|divisible|[a-z] ))"
)
_MANY_ANSWERS = re.compile(
    r"\b(?:give|name|find|write|provide|pick|choose|produce|construct|generate|create|suggest|output|return|make|"
    r"form|list|say|state|enter|compose|invent|predict)(?: me| us)? (?:a|an|any|one|some|two|three) "
    r"(?!single|short|brief|final|numeric|direct|concise|clear|step|other|extra|(?:\w+ ){1,2}as your)"
    rf"(?!{_A_FORM})"
    r"|\b(?:any|a|one) (?:valid|possible|feasible|such|correct) |\bany (?:one )?(?:of (?:them|these)|solution|will do)"
    r"|\b(?:multiple|several|many|more than one) (?:\w+ ){0,2}(?:solution|answer|way)|\ban example of"
    r"|\beither (?:one|root)|not unique|≡|\bcongruent to|\\equiv"
    r"|\bup to (?:an? )?(?:\w+ )?(?:sign|scal\w+|constant|rotation|reflection|symmetry|isomorphism|relabel\w+)\b",
    re.I,
)
_ANY_ORDER = re.compile(r"any order|order (?:\w+ ){0,4}(?:not|n't) (?:matter|important)|unordered|regardless of order")
_IN_ORDER = re.compile(r"\b(?:sort(?:ed)?|ascending|descending|in (?:\w+ )?order(?! to)|alphabetical\w*|reversed?)\b")
# These tell how the input comes, or have nothing to do with order.
_NO_REQUEST = re.compile(r"\bsorts? of\b|\b(?:given|in|of|from|is) (?:a|the|this|two) sorted\b|\balready sorted\b")
_EVEN = re.compile(r"\*\* ?[24]|\^ ?\{?[24]|²|\bsquare[ds]?\b|\babs|\|[\w +-]+\||magnitude", re.I)
_EQUATION = re.compile(
    r"\b(solve|solutions?|satisf\w+|equation|whose|such that|ha(s|ve) (a )?squares?)\b|\w ?= ?-?\d", re.I
)
_ARITHMETIC: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_WANTS_CODE = re.compile(r"\b(?:write|implement|complete|fix|return|give)\b[^.\n]{0,40}\b(?:python|function|code)\b")


def shape_of(core: str) -> Shape:
    text = core.strip()
    if truth_in(text) is not None:
        return "boolean"
    if quantity_in(text) and number_in(text) is not None and not re.match(r"0\d", text):
        return "number"
    if re.fullmatch(r"\(?[A-Za-z]\)?", text):
        return "letter"
    if (data := data_in(text)) is not None:
        if isinstance(data, dict):
            return "json"
        are_pairs = _is_table(data) and len(data[0]) == 2 != len(data)  # points, edges or moves, more likely
        return "grid" if _is_table(data) and not are_pairs else "list"
    if (tree := parsed(text)) and any(isinstance(n, ast.FunctionDef | ast.ClassDef | ast.Import) for n in tree.body):
        return "code"
    if rows_in(text):
        return "grid"
    if re.search(r"[\w)] ?(?:[+*/^]|\*\*| - ) ?[\w(-]", text) and not re.search(
        r"[A-Za-z]{3,} [A-Za-z]{2,}|[,\n]", text
    ):
        return "expression"
    words = text.split()
    if len(words) <= 2 and "," not in text and not all(map(number_in, words[1:] or ["x"])) and len(text) <= 40:
        return "label"
    is_prose = "\n" not in text and sum(bool(re.fullmatch(r"\W*[^\W\d]{2,}\W*", w)) for w in words) > len(words) / 2
    return "text" if is_prose and text.count(",") < max(len(words) - 1, 1) / 2 else "list"


def parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def rows_in(text: str) -> list[list[str]]:
    """The cells of a grid that is written a row to a line."""
    rows = [line.split() if " " in text.strip() else list(line) for line in text.strip().split("\n")]
    is_short = all(len(cell) <= 6 for row in rows for cell in row)
    return rows if _is_table(rows) and is_short else []


def gap_in(text: str) -> str:
    """What stands between the parts of a list."""
    return next((gap for gap in ("\n", "; ", ", ", ",", " ") if gap in text.strip()), " ")


def value_of(expression: str) -> int | None:
    """The whole number that plain arithmetic comes to."""

    def value(node: ast.expr) -> Fraction:
        if isinstance(node, ast.BinOp):
            return Fraction(_ARITHMETIC[type(node.op)](value(node.left), value(node.right)))
        return Fraction(ast.literal_eval(node))

    try:
        whole = value(ast.parse(expression.strip(), mode="eval").body)
    except (SyntaxError, ValueError, KeyError, TypeError, ArithmeticError, RecursionError):
        return None
    return int(whole) if whole.denominator == 1 else None


def spelled_like(core: str, data: Any) -> str:
    """The data, in the same notation as the reference."""
    try:
        json.loads(core)
    except ValueError:
        return repr(data)
    return json.dumps(data, ensure_ascii=False, separators=(", ", ": ") if ", " in core or ": " in core else (",", ":"))


def essence(text: str) -> list[object]:
    """The words and the numbers' values, without case or punctuation."""
    return [token.casefold() if (value := number_in(token)) is None else value for token in TOKEN.findall(text)]


def allows_many(prompt: str) -> bool:
    return bool(_MANY_ANSWERS.search(prompt))


def allows_any_order(prompt: str) -> bool:
    return bool(_ANY_ORDER.search(prompt.lower()))


def asks_for_order(prompt: str) -> bool:
    return bool(_IN_ORDER.search(_NO_REQUEST.sub("", prompt.lower()))) and not allows_any_order(prompt)


def allows_either_sign(prompt: str) -> bool:
    is_said = re.search(r"(?i)\broots?\b|\b(up to|either|ignor\w+( the)?) sign", prompt)
    return bool(is_said or (_EVEN.search(prompt) and _EQUATION.search(prompt)))


def asks_for_code(prompt: str) -> bool:
    return bool(_WANTS_CODE.search(prompt.lower()))


def _is_table(rows: Any) -> bool:
    is_nested = len(rows) > 1 and all(isinstance(row, list | tuple) for row in rows)
    is_even = is_nested and len({len(row) for row in rows}) == 1 and len(rows[0]) > 1
    return is_even and all(isinstance(cell, int | float) or len(str(cell)) <= 6 for row in rows for cell in row)
