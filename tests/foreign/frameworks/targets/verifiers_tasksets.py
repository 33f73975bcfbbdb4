"""Small tasksets. Imported in verifiers' interpreter."""

import verifiers.v1 as vf

PAIRS = [(40, 2), (5, 7), (100, 23), (60, 9), (30, 5)]


class Sum(vf.TaskData):
    answer: str


class Strict(vf.Task[Sum]):
    @vf.reward(weight=2)
    async def right(self, trace):
        return float(trace.last_reply == self.data.answer)


class PartlyInRuntime(Strict):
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


class InRuntime(vf.Task[Sum]):
    @vf.reward
    async def right(self, runtime):
        return 1.0


def sums(kind):
    class Sums(vf.Taskset[kind, vf.TasksetConfig]):
        def load(self):
            for a, b in PAIRS:
                yield kind(
                    Sum(prompt=f"What is {a} + {b}? Reply with the number alone.", answer=str(a + b)), self.config.task
                )

    return Sums


loose, brittle, in_runtime, partly_in_runtime = map(sums, (Loose, Brittle, InRuntime, PartlyInRuntime))
strict = sums(Strict)(vf.TasksetConfig())
