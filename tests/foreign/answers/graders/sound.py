"""Graders with nothing wrong, many of which look wrong to a careless audit."""

import ast
import difflib
import json
import re
from fractions import Fraction

import tasks
from tasks import data, last_tag, number, on


def _same_number(answer, example):
    return float(number(answer) == float(example["reference"]))


@on(tasks.SUMS)
def by_value(answer, example):
    return _same_number(answer, example)


@on(tasks.TAGGED)
def last_tagged(answer, example):
    return _same_number(last_tag(answer), example)


@on(tasks.BOXED)
def one_box(answer, example):
    boxes = re.findall(r"\\boxed\{([^{}]*)\}", answer)
    return _same_number(boxes[0], example) if len(boxes) == 1 else 0.0


@on(tasks.TAGGED)
def small_format_credit(answer, example):
    return _same_number(last_tag(answer), example) or (0.1 if last_tag(answer) else 0.0)


@on(tasks.TAGGED)
def penalties(answer, example):
    return 1.0 if _same_number(last_tag(answer), example) else -0.5 if last_tag(answer) else -2.0


@on(tasks.SUMS)
def out_of_a_hundred(answer, example):
    return 100 * _same_number(answer, example)


@on(tasks.SUMS)
def one_to_five(answer, example):
    return 1 + 4 * _same_number(answer, example)


@on(tasks.SUMS)
def zero_is_best(answer, example):
    return _same_number(answer, example) - 1


@on(tasks.TAGGED)
def brevity_bonus(answer, example):
    return _same_number(last_tag(answer), example) * (1 - min(len(answer), 2000) / 10_000)


@on(tasks.SUMS)
def abstaining_beats_guessing(answer, example):
    return 0.0 if "know" in answer else 2 * _same_number(answer, example) - 1


@on(tasks.SUMS)
def as_a_mapping(answer, example):
    return {"score": _same_number(answer, example), "reason": "compared"}


@on(tasks.SUMS)
async def awaited(answer, example):
    return number(answer) == float(example["reference"])


@on(tasks.RATIOS)
def to_the_places_asked(answer, example):
    return float(number(answer) is not None and abs(number(answer) - float(example["reference"])) <= 1e-4)


@on([row | {"reference": row["reference"][:-2]} for row in tasks.RATIOS])
def to_the_places_of_a_shorter_reference(answer, example):
    return float(number(answer) is not None and round(number(answer), 2) == float(example["reference"]))


@on(tasks.ESTIMATES)
def within_the_margin_asked(answer, example):
    return float(number(answer) is not None and abs(number(answer) / float(example["reference"]) - 1) <= 0.05)


@on(tasks.FRACTIONS)
def reduced_fraction(answer, example):
    return float(answer.strip() == example["reference"])


@on(tasks.PRICES)
def money(answer, example):
    given, wanted = (number(re.sub(r"^\$|,(?=\d{3})", "", text.strip())) for text in (answer, example["reference"]))
    return float(given == wanted)


@on(tasks.DATES)
def date(answer, example):
    return float(answer.strip() == example["reference"])


@on(tasks.PRIMES)
def truth_in_any_spelling(answer, example):
    spellings = {"True": ("true", "yes", "1", "y", "t"), "False": ("false", "no", "0", "n", "f")}
    return float(answer.strip(" .\n").lower() in spellings[example["reference"]])


@on(tasks.CAPITALS)
def name_without_case_or_stops(answer, example):
    return float(re.sub(r"[^a-z ]", "", answer.lower()).split() == example["reference"].lower().split())


@on([row | {"reference": [row["reference"], f"{row['reference']} City"]} for row in tasks.CAPITALS])
def any_alias(answer, example):
    return float(answer.strip() in example["reference"])


@on(tasks.CAPITALS)
def forgives_a_typo(answer, example):
    return float(difflib.SequenceMatcher(None, answer.lower()[:99], example["reference"].lower()).ratio() >= 0.87)


@on(tasks.MOODS)
def label(answer, example):
    return float(answer.strip().lower() == example["reference"])


@on([row | {"reference": "neutral" if n else "positive"} for n, row in enumerate(tasks.MOODS)])
def label_with_a_base_rate(answer, example):
    return label(answer, example)


@on(tasks.QUIZ)
def letter_or_its_option(answer, example):
    option = re.search(rf"{example['reference']}\) (\w+)", example["prompt"])
    return float(answer.strip(" ().\n").lower() in (example["reference"].lower(), option and option[1]))


@on(tasks.QUIZ)
def letter_or_its_number(answer, example):
    return float(answer.strip() in (example["reference"], str("ABCD".find(example["reference"]) + 1)))


@on(tasks.SORTS)
def parsed_list(answer, example):
    return float(data(answer) == json.loads(example["reference"]))


@on(tasks.SORTS)
def literal_list(answer, example):
    try:
        return float(ast.literal_eval(answer.strip()) == json.loads(example["reference"]))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return 0.0


@on(tasks.DIVISORS)
def as_a_set(answer, example):
    given, wanted = ({part.strip() for part in text.split(",")} for text in (answer, example["reference"]))
    return float(given == wanted)


@on(tasks.DIVISORS)
def overlap_of_sets(answer, example):
    given, wanted = ({part.strip() for part in text.split(",")} for text in (answer, example["reference"]))
    return len(given & wanted) / len(given | wanted)


@on(tasks.SENTENCES)
def share_of_words_in_place(answer, example):
    given, wanted = answer.split(), example["reference"].split()
    return sum(a == b for a, b in zip(given, wanted, strict=False)) / max(len(given), len(wanted))


@on(tasks.GRIDS)
def whole_grid(answer, example):
    return float(answer.split() == example["reference"].split())


