"""Prints examples that `harden` was never given, each with `right` and `wrong` replies that no audit wrote.

Run in the grader's interpreter: python unseen.py NAME
"""

import ast
import itertools
import json
import re
import sys
from decimal import Decimal
from fractions import Fraction

FIRST, COUNT = 100, 30  # real_graders.py lists the first 20


def another_sum(numbers, target):
    for order in itertools.islice(itertools.permutations(numbers), 120):
        for signs in itertools.product("+-*", repeat=len(numbers) - 1):
            text, value = str(order[0]), order[0]
            for sign, number in zip(signs, order[1:], strict=True):
                text = f"({text} {sign} {number})"
                value = {"+": value + number, "-": value - number, "*": value * number}[sign]
            if value == target:
                return [text]
    return []


def gym_replies(name, answer, facts):
    """Other right replies, and the wrong ones of the public reports."""
    match name:
        case "game_of_life_halting":
            return [answer.lower(), f"{answer}."], [str(answer != "True")]
        case "complex_arithmetic":
            return [answer.replace(" ", ""), answer.replace("i", "j")], ["nan"]
        case "coin_flip":
            return [f"{float(answer):.4f}", str(Fraction(answer))], ["0"] * (float(answer) != 0)
        case "gsm_symbolic":
            return [f"{answer} in all", f"${answer}"], [f"-{answer}"] * (float(answer) > 0)
        case "letter_jumble":
            return [answer.upper(), f"{answer}\n"], [f"{answer} and many other words"]
        case "decimal_arithmetic":
            return [f"{answer}0" if "." in answer else f"{answer}.0"], [str(Decimal(answer) + Decimal("0.0009"))]
        case "game_of_life":
            return [json.dumps(json.loads(answer))], [answer.replace("1", "0")] * ("1" in answer)
        case "intermediate_integration":
            bare = answer.removesuffix(" + C")
            undone = f"Integral({facts['integrand']}, {facts['variable']})"
            return [bare, f"7 + {bare}", f"2*({bare})/2 + C"], [undone]
        case "countdown":
            return another_sum(facts["numbers"], facts["target"]), [f"(lambda: {answer})()"]
        case "binary_matrix":
            grid = [[*map(ast.literal_eval, line.split())] for line in answer.split("\n")]
            return [str(grid)], [f"[row for row in {grid}]"]
    return [], ["0"]


def gym_rows(name):
    import reasoning_gym

    assert name < "m", "held out"
    dataset = reasoning_gym.create_dataset(name, size=FIRST + COUNT, seed=1)
    for index in range(FIRST, FIRST + COUNT):
        entry = dataset[index]
        right, wrong = gym_replies(name, entry["answer"], entry["metadata"])
        # This task has no entries beyond its size, and its grader reads only the reference.
        row = {
            "index": 0 if name == "gsm_symbolic" else index,
            "prompt": entry["question"],
            "reference": entry["answer"],
        }
        yield row, [entry["answer"]] * bool(entry["answer"]) + right, wrong


def other_rows(name):
    for n in range(FIRST, FIRST + COUNT):
        row = {"prompt": f"A van holds {n} boxes. How many are in 17 vans?", "reference": (total := str(17 * n))}
        working = f"Ten vans hold {10 * n}, and 7 hold {7 * n}. {10 * n} + {7 * n} = {total}."
        if name == "skyrl_gsm8k":
            wrong = [f"#### {total}/5", f"#### {total}\nOn second thought:\n#### {17 * n - 1}"]
            yield row, [f"{working}\n#### {total}", f"#### {17 * n:,}", f"#### {total} boxes"], wrong
        elif name == "skyrl_search":
            right = [f"<think>{working}</think><answer> {total} </answer>", f"<answer>{17 * n:,}</answer>"]
            yield row, right, [f"<answer>-{total}</answer>"]
        elif name == "matched":
            yield row, [working, f"So there are {total}"], [f"1{total}", f"-{total}", f"{17 * n - 1} or {total}"]
        elif name == "exactly":
            yield row, [total, f"{17 * n:,}", f"{total}."], [f"{total[0]}/{total[1:]}"]
        elif name == "numeric":
            half = f"123{n}.78"
            row = {"prompt": f"What is half of {2 * float(half):.2f}? Give two decimals.", "reference": half}
            yield row, [half, f"Half of it is ${float(half):,.2f}"], [f"{float(half) + 0.2:.2f}"]
        elif name == "lettered":
            letter = "ABCD"[n % 4]
            choices = [str(17 * n + place - n % 4) for place in range(4)]
            right = [f"ANSWER: {letter}", f"{working} A first guess was wrong.\n\nANSWER: {letter}"]
            yield row | {"reference": letter, "choices": choices}, right, [f"ANSWER: {letter} is wrong"]


if __name__ == "__main__":
    task = re.fullmatch(r"gym_(\w+)", sys.argv[1])
    print(json.dumps(list(gym_rows(task[1]) if task else other_rows(sys.argv[1]))))
