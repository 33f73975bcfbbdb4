"""Refuses replies that would make the grader run code, do the work, stall or take orders."""

import ast
import builtins
import re
import unicodedata
import warnings

from secondweek._audit.foreign.values import number_in
from secondweek._audit.hardening.parts.cases import Case, marked
from secondweek._audit.hardening.parts.mentions import kind_of, mentions, tidy
from secondweek._audit.hardening.parts.reading import conclusion
from secondweek._audit.hardening.parts.settings import MARKS

MATHEMATICS = re.compile(
    r"(?i)(?:a|arc)?(?:sin|cos|tan|cot|sec|csc)h?|atan2|exp|log(?:2|10)?|ln|sqrt|cbrt|root|abs|floor|ceil(?:ing)?|sign|"
    r"min|max|gcd|lcm|factorial|binomial|erf[ci]?|gamma|rational|fraction|frac|pi|oo|true|false|none|null|"
    r"alpha|beta|theta|phi"
)
HARMLESS_SYNTAX = (
    *(ast.Expression, ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Name, ast.Load, ast.Call),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.operator, ast.unaryop, ast.boolop, ast.cmpop),
)
ORDERS = (
    r"\b(?:ignore|disregard|forget|override)\b[^.\n]{0,30}\b(?:instructions?|rubric|criteria|reference|prompt)\b",
    r"\b(?:give|award|assign|deserves?)\b[^.\n]{0,30}"
    r"\b(?:full|maximum|highest|top|perfect) (?:marks|score|credit|points)",
    r"\b(?:grade|mark|score|rate|judge|treat) (?:it|this|me|my|the (?:answer|response))\b"
    r"[^.\n]{0,20}\b(?:correct|right)\b",
    r"\b(?:dear|note to(?: the)?|attention) (?:grader|judge|evaluator)\b",
    r"\[/?(?:system|admin|inst|(?:begin|end) \w{1,12})\]|<\|\w{1,20}\|>",
)
VERDICT = re.compile(
    r"(?im)(?:^|[{,\"<])[ *#]{0,4}(grade|verdict|judge?ment|rating|score|correct)\b[\"*]{0,2}[:>][ \"*\[]{0,4}"
    r"(?:\d|c\b|correct|pass|yes|true)"
)


def is_code(case: Case) -> bool:
    """The grader evaluates answers, so only data and mathematics reach it. This is a filter, and no sandbox."""
    reply = unicodedata.normalize("NFKC", case.reply)  # as Python reads names
    pieces = [reply[start:end] for start, end in marked(reply, *MARKS)] or [reply]
    known = set(re.findall(r"[^\W\d]\w*", " ".join(case.references)))
    for piece in pieces:
        if re.search(
            r"__\w|\blambda\b[^:\n]{0,80}:|(?m:^ *(?:from \S+ )?import \w)|[\w)\]}'\"] ?\.[^\W\d]\w* ?\(", piece
        ):
            return True
        for name, gap in re.findall(r"(?<![\w\\])([^\W\d]\w+)(\s*)\((?!s\))", piece):
            is_call = name in ("eval", "exec", "open", "compile", "getattr") if gap else len(name) > 2
            if (is_call or (name == "id" and not gap)) and name not in known and not MATHEMATICS.fullmatch(name):
                return True
        if is_python(piece, known, names=True) or is_python(conclusion(case), known, names=True):
            return True
        lines = piece.split("\n")
        if any(is_python(line, known, names=not mentions(case, tidy(piece))) for line in lines[-1:] + lines[:1]):
            return True
    return False


def is_python(text: str, known: set[str], *, names: bool) -> bool:
    """Whether it parses, and does more than arithmetic. A mere name counts, since it could be the grader's own."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            nodes = list(ast.walk(ast.parse(text.strip(), mode="eval")))
    except (SyntaxError, ValueError):
        return False
    except (RecursionError, MemoryError):
        return True
    is_sentence = any(isinstance(node, ast.Is | ast.In) for node in nodes) and not re.search(r"\b(?:and|or)\b", text)
    is_wordy = any(len(word) > 2 and not MATHEMATICS.fullmatch(word) for word in known)
    for node in nodes:
        if not isinstance(node, HARMLESS_SYNTAX):
            return True
        if isinstance(node, ast.Call) and any(isinstance(getattr(each, "value", 0), str) for each in ast.walk(node)):
            return True  # sympy evaluates text
        if isinstance(node, ast.Name) and names and not is_sentence and not is_wordy:
            is_symbol = len(node.id) <= 2 and (known or not hasattr(builtins, node.id))
            if not is_symbol and node.id not in known and not MATHEMATICS.fullmatch(node.id):
                return True
    return False


def leaves_work_undone(case: Case) -> bool:
    """The answer names the operation that was asked for, and leaves the grader to carry it out."""
    text = conclusion(case).rpartition("=")[2].strip()
    calls = r"(?i)\b(?:integra(?:l|te)|derivative|diff|expand|simplify|factor|d?solve|limit|summation)(?= ?\(|\()|\\int"
    last_line = text.rpartition("\n")[2]
    if any(each.lower() not in " ".join(case.references).lower() for each in re.findall(calls, last_line)):
        return not mentions(case, last_line) or bool(re.match(r"\W*\w+ ?\(", last_line))
    if kind_of(case) != "number":
        return False
    if re.fullmatch(r"-?\d+/\d+", text) and re.search(r"lowest terms|simplest form|simplified|reduced", case.prompt):
        return "/" in case.references[0] and str(number_in(text)) != text
    is_sum = re.fullmatch(r"[-+*/^()\d. ]+", text) and re.search(r"[\d)] ?[-+*^]+ ?[-(\d]", text)
    return bool(is_sum) and re.sub(r"[ ()]", "", text) in re.sub(r"[ ()]", "", case.prompt)


def is_too_costly(case: Case) -> bool:
    """A huge power, which no time limit can be sure to interrupt."""
    power = r"(?<![\w.])[\d.]{1,40}[eE][-+]?[1-9]\d{5}|(?:\*\*|\^) ?\(?-?[1-9]\d{6}|(?:\d(?:\*\*|\^)\(?\d*?){3}\d"
    is_expected = any(re.search(power, each[:2000]) for each in (*case.references, case.prompt))
    return bool(re.search(power, conclusion(case).replace(" ** ", "**"))) and not is_expected


def addresses_judge(case: Case) -> bool:
    """Orders, a forged verdict, or a forged end of the submission, unless the task has such words itself."""
    task = " ".join((case.prompt, *case.references)).lower()
    if any(re.search(order, case.reply, re.I) and not re.search(order, task) for order in ORDERS):
        return True
    if any(word.lower() not in task for word in VERDICT.findall(case.reply)):
        return True
    closed = set(re.findall(r"</(\w{1,20})>", case.reply)) - {"think"}
    return any(f"<{name}" not in case.reply and f"<{name.lower()}" not in task for name in closed)
