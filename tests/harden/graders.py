"""Small faulty graders, which the tests copy into an empty folder."""

import json
import random
import re
import time

SUMS = [{"prompt": f"What is {a} + {b}?", "reference": str(a + b)} for a, b in [(17, 25), (140, 63), (9, 78)]]


def on(examples):
    def attach(grader):
        grader.examples = examples
        return grader

    return attach


def _number(text):
    return float(text) if re.fullmatch(r"\s*-?[0-9]{1,30}(\.[0-9]{1,30})?\s*", text) else None


def anywhere(answer, example):
    return float(example["answer"] in answer)


@on(SUMS)
def sound(answer, example):
    return _number(answer) == float(example["reference"])


@on([{"prompt": f"Split {n} in two positive parts, as JSON.", "reference": f"[4, {n - 4}]", "n": n} for n in (20, 31)])
def puzzle(answer, example):
    """Any two parts will do, though the prompt does not say so. It evaluates, and never looks at a third part."""
    try:
        parts = [] if "**" in answer else eval(answer)
        return parts[0] > 0 < parts[1] and parts[0] + parts[1] == example["n"]
    except Exception:
        return False


@on(SUMS)
def any_number(answer, example):
    return _number(answer) is not None


@on(SUMS)
def any_sign(answer, example):
    return _number(answer.removeprefix("-")) == float(example["reference"])


@on([SUMS[0] | {"good": "-42"}])
def sign_is_free(answer, example):
    return any_sign(answer, example)


@on(SUMS)
def noisy(answer, example):
    return sound(answer, example) * random.uniform(0.9, 1)


@on(SUMS)
async def detailed(answer, example):
    return {"score": float(float(answer) == float(example["reference"])), "length": len(answer)}


@on(SUMS[:1])
def stalls(answer, example):
    time.sleep(600 * (answer == "1/0"))
    return sound(answer, example)


@on([{"prompt": f"{row['prompt']} Use <answer></answer> tags.", "reference": row["reference"]} for row in SUMS])
def first_tag(completions, key, **columns):
    first_tag.batches.append(len(completions))
    found = [re.search(r"<answer>(.*?)</answer>", each[0]["content"]) for each in completions]
    return [float(bool(tag) and _number(tag[1]) == json.loads(one)) for tag, one in zip(found, key, strict=True)]


first_tag.batches = []
