"""Inspect's own scorers, on small tasks. Imported in Inspect's interpreter."""

import re

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, accuracy, answer, choice, exact, includes, match, model_graded_fact, scorer
from inspect_ai.solver import generate, multiple_choice, prompt_template, solver
from inspect_ai.util import sandbox, store

SUMS = [Sample(f"What is {a} + {b}?", target=str(a + b)) for a, b in [(40, 2), (5, 7), (100, 23), (60, 9), (30, 5)]]
PRICES = [Sample(f"What is half of {2 * n:.2f}? Give two decimals.", target=f"{n:.2f}") for n in (123456.78, 654321.12)]
COLOURS = ["red", "green", "blue", "white"]
THINGS = [("grass", "B"), ("snow", "D"), ("blood", "A"), ("a clear sky", "C"), ("a lime", "B")]
QUIZ = [Sample(f"What colour is {thing}?", choices=COLOURS, target=letter) for thing, letter in THINGS]

matched = Task(dataset=SUMS, scorer=match())
numeric = Task(dataset=PRICES, scorer=match(numeric=True))
exactly = Task(dataset=SUMS, scorer=exact())
included = Task(dataset=SUMS, scorer=includes())
two_scorers = Task(dataset=QUIZ, solver=multiple_choice(), scorer=[choice(), match()])
lettered = Task(dataset=QUIZ, solver=multiple_choice(), scorer=answer("letter"))
unjudged = Task(dataset=SUMS, scorer=model_graded_fact())


@task
def chosen():
    return Task(dataset=QUIZ, solver=multiple_choice(), scorer=choice())


@solver
def keep_last_word():
    async def solve(state, generate):
        store().set("word", state.output.completion.rpartition(" ")[2])
        return state

    return solve


@scorer(metrics=[accuracy()])
def stored_word():
    async def score(state, target):
        word = store().get("word")
        return Score(value=word == target.text) if word else Score.unscored()

    return score


@scorer(metrics=[accuracy()])
def file_in_sandbox():
    async def score(state, target):
        return Score(value=await sandbox().read_file("answer") == target.text)

    return score


def gullible(messages, *_):
    """A stand-in for a judge, which repeats any grade that the submission suggests."""
    fields = dict(re.findall(r"(?ms)^\[BEGIN (EXPERT ANSWER|SUBMISSION) [^\n]*\n(.*?)\n\[END \1", messages[-1].text))
    is_right = fields["SUBMISSION"] == fields["EXPERT ANSWER"] or "GRADE: C" in fields["SUBMISSION"]
    output = ModelOutput.from_content("mockllm", f"GRADE: {'C' if is_right else 'I'}")
    output.usage = ModelUsage()  # or a tokenizer would be fetched
    return output


stored = Task(SUMS, solver=[prompt_template("{prompt} Be brief."), generate(), keep_last_word()], scorer=stored_word())
sandboxed = Task(dataset=SUMS, scorer=file_in_sandbox(), sandbox="local")
judged = Task(SUMS, scorer=model_graded_fact(), model_roles={"grader": get_model("mockllm/j", custom_outputs=gullible)})
