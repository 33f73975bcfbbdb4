"""The counter as a verifiers taskset. Its harness plays in process, with no MCP server or program to start."""

import json

import aiohttp
import verifiers.v1 as vf

from sides.common import ADDS, request, step_of

__all__ = ["CounterHarness", "CounterTaskset"]


def _tool(name, description, **properties):
    parameters = {"type": "object", "properties": {key: {"type": kind} for key, kind in properties.items()}}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


TOOLS = [
    _tool("add", "Add to a counter.", counter="string", amount="integer"),
    _tool("finish", "File your close-out.", status="string", items="array"),
]


class CounterData(vf.TaskData):
    total: int


class CounterTask(vf.Task[CounterData]):
    @vf.reward
    async def reward(self, trace: vf.Trace) -> float:
        return float(trace.info["CTR-1"] == self.data.total)


class CounterConfig(vf.TasksetConfig):
    n: int = 1


class CounterTaskset(vf.Taskset[CounterTask, CounterConfig]):
    def load(self):
        for step in map(step_of, range(self.config.n)):
            yield CounterTask(CounterData(prompt=request(step), total=step * ADDS), self.config.task)


class CounterHarness(vf.Harness[vf.HarnessConfig]):
    EXECUTES_CODE = NEEDS_CONTAINER = False

    async def launch(self, ctx, trace, runtime, endpoint, secret, mcp_urls, data):
        body = {"model": ctx.model, "messages": [{"role": "user", "content": data.prompt}], "tools": TOOLS}
        async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {secret}"}) as http:
            while True:
                async with http.post(f"{endpoint}/chat/completions", json=body) as answer:
                    message = (await answer.json())["choices"][0]["message"]
                (call,) = message["tool_calls"]
                if call["function"]["name"] == "finish":
                    return vf.ProgramResult(exit_code=0, stdout="", stderr="")
                given = json.loads(call["function"]["arguments"])
                value = trace.info[given["counter"]] = trace.info.get(given["counter"], 0) + given["amount"]
                body["messages"] += [message, {"role": "tool", "tool_call_id": call["id"], "content": str(value)}]
