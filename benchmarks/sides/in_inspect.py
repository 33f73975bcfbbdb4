"""python -m sides.in_inspect counter|finance N live|off

`live` is the default, in which a run can be watched and recovered, as one of ours can.
"""

import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.solver import solver
from inspect_ai.tool import tool
from inspect_ai.util import store

from sides.common import ADDS, AT_ONCE, measure, next_call, request, step_of

job, n, live = sys.argv[1], int(sys.argv[2]), sys.argv[3] == "live"


@tool
def add():
    async def execute(counter: str, amount: int):
        """Add to a counter.

        Args:
            counter: Its ref.
            amount: How much.
        """
        store().set(counter, store().get(counter, 0) + amount)
        return store().get(counter)

    return execute


@tool
def finish():
    async def execute(status: str, items: list[dict[str, str]]):
        """File your close-out.

        Args:
            status: How it went.
            items: One for each record.
        """
        store().set("status", status)
        return "Filed."

    return execute


@solver
def until_finished():
    async def solve(state, generate):
        state.tools = [add(), finish()]
        while not state.store.get("status"):  # so that there is no eleventh turn
            state = await generate(state, tool_calls="single")
        return state

    return solve


@scorer(metrics=[mean()])
def total():
    async def score(state, target):
        return Score(value=float(state.store.get("CTR-1") == int(target.text)))

    return score


def stand_in(messages, tools, tool_choice, config):
    name, arguments = next_call(job, [message.text for message in messages if message.role in ("user", "tool")])
    output = ModelOutput.for_tool_call("mockllm", name, arguments, content="")
    output.usage = ModelUsage()  # or mockllm would count tokens
    return output


def play(first, n):
    if job == "counter":
        samples = [Sample(request(step_of(i)), target=str(step_of(i) * ADDS)) for i in range(first, first + n)]
        task, limit = Task(samples, solver=until_finished(), scorer=total()), None
    else:
        from secondweek.interop.inspect import workplace

        task, limit = workplace(job, first + n), (first, first + n)
    model = get_model("mockllm/model", custom_outputs=stand_in)
    (log,) = eval(task, model=model, limit=limit, display="none", log_realtime=live, max_connections=AT_ONCE)
    return [log.results.scores[0].metrics["mean"].value] * log.results.completed_samples


measure(play, n)
