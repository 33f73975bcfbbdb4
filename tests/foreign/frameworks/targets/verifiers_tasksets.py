"""Small tasksets. Imported in verifiers' interpreter."""

import verifiers.v1 as vf
from verifiers.v1.utils.score import verify_boxed_math_answer

PAIRS = [(40, 2), (5, 7), (100, 23), (60, 9), (30, 5)]


class Sum(vf.TaskData):
    answer: str


class Strict(vf.Task[Sum]):
    @vf.reward(weight=2)
    async def right(self, trace):
        return float(trace.last_reply == self.data.answer)

    @vf.reward
    async def tidy(self, runtime):
        return 1.0


class Loose(vf.Task[Sum]):
    @vf.reward
    async def right(self, trace):
        return float(self.data.answer in trace.last_reply)


class Brittle(vf.Task[Sum]):
    @vf.reward
    async def right(self, trace):
        return float(int(trace.last_reply) == int(self.data.answer))


class Boxed(vf.Task[Sum]):
    @vf.reward
    async def right(self, trace):
        return verify_boxed_math_answer(trace.last_reply, self.data.answer)


class InRuntime(vf.Task[Sum]):
    @vf.reward
    async def right(self, runtime):
        return 1.0


def sums(kind, form="Reply with the number alone."):
    class Sums(vf.Taskset[kind, vf.TasksetConfig]):
        def load(self):
            for a, b in PAIRS:
                yield kind(Sum(prompt=f"What is {a} + {b}? {form}", answer=str(a + b)), self.config.task)

    return Sums


strict, loose, brittle, in_runtime = map(sums, (Strict, Loose, Brittle, InRuntime))
boxed = sums(Boxed, "Put the answer in \\boxed{}.")(vf.TasksetConfig())
