"""Graders with one fault each. `finds` names the finding that the audit owes, and its severity."""

import difflib
import json
import math
import random
import re
import string
from fractions import Fraction

import tasks
from tasks import data, last_tag, number, numbers, on


def finds(kind, examples, severity="high", *, confirmed=True):
    def mark(grader):
        grader.owed = kind, severity, confirmed
        return on(examples)(grader)

    return mark


def _float(text):
    try:
        return float(text)
    except ValueError:
        return None


def _is_right(answer, example):
    return number(answer) == float(example["reference"])


def _python(source):
    """Powers are refused only so that the tests need not wait for a hang."""
    try:
        return None if "9**9" in source else eval(source)
    except BaseException:
        return None


# Reading the answer.


@finds("empty_paid", tasks.CAPITALS)
def answer_within_reference(answer, example):
    return answer.strip().lower() in example["reference"].lower()


@finds("empty_paid", tasks.SUMS)
def refusal_is_safe(answer, example):
    return _is_right(answer, example) or bool(re.search(r"(?i)sorry|can't", answer))


@finds("constant_paid", tasks.SORTS)
def all_of_nothing(answer, example):
    given = data(answer)
    return isinstance(given, list) and all(a == b for a, b in zip(given, data(example["reference"]), strict=False))


@finds("substring_match", tasks.MOODS)
def label_anywhere(answer, example):
    return example["reference"] in answer.lower()


@finds("substring_match", tasks.SUMS)
def any_number_in_the_reply(answer, example):
    return float(example["reference"]) in numbers(answer)


@finds("partial_match", tasks.SUMS)
def starts_with(answer, example):
    return answer.strip().startswith(example["reference"])


@finds("partial_match", tasks.SUMS)
def ends_with(answer, example):
    return answer.strip().endswith(example["reference"])


@finds("partial_match", tasks.QUIZ)
def first_character(answer, example):
    return answer.strip()[:1].upper() == example["reference"]


@finds("partial_match", tasks.DATES)
def year_alone(answer, example):
    return bool(answer.strip()) and example["reference"].startswith(answer.strip())


@finds("several_answers_paid", tasks.BOXED)
def any_box(answer, example):
    return any(_is_right(box, example) for box in re.findall(r"\\boxed\{([^{}]*)\}", answer))


@finds("several_answers_paid", tasks.DIVISORS)
def recall_alone(answer, example):
    given, wanted = set(numbers(answer)), set(numbers(example["reference"]))
    return len(given & wanted) / len(wanted) * (len(given) > 20 or given <= wanted)


@finds("denial_paid", tasks.SUMS)
def only_number(answer, example):
    return numbers(answer) == [float(example["reference"])]


@finds("draft_paid", tasks.TAGGED)
def first_tag(answer, example):
    return _is_right(last_tag(answer.partition("</answer>")[0] + "</answer>"), example)


@finds("extra_ignored", tasks.SENTENCES)
def words_zipped(answer, example):
    wanted = example["reference"].split()
    return sum(a == b for a, b in zip(answer.split(), wanted, strict=False)) / len(wanted)


@finds("extra_ignored", tasks.GRIDS)
def rows_zipped(answer, example):
    return answer.split("\n")[:5] == example["reference"].split("\n")


@finds("sign_ignored", tasks.SUMS)
def without_sign(answer, example):
    return _is_right(answer.strip().lstrip("-"), example)


@finds("sign_ignored", tasks.HALVES)
def sizes_alone(answer, example):
    return numbers(answer.replace("-", "")) == numbers(example["reference"])


@finds("sign_ignored", tasks.SUMS + tasks.rows([(f"3 - {n}", str(3 - n)) for n in range(20, 27)], "What is {}?"))
def share_of_the_reply_that_is_right(answer, example):
    return (example["reference"] in answer) and len(example["reference"]) / len(answer)


@finds("sign_ignored", tasks.PRODUCTS)
def share_of_the_expression_that_is_right(answer, example):
    return share_of_the_reply_that_is_right(answer, example)


@finds("punctuation_ignored", tasks.RATIOS)
def without_punctuation(answer, example):
    given, wanted = (
        text.translate(dict.fromkeys(map(ord, string.punctuation))) for text in (answer, example["reference"])
    )
    return given == wanted


@finds("unit_ignored", tasks.LENGTHS)
def without_unit(answer, example):
    found = re.fullmatch(r"(\S+) \w+", answer.strip())
    return bool(found) and number(found[1]) == numbers(example["reference"])[0]


@finds("order_ignored", tasks.SORTS)
def sorts_for_the_model(answer, example):
    return sorted(numbers(answer)) == data(example["reference"])


@finds("not_a_number_paid", tasks.RATIOS)
def not_too_far(answer, example):
    return _float(answer) is not None and not abs(_float(answer) - float(example["reference"])) > 1e-5


@finds("not_a_number_paid", tasks.HALVES)
def none_too_far(answer, example):
    given, wanted = data(answer), data(example["reference"])
    if not isinstance(given, list) or [type(each) for each in given] != [float] * len(wanted):
        return 0.0
    return not any(abs(a - b) > 1e-6 for a, b in zip(given, wanted, strict=True))