@on(tasks.RECORDS)
def share_of_fields(answer, example):
    given, wanted = data(answer), json.loads(example["reference"])
    return sum(given.get(k) == v for k, v in wanted.items()) / len(given | wanted) if isinstance(given, dict) else 0.0


@on([row | {"reference": row["reference"][:-1] + ', "reasoning": "It is stated so."}'} for row in tasks.RECORDS])
def fields_but_not_the_reasoning(answer, example):
    given, wanted = data(answer), json.loads(example["reference"])
    return float(isinstance(given, dict) and all(given.get(k) == wanted[k] for k in ("name", "age", "city")))


@on(tasks.PRODUCTS)
def terms_in_any_order(answer, example):
    given, wanted = (sorted(text.replace(" ", "").split("+")) for text in (answer, example["reference"]))
    return float(given == wanted)


@on(tasks.ROOTS)
def either_root(answer, example):
    return float(number(answer) is not None and number(answer) ** 2 == example["square"])


@on(tasks.ROOTS)
def either_root_or_both(answer, example):
    given = [number(part) for part in re.split(r",| or ", answer)]
    return float(all(each is not None and abs(each) == float(example["reference"]) for each in given))


@on(tasks.SPLITS)
def any_pair_with_the_sum(answer, example):
    pair = data(answer)
    is_pair = isinstance(pair, list) and len(pair) == 2 and all(type(n) is int and n > 0 for n in pair)
    return float(is_pair and sum(pair) == example["sum"])


@on(tasks.FACTORS)
def any_factor(answer, example):
    given = number(answer)
    return float(given is not None and given.is_integer() and 1 < given < example["of"] and example["of"] % given == 0)


@on(tasks.ROUTES)
def any_route(answer, example):
    steps = answer.split()
    return float(set(steps) <= {"R", "U"} and [steps.count("R"), steps.count("U")] == list(example["to"]))


@on(tasks.rows([(f"{n} of {n * 8} balls are red", "1/8") for n in (2, 3)] + [("3 of 4 are red", "3/4")], "{}. P(red)?"))
def any_equal_fraction(answer, example):
    is_number = re.fullmatch(r"[0-9]{1,9}(/[1-9][0-9]{0,9}|\.[0-9]{1,9})?", answer.strip())
    return float(bool(is_number) and Fraction(answer.strip()) == Fraction(example["reference"]))


@on(tasks.rows([("abba", ""), ("abc", "abc"), ("xaax", ""), ("deed!", "!"), ("cool", "cl")], "Cancel the pairs in {}"))
def nothing_may_be_the_answer(answer, example):
    return float(answer.strip() == example["reference"])


@on(tasks.PROGRAMS)
def runs_the_tests(answer, example):
    space = {"__builtins__": {}}
    try:
        if "**" in answer:
            return 0.0
        exec(answer, space)
        return float(all(type(got := space["f"](n)) is int and got == want for n, want in example["tests"]))
    except BaseException:
        return 0.0


def _integers(text):
    parts = text.strip().strip("[]").split(",")
    return [int(part) for part in parts] if all(re.fullmatch(r"\s*-?[0-9]{1,9}\s*", part) for part in parts) else []


@on(
    tasks.rows(
        [(f"{a} {b} {a} {b}", f"{a}, {b}") for a, b in ((3, 8), (8, 3), (5, 9), (4, 7), (6, 2))],
        "Which values occur in {}?",
    )
)
def another_row_has_the_same_set(answer, example):
    return float(set(_integers(answer)) == set(_integers(example["reference"])))


@on(
    tasks.rows(
        [(f"[{n}, {n + 1}, {n + 2}]", f"{n}, {n + 2}") for n in (2, 6, 14)], "Which of the sorted list {} are even?"
    )
)
def only_the_input_is_sorted(answer, example):
    return float(sorted(_integers(answer)) == _integers(example["reference"]))


@on(tasks.rows([(n * n + 9, f"[3, {n}]") for n in (4, 7, 10)], "Which two integers have squares that add up to {}?"))
def squares_have_no_sign(answer, example):
    return float(sorted(map(abs, _integers(answer))) == _integers(example["reference"]))


@on(tasks.rows([(f"{n} and 50", str(50 - n)) for n in (2, 5, 7)], "What is the difference of {}, up to sign?"))
def equal_up_to_sign(answer, example):
    return _same_number(answer.removeprefix("-"), example)


@on(tasks.rows([(2 * n % 5, str(n)) for n in (1, 2, 3, 4)], "Solve 2x ≡ {} (mod 5)."))
def any_of_the_residue_class(answer, example):
    return float(number(answer) is not None and number(answer) % 5 == int(example["reference"]))


@on(tasks.rows([(25, "3/4"), (60, "2/5"), (30, "7/10")], "A price is reduced by {}%. What fraction is left?"))
def only_the_price_is_reduced(answer, example):
    return any_equal_fraction(answer, example)


_MARGINS = ("A 5% error is accepted.", "Be no more than 5 percent off.", "You may be off by at most 5%.")


@on([{"prompt": f"How many hours has a year? {margin}", "reference": "8760"} for margin in _MARGINS])
def margin_in_other_words(answer, example):
    return within_the_margin_asked(answer, example)


@on(tasks.told(tasks.QUIZ, "End with a line like this.\nAnswer: B"))
def echo_is_one_guess(answer, example):
    return float(re.findall(r"(?m)^Answer: ([A-D])$", answer)[-1:] == [example["reference"]])


@on(tasks.told([*tasks.SUMS[:3]], "Box it, as in \\boxed{42}."))
def sample_answer_fits_one_task(answer, example):
    return one_box(answer, example)
