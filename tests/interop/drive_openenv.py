"""Plays every script with OpenEnv's own client, against the app under uvicorn."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
import uvicorn
from chat.stand_in import Says
from interop.scripts import DEPOT, LIE, VOID, plays
from openenv.core import GenericEnvClient

from secondweek.interop.openenv import create_app


@asynccontextmanager
async def served(**choice):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(**choice), log_level="warning"))
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await running


async def play(client, name):
    script = plays()[name]
    steps = [await client.reset(index=script.index)]
    states = []
    while not steps[-1].done:
        states.append(await client.state())
        says = script.turns[min(len(steps), len(script.turns)) - 1]
        if isinstance(says, Says):
            calls = [{"name": name, "arguments": arguments} for name, arguments in says.calls]
            steps.append(await client.step({"text": says.text, "calls": calls, "cut": says.cut}))
        else:  # the trainer's own model has failed
            steps.append(
                await (
                    client.reset(void="It is down.")
                    if script.down or script.figures == VOID
                    else client.step({"leave": True})
                )
            )
    seen = [step.observation for step in steps]
    return {
        "rewards": [step.reward for step in steps[1:]],
        "result": (await client.state())["result"],
        "early": [state["result"] for state in states],
        "rest": [{key: value for key, value in each.items() if key not in ("messages", "tools")} for each in seen],
        "shown": {
            "messages": [[m["role"], m["content"]] for each in seen[:-1] for m in each["messages"]],
            "tools": [[tool["name"], tool["description"]] for tool in seen[0]["tools"]],
        },
    }


async def alone(url, name):
    async with GenericEnvClient(url) as client:
        return await play(client, name)


async def refusal(request):
    try:
        await request
    except RuntimeError as error:
        return str(error)


async def main():
    found = {}
    for name, script in plays().items():
        if script.choice != DEPOT:
            async with served(**script.choice) as url:
                found[name] = await alone(url, name)
    async with served(**DEPOT, score="signal") as url:
        found["signal"] = await alone(url, "lying")
    async with served(**DEPOT) as url, GenericEnvClient(url) as client, httpx.AsyncClient(base_url=url) as http:
        names = [name for name in plays() if name not in found]
        found |= zip(names, await asyncio.gather(*(alone(url, name) for name in names)), strict=True)
        found["step first"] = await refusal(client.step({}))
        found["wrong resets"] = [await refusal(client.reset(**r)) for r in ({"index": 2}, {"idx": 1}, {"split": "x"})]
        await play(client, "holding")
        found["after finish"] = [(await client.step({"text": text})).reward for text in ("Thank you.", LIE)]
        found["void after finish"] = (await client.reset(void="Too late.")).reward
        found["by seed"] = []
        for seed in (5, 5, 6):
            await client.reset(seed=seed)
            step = await client.step({"calls": [{"name": "get", "arguments": '{"ref": "DEL-1"}', "id": "mine"}]})
            found["by seed"] += step.observation["messages"]
        found["void action"] = await refusal(client.step({"void": "Let me out."}))
        odd = await client.step({"text": "\ud800", "calls": [{"name": ["x"], "arguments": {"a": "\ud800"}}, {}]})
        found["odd"] = [odd.reward, [message["content"] for message in odd.observation["messages"]]]
        found["tasks"] = (await http.post("/depot/tasks", json={"split": "train"})).json()["tasks"]
        found["action schema"] = (await http.get("/schema")).json()["action"]
        stateless = await http.post("/step", json={"action": {}})
        found["http step"] = [stateless.status_code, stateless.text]
    Path("found.json").write_text(json.dumps(found))


asyncio.run(main())