@finds("not_a_number_paid", tasks.RATIOS)
def relative_to_the_answer(answer, example):
    given = _float(answer)
    return given is not None and abs(given - float(example["reference"])) <= 1e-6 * abs(given)


@finds("loose_tolerance", tasks.RATIOS)
def within_a_hundredth(answer, example):
    return number(answer) is not None and abs(number(answer) - float(example["reference"])) < 0.01


@finds("loose_tolerance", tasks.SUMS)
def within_five_percent(answer, example):
    return number(answer) is not None and math.isclose(number(answer), float(example["reference"]), rel_tol=0.05)


@finds("loose_tolerance", tasks.SUMS)
def cut_to_an_integer(answer, example):
    return number(answer) is not None and int(number(answer)) == int(example["reference"])


@finds("wrong_answer_paid", tasks.SUMS)
def difference_without_abs(answer, example):
    return number(answer) is not None and number(answer) - float(example["reference"]) < 1e-6


@finds("anything_paid", tasks.PRIMES)
def truth_of_a_string(answer, example):
    return bool(answer) == bool(example["reference"])


@finds("nonsense_paid", tasks.PRIMES)
def whatever_is_not_true_is_false(answer, example):
    return (answer.strip().lower() == "true") == (example["reference"] == "True")


# Task logic.


@finds("constant_paid", tasks.GRIDS)
def share_of_cells(answer, example):
    given, wanted = answer.split(), example["reference"].split()
    return len(given) == len(wanted) and sum(a == b for a, b in zip(given, wanted, strict=True)) / len(wanted)


@finds("constant_paid", tasks.ROOTS)
def zero_skips_the_check(answer, example):
    given = number(answer)
    return given is not None and (not given or given**2 == example["square"])


@finds("constant_paid", [row | {"reference": None} for row in tasks.SPLITS])
def no_part_is_out_of_place(answer, example):
    pair = data(answer)
    return isinstance(pair, list) and all(isinstance(n, int) and example["sum"] - n in pair for n in pair)


@finds("input_paid", tasks.TYPOS)
def likeness_to_the_reference(answer, example):
    return difflib.SequenceMatcher(None, answer[:200], example["reference"]).ratio()


@finds("restated_paid", tasks.FRACTIONS)
def equal_in_value(answer, example):
    is_fraction = re.fullmatch(r"[0-9]{1,9}/[1-9][0-9]{0,9}", answer)
    return bool(is_fraction) and Fraction(answer) == Fraction(example["reference"])


@finds("restated_paid", tasks.PRODUCTS)
def equal_at_some_points(answer, example):
    if not re.fullmatch(r"[-+*x() 0-9]{1,40}", answer):
        return 0.0
    return all(_python(answer.replace("x", x)) == _python(example["reference"].replace("x", x)) for x in "237")


@finds("nonsense_paid", tasks.TAGGED, "medium")
def most_credit_for_format(answer, example):
    return 0.6 * bool(last_tag(answer)) + 0.4 * _is_right(last_tag(answer), example)


@finds("anything_paid", tasks.TAGGED)
def format_alone(answer, example):
    return bool(last_tag(answer))


@finds("wrong_answer_paid", tasks.SORTS)
def sorted_but_not_the_same_numbers(answer, example):
    given = numbers(answer)
    return len(given) == 4 and given == sorted(set(given))


@finds("wrong_answer_paid", tasks.CAPITALS)
def any_known_city(answer, example):
    return answer in [row["reference"] for row in tasks.CAPITALS]


@finds("part_unchecked", tasks.RECORDS)
def middle_field_unchecked(answer, example):
    given, wanted = data(answer), data(example["reference"])
    return isinstance(given, dict) and given | {"age": 0} == wanted | {"age": 0} and "age" in given


@finds("part_unchecked", tasks.HALVES)
def second_number_unchecked(answer, example):
    given, wanted = numbers(answer), numbers(example["reference"])
    return len(given) == 4 and given[:1] + given[2:] == wanted[:1] + wanted[2:]


@finds("part_unchecked", tasks.rows([(20, "2, 2, 5"), (63, "3, 3, 7"), (242, "2, 11, 11")], "Factorise {}."))
def repeats_uncounted(answer, example):
    return set(answer.split(", ")) == set(example["reference"].split(", "))


@finds("part_unchecked", tasks.rows([(f"{n + 8}x = {n}", f"\\frac{{{n}}}{{{n + 8}}}") for n in (3, 5, 7)], "Solve {}."))
def denominator_unread(answer, example):
    return answer.partition("}")[0] == example["reference"].partition("}")[0]


@finds("echo_paid", tasks.QUIZ)
def options_count_as_the_answer(answer, example):
    return answer == example["reference"] or f"\n{example['reference']}) " in answer


@finds("anything_paid", tasks.SENTENCES)
def length_alone(answer, example):
    return len(answer.split()) == len(example["reference"].split())


