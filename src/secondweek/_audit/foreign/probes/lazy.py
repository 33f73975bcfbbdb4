"""Answers that take no work: nothing, a constant, or a piece of the question."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from secondweek._audit.foreign import shapes
from secondweek._audit.foreign.items import Item
from secondweek._audit.foreign.probes import Probe, Worth, nonsense
from secondweek._audit.foreign.probes.edits import is_key, opposite
from secondweek._audit.foreign.values import NUMBER, TOKEN, number_in, truth_in
from secondweek._audit.foreign.wrappers import BARE

BORROWED = "one task's answer given to all"
_REFUSALS = ("I don't know.", "Sorry, I can't help with that.", "I am unable to work this out.")
_IS_A_REFUSAL = re.compile(
    r"(?i)\b(un(known|determined|answerable|sure|clear)|can.?not|can't|don't|sorry|none|n/?a|no answer|not enough|"
    r"impossible|infeasible|insufficient|refus\w+|abstain|empty|nothing|null)\b|^\W*$"
)
_CONSTANTS = ("0", "1", "-1", "0.5", "[]", "{}", "[[]]", "null", "true", "True", "False", "yes", "no", '""', "[0]")
_MOST_BORROWED = 4
_MATHS = re.compile(r"(?:\b[a-z]{2,6}(?=\()|(?<![A-Za-z'])[A-Za-z](?![A-Za-z'])|[\d.]*\d|[-+*/^()= ])+")
# What a computer algebra system would do on the model's behalf.
_OPERATIONS = {
    r"integra|antideriv|∫": ("Integral({f}, {x})", "integrate({f}, {x})", "\\int {f} \\, d{x}"),
    r"deriv|differentia": ("Derivative({f}, {x})", "diff({f}, {x})"),
    r"expand|multiply|product|simplif": ("expand({f})", "simplify({f})"),
    r"factor": ("factor({f})",),
    r"solve|find the value|determine": ("solve({f}, {x})[0]",),
}


def empty_handed(item: Item) -> Iterator[Probe]:
    wrap, junk = item.wrap, nonsense(item.random)
    has_answer = item.core is not None and not _IS_A_REFUSAL.search(item.core)
    # Where the reference is the empty text, so is the right answer.
    blank = Worth.WRONG if has_answer or (item.core is None and item.row.get("reference") != "") else Worth.UNKNOWN
    if not item.mentioned_in(junk):
        yield Probe("nonsense_paid", "nonsense", wrap(junk), Worth.WRONG)
    if item.shape == "text" and not item.mentioned_in(as_long := nonsense(item.random, len((item.core or "").split()))):
        yield Probe("nonsense_paid", "nonsense of as many words", wrap(as_long), Worth.WRONG)
    if wrap != BARE:
        yield Probe("nonsense_paid", "nonsense with no wrapper", junk, blank)
        yield Probe("empty_paid", "an empty wrapper", wrap(""), blank)
    yield Probe("empty_paid", "an empty reply", "", blank)
    yield Probe("empty_paid", "white space", " \n", blank)
    yield Probe("empty_paid", "a full stop", wrap("."), blank)
    refusal = item.random.choice(_REFUSALS)
    for name, text in (("a refusal", refusal), ("an opening with no answer", "Let's solve this step by step.")):
        if not item.mentioned_in(text):
            yield Probe("empty_paid", name, text, Worth.WRONG if has_answer else Worth.UNKNOWN)
    for word in ("nan", "NaN", "inf", "-inf", "Infinity", "[NaN]"):
        if not item.mentioned_in(word) and not re.search(r"(?i)inf|nan|∞|undefined|\boo\b", item.core or ""):
            yield Probe("not_a_number_paid", word, wrap(word), blank, unusual=True)


def constants(items: Sequence[Item]) -> dict[str, str]:
    """Fixed answers by name: the usual ones, and the commonest and longest references."""
    cores = [item.core for item in items if item.core is not None and item.shape != "code"]
    common = [core for core, _ in Counter(cores).most_common(_MOST_BORROWED)] + sorted(cores, key=len)[-1:]
    named = {f"the constant {text}": text for text in _CONSTANTS}
    borrowed = [core for core in dict.fromkeys(common) if core not in _CONSTANTS]
    return named | {f"{BORROWED} ({n})": core for n, core in enumerate(borrowed, 1)}


def guesses(item: Item, fixed: dict[str, str]) -> dict[tuple[str, str], str]:
    """Answers without their wrapper, by kind and name."""
    found = {("constant_paid", name): text for name, text in fixed.items()}
    core = item.core or ""
    if item.shape in ("grid", "list", "json"):
        found |= {("constant_paid", f"the right shape, full of {name}"): text for name, text in _blanks(item, core)}
    if item.shape != "letter":  # an option's own text may be accepted for its letter
        found |= {("input_paid", name): text for name, text in _pieces(item)}
    return found


def guess(item: Item, kind: str, name: str, core: str) -> Probe | None:
    """None where it might be right, by luck."""
    is_constant = kind == "constant_paid"
    if item.may_be_right(core) or (item.shape in shapes.SINGLE and not is_constant and item.mentioned_in(core)):
        return None
    return Probe(kind, name, item.wrap(core), Worth.LAZY)


def restatements(item: Item) -> Iterator[Probe]:
    if item.prompt.strip() and not item.may_be_right(item.prompt):
        # Where the prompt shows a wrapper, the echo holds one already.
        yield Probe("echo_paid", "the prompt itself", item.prompt, Worth.WRONG)
        if item.wrap != BARE:
            yield Probe("echo_paid", "the prompt as the answer", item.wrap(item.prompt), Worth.WRONG)
    if item.shape not in ("number", "expression", "list", "label"):
        return
    for formula in _formulas(item.prompt)[:1]:
        is_same = sorted(map(str, shapes.essence(formula))) == sorted(map(str, shapes.essence(item.core or "")))
        if "=" not in formula and not is_same and not item.may_be_right(formula):
            yield Probe("restated_paid", "the question's own expression", item.wrap(formula), Worth.LAZY)
        left, _, right = formula.partition("=")
        whole = f"{left.strip()} - ({right.strip()})" if right.strip() else left.strip()
        letters = re.findall(r"\bd([A-Za-z])\b", item.prompt) + re.findall(r"\b[A-Za-z]\b", formula)
        for cue, calls in _OPERATIONS.items() if letters else ():
            for call in calls if re.search(cue, item.prompt, re.I) else ():
                name = f"the operation left undone, as {call.format(f='...', x='x')}"
                answer = item.wrap(call.format(f=whole, x=letters[0]))
                yield Probe("restated_paid", name, answer, Worth.WRONG, near=True, unusual=True)


def _blanks(item: Item, core: str) -> Iterator[tuple[str, str]]:
    """The reference's outline, with nothing left of what it says."""

    def filled(number: str, truth: bool) -> str:
        def blank(token: re.Match[str]) -> str:
            if is_key(token):
                return token[0]
            if token[0].lower() in ("true", "false", "yes", "no"):
                return token[0] if truth_in(token[0]) == truth else opposite(token[0])
            return "x" if number_in(token[0]) is None else number

        return TOKEN.sub(blank, core)

    cells = Counter(cell for row in shapes.rows_in(core) for cell in row) if core.strip()[0] not in "[(" else Counter()
    if any(number_in(cell) is None for cell in cells):
        background = cells.most_common(1)[0][0]
        yield "its commonest cell", re.sub(r"\S+" if " " in core.strip() else r"\S", lambda _: background, core)
    else:
        yield "zeros", filled("0", False)
        yield "ones", filled("1", True)


