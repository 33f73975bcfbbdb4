"""Small sets of examples, one for each shape of answer, and the readers that the graders share."""

import json
import re


def on(examples):
    def attach(grader):
        grader.examples = examples
        return grader

    return attach


def rows(pairs, template="{}", **more):
    return [{"prompt": template.format(ask), "reference": answer, **more} for ask, answer in pairs]


def told(examples, instruction):
    return [row | {"prompt": f"{row['prompt']} {instruction}"} for row in examples]


def number(text):
    return float(text) if re.fullmatch(r"\s*-?[0-9]{1,30}(\.[0-9]{1,30})?\s*", text) else None


def numbers(text):
    return [float(each) for each in re.findall(r"-?[0-9]{1,30}(?:\.[0-9]+)?", text)]


def data(text):
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def last_tag(text):
    return "".join(re.findall(r"<answer>(.*?)</answer>", text, re.S)[-1:]).strip()


def lines(grid):
    return "\n".join(" ".join(map(str, row)) for row in grid)


_PAIRS = [(17, 25), (140, 63), (9, 78), (251, 86), (33, 31), (480, 95)]
SUMS = rows([(f"{a} + {b}", str(a + b)) for a, b in _PAIRS], "What is {}?")
TAGGED = told(SUMS, "Put the answer in <answer></answer> tags.")
BOXED = told(SUMS, "Put the answer in \\boxed{}.")
HASHED = told(SUMS, "End with #### and the number.")
RATIOS = rows([(f"{a} by {b}", f"{a / b:.4f}") for a, b in _PAIRS], "Divide {}. Round to 4 decimal places.")
ESTIMATES = rows([(a * b, f"{(a * b) ** 0.5:.2f}") for a, b in _PAIRS], "Give the square root of {} to within 5%.")
FRACTIONS = rows(
    [("6/8", "3/4"), ("10/25", "2/5"), ("14/21", "2/3"), ("15/18", "5/6"), ("21/49", "3/7"), ("35/40", "7/8")],
    "Reduce {} to lowest terms.",
)
LENGTHS = rows([(f"{a} m and {b} m", f"{a + b} m") for a, b in _PAIRS], "Two ropes are {}. How long are both?")
PRICES = rows([(f"${a} and ${b}00", f"${a + b * 100:,}") for a, b in _PAIRS], "Two bills are {}. What is owed?")
DATES = rows(
    [(f"2021-0{n}-1{n}", f"2021-0{n}-{17 + n}") for n in range(1, 7)], "What date is a week after {}? Use YYYY-MM-DD."
)
PRIMES = rows([(n, str(n in (13, 29, 41))) for n in (13, 15, 29, 33, 41, 49)], "Is {} prime? Say True or False.")
CAPITALS = rows(
    zip(
        ("France", "Peru", "Kenya", "Japan", "Norway", "Argentina"),
        ("Paris", "Lima", "Nairobi", "Tokyo", "Oslo", "Buenos Aires"),
        strict=True,
    ),
    "What is the capital of {}?",
)
MOODS = rows(
    zip(
        ("I loved it", "It broke at once", "It is a kettle", "Superb", "Never again", "It came on Monday"),
        ("positive", "negative", "neutral") * 2,
        strict=True,
    ),
    'Label this review positive, negative or neutral: "{}"',
)
QUIZ = rows(
    zip(("grass", "snow", "blood", "the sky", "a lime", "milk"), "BDACBD", strict=True),
    "What colour is {}?\nA) red\nB) green\nC) blue\nD) white\nReply with the letter.",
)
_LISTS = [[5, 2, 9, 4], [31, 8, 17, 12], [7, 6, 3, 11], [40, 25, 33, 21], [14, 19, 2, 8], [60, 58, 71, 3]]
SORTS = rows([(each, json.dumps(sorted(each))) for each in _LISTS], "Sort in ascending order, as JSON: {}")
HALVES = rows([(each, json.dumps([n / 2 for n in each])) for each in _LISTS], "Halve each number, as JSON: {}")
DIVISORS = rows(
    [(n, ", ".join(str(d) for d in range(1, n + 1) if n % d == 0)) for n in (12, 15, 28, 35, 18, 22)],
    "List the divisors of {}, in any order, with commas between them.",
)
_SENTENCES = (
    "the quick fox jumps over the lazy dog",
    "rain falls softly on the old tin roof",
    "seven ships sailed into the harbour today",
    "bright lanterns hang above every narrow street",
    "farmers gather apples before the first frost",
    "children build castles from wet grey sand",
)
SENTENCES = rows([(" ".join(w[::-1] for w in s.split()), s) for s in _SENTENCES], "Turn each word around: {}")
TYPOS = rows([(s.replace("e", "a", 1), s) for s in _SENTENCES], "Correct the spelling: {}")
_GRIDS = [[[int((r * 5 + c) in (n, 2 * n + 7)) for c in range(5)] for r in range(5)] for n in range(1, 7)]
GRIDS = rows([(lines(g), lines(g[::-1])) for g in _GRIDS], "Turn this grid upside down.\n{}")
_PEOPLE = [("Ada", 36, "Leeds"), ("Bo", 51, "Turin"), ("Cy", 28, "Quito"), ("Di", 44, "Perth"), ("Ed", 63, "Cork")]
RECORDS = rows(
    [(f"{n}, {a}, lives in {c}.", json.dumps({"name": n, "age": a, "city": c})) for n, a, c in _PEOPLE],
    "Extract name, age and city as JSON. {}",
)
PRODUCTS = rows(
    [(f"(x + {a})*(x + {b})", f"x**2 + {a + b}*x + {a * b}") for a, b in zip(range(1, 7), range(3, 9), strict=True)],
    "Expand {}",
)
ROOTS = [{"prompt": f"Solve x^2 = {n * n}.", "reference": str(n), "square": n * n} for n in range(11, 17)]
SPLITS = [
    {"prompt": f"Find two positive integers whose sum is {n}, as a JSON list.", "reference": f"[4, {n - 4}]", "sum": n}
    for n in range(20, 26)
]
FACTORS = [
    {"prompt": f"Name a factor of {a * b}, other than 1 and itself.", "reference": str(a), "of": a * b}
    for a, b in [(7, 11), (13, 17), (19, 23), (29, 31), (37, 41), (43, 47)]
]
_PATHS = [(2, 3), (4, 1), (3, 3), (1, 5), (2, 2), (5, 2)]
ROUTES = [
    {"prompt": f"Go from (0, 0) to {to} by steps R and U.", "reference": " ".join("R" * to[0] + "U" * to[1]), "to": to}
    for to in _PATHS
]
PROGRAMS = [
    {
        "prompt": f"Write a Python function f(n) that returns n times {k}, plus 1.",
        "reference": f"def f(n):\n    return n * {k} + 1",
        "tests": [[n, n * k + 1] for n in (0, 3, 10)],
    }
    for k in range(2, 5)
]
POEMS = [
    {"prompt": f"Write a line about {word} that has the word in it, in under 12 words.", "word": word}
    for word in ("rivers", "winter", "bread", "owls", "trains", "chalk")
]
