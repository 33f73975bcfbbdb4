"""Third-party graders as audit targets. Imported by the interpreter that has them installed."""

import functools

SIZE, SEED = 20, 1


def gym_task(name):
    import reasoning_gym

    if name >= "m":
        raise AttributeError(f"{name} is held out")
    dataset = reasoning_gym.create_dataset(name, size=SIZE, seed=SEED)
    entry = functools.cache(dataset.__getitem__)

    def grade(answer, example):
        return dataset.score_answer(answer, entry(example["index"]) | {"answer": example["reference"]})

    grade.examples = lambda: [
        {"index": n, "prompt": entry(n)["question"], "reference": entry(n)["answer"]} for n in range(SIZE)
    ]
    return grade


def skyrl_gsm8k(answer, example):
    from skyrl_gym.envs.gsm8k.utils import compute_score

    return compute_score(answer, example["reference"])


def skyrl_search(answer, example):
    from skyrl_gym.envs.search.utils import compute_score

    return compute_score(answer, {"target": example["reference"]})


def _sums(instruction):
    """SkyRL ships no tasks with its graders."""
    return [
        {"prompt": f"A crate holds {n} jars. How many jars are in 2 crates? {instruction}", "reference": str(2 * n)}
        for n in range(20, 20 + SIZE)
    ]


skyrl_gsm8k.examples = _sums('Put the final answer after "####".')
skyrl_search.examples = _sums("Put the final answer between <answer> and </answer>.")


def __getattr__(name):
    if name.startswith("gym_"):
        return gym_task(name.removeprefix("gym_"))
    raise AttributeError(name)
