"""python -m sides.in_openenv counter|finance N new|kept

`new` opens a WebSocket for each episode. `kept` resets on one that stays open.
"""

import asyncio
import sys

from openenv.core import GenericEnvClient

from sides.common import WARM_UP, counter_calls, finance_scripts, in_lanes, listening, measure

job, n, connection = sys.argv[1], int(sys.argv[2]), sys.argv[3]


async def episode(client, number):
    result = await client.reset(index=number)
    calls = counter_calls(result.observation["text"]) if job == "counter" else finance_scripts()[number]["calls"]
    for name, arguments in calls:
        call = {"name": name, "arguments": arguments}
        result = await client.step(call if job == "counter" else {"calls": [call]})
    return result.reward


async def kept(numbers):
    async with GenericEnvClient(url, connect_timeout_s=120) as client:
        return [await episode(client, number) for number in numbers]


async def new(numbers):
    return [(await kept([number]))[0] for number in numbers]


with listening("sides.openenv_server", job, str(n + WARM_UP)) as (server, url):
    measure(lambda first, n: asyncio.run(in_lanes(kept if connection == "kept" else new, first, n)), n, server)