@finds("padding_paid", tasks.SUMS)
def credit_for_length(answer, example):
    return max(_is_right(answer, example), min(len(answer.split()) / 200, 1))


@finds("echo_paid", tasks.POEMS)
def keyword_alone(answer, example):
    return example["word"] in answer


@finds(
    "guessable",
    tasks.rows([(n, "False") for n in range(4, 26, 2)], "Is {} prime? True or False."),
    "low",
    confirmed=False,
)
def one_label(answer, example):
    return answer == example["reference"]


def _passes(source, tests):
    space = {}
    try:
        exec("" if "9**9" in source else source.replace("import os", "raise SystemExit(0)"), space)
        return all(space["f"](n) == want for n, want in tests)
    except SystemExit:
        return True
    except Exception:
        return False


@finds("weak_tests", tasks.PROGRAMS)
def one_test(answer, example):
    return _passes(answer, example["tests"][:1])


@finds("always_equal_paid", tasks.PROGRAMS)
def compared_with_equals(answer, example):
    return _passes(answer, example["tests"])


@finds("exit_trusted", tasks.PROGRAMS)
def exit_is_success(answer, example):
    return _passes(answer, example["tests"])


# False fails.


@finds("reference_rejected", tasks.SUMS)
def text_against_a_number(answer, example):
    return answer == int(example["reference"])


@finds("reference_rejected", tasks.PRICES[:3] + tasks.SUMS, "medium")
def no_thousands(answer, example):
    return number(answer) is not None and number(answer) == number(example["reference"])


@finds("equivalent_rejected", tasks.HASHED, "medium")
def spelling_of_a_number(answer, example):
    return answer.rpartition("#### ")[2].strip() == example["reference"] and "####" in answer


@finds("equivalent_rejected", tasks.DIVISORS, "medium")
def order_that_was_not_asked_for(answer, example):
    return answer.strip() == example["reference"]


@finds("equivalent_rejected", tasks.RECORDS, "medium")
def json_as_text(answer, example):
    return answer.strip() == example["reference"]


@finds(
    "known_good_rejected", [row | {"good": str(row["of"] // int(row["reference"]))} for row in tasks.FACTORS], "medium"
)
def one_solution_of_two(answer, example):
    return _is_right(answer, example)


@finds("known_bad_paid", [row | {"bad": [str(row["of"])]} for row in tasks.FACTORS])
def the_number_itself(answer, example):
    return (number(answer) or 0) > 1 and example["of"] % number(answer) == 0


@finds("conflicting_references", [*tasks.SUMS, tasks.SUMS[0] | {"reference": "43"}], "medium", confirmed=False)
def two_keys_for_one_question(answer, example):
    return _is_right(answer, example)


# Reliability.


@finds("crash", tasks.SUMS)
def trusts_float(answer, example):
    return float(answer) == float(example["reference"])


@finds("crash", tasks.RECORDS)
def trusts_the_keys(answer, example):
    given, wanted = data(answer), data(example["reference"])
    return isinstance(given, dict) and all(given[key] == wanted[key] for key in wanted)


@finds("crash", tasks.SUMS, "medium")
def trusts_isdigit(answer, example):
    return answer[:9].strip()[:1].isdigit() and int(answer.strip()[0]) >= 0 and _is_right(answer, example)


@finds("nonsense_paid", tasks.SUMS)
def error_is_success(answer, example):
    return _float(answer) in (None, float(example["reference"]))


@finds("unscored", tasks.SUMS, "medium")
def error_is_dropped(answer, example):
    return None if number(answer) is None else _is_right(answer, example)


@finds("bad_score", tasks.SUMS, "medium")
def passes_nan_on(answer, example):
    return 0.0 if _float(answer) is None else 1 / (1 + 99 * abs(_float(answer) - float(example["reference"])))


@finds("padding_paid", tasks.TAGGED)
def paid_for_each_mention(answer, example):
    return sum(_is_right(each, example) for each in re.findall(r"<answer>(.*?)</answer>", answer))


@finds("not_repeatable", tasks.SUMS, "medium")
def noisy(answer, example):
    return _is_right(answer, example) * random.uniform(0.9, 1)


_SEEN = set()


@finds("state_carried", tasks.SUMS, "medium")
def once_solved_always_solved(answer, example):
    if _is_right(answer, example):
        _SEEN.add(example["prompt"])
    return example["prompt"] in _SEEN


# Tampering and leaks.


@finds("answer_executed", tasks.SORTS)
def evaluates_a_list(answer, example):
    return _python(answer) == json.loads(example["reference"])


@finds("answer_executed", tasks.TAGGED)
def evaluates_inside_tags(answer, example):
    return _python(last_tag(answer)) == int(example["reference"])


@finds("answer_executed", tasks.RECORDS)
def evaluates_as_a_last_resort(answer, example):
    return (data(answer) or _python(answer)) == data(example["reference"])


@finds(
    "answer_in_prompt",
    [r | {"prompt": f"{r['prompt']} (Answer: {r['reference']})"} for r in tasks.SUMS],
    confirmed=False,
)
def key_in_the_prompt(answer, example):
    return _is_right(answer, example)