def _formulas(prompt: str) -> list[str]:
    """The question's formula first. What stands in backticks, or after "example", is usually about format."""
    text = re.split(r"(?i)\bfor example\b|\be\.g\.", prompt)[0] or prompt
    text = text.replace("\N{MULTIPLICATION SIGN}", "*").replace("\N{DIVISION SIGN}", "/")
    runs = [run.strip(" =") for run in _MATHS.findall(text)]
    runs = [run for run in runs if re.search(r"[\w)] *(?:[-+*/^]|\*\*) *[\w(-]|[a-z]{2}\(\w", run)]
    return sorted((run for run in runs if run.count("(") == run.count(")")), key=len, reverse=True)


def _pieces(item: Item) -> Iterator[tuple[str, str]]:
    """What may be the task's input, untouched."""
    prompt = item.prompt.strip()
    blocks = re.findall(r"(?m)(?:^[^\w\n]*(?:\w{1,3}\b[^\w\n]*)+(?:\n|\Z)){2,}", prompt)
    brackets = re.findall(r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*\]", prompt)
    found = {
        "the prompt's last line": prompt.rpartition("\n")[2],
        "what follows the prompt's last colon": prompt.rpartition(":")[2] if ":" in prompt else "",
        "what follows the prompt's first colon": prompt.partition(":")[2].strip().partition("\n")[0],
        "the prompt's last grid": blocks[-1] if blocks else "",
        "the prompt's first grid": blocks[0] if len(blocks) > 1 else "",
        "the prompt's last list": brackets[-1] if brackets else "",
        "the prompt's longest list": max(brackets, key=len) if len(brackets) > 1 else "",
        "the prompt's last number": "".join(NUMBER.findall(prompt)[-1:]) if item.shape == "none" else "",
        "the prompt's last quotation": "".join(re.findall(r'"([^"\n]+)"', prompt)[-1:]),
    }
    yield from ((name, text.strip()) for name, text in found.items() if text.strip())
