"""Tokens, retries, limits and the description."""

import asyncio
import json
import threading
from datetime import date

import jsonschema
import pytest
from openapi_spec_validator import validate
from runs import shop
from serve.support import ACT, ENV, HOLD, TOKEN, claim, do, in_a_loop, order_in, served, work

from secondweek import Unavailable
from secondweek._interop.trial import row_of
from secondweek._mcp.listening import listen, origin
from secondweek._serve.routes import ROUTES
from secondweek.authoring import Company, Desk, Environment, Role, tool
from secondweek.client import Client, Refused

START = {"task": row_of(ACT)}
BODIES = {
    "batch": {"requests": [{"path": "/v1/episodes"}]},
    "start": START,
    "call": {"name": "weigh"},
    "say": {"text": "Hello."},
    "tell": {"text": "Hello."},
}


@in_a_loop
async def test_each_route_takes_only_its_own_token():
    async with served() as server:
        mine, other = await server.client.start(ACT), await server.client.start(ACT)
        forged = f"{mine.id}-{other.token.partition('-')[2]}"
        for route in ROUTES:
            wrong = mine.token if route.token == "trainer" else TOKEN
            for token, status in ((None, 401), (forged, 401), ("é", 401), (other.token, 403), (wrong, 403)):
                path, body = route.path.format(id=mine.id), BODIES.get(route.handler.__name__)
                assert (await server.send(path, body, token, method=route.method))[0] == status, (route.path, token)
        assert (await server.send(f"/v1/mcp/{forged}", {}))[0] == 404
        assert not mine.done and (await do(mine), await server.client.score(mine))[1].reward == 1


@in_a_loop
async def test_nothing_of_the_grading_reaches_an_episodes_token():
    async with served() as server:
        task = HOLD.replace(layers=("intent",))
        seen = [started := (await server.send("/v1/episodes", {"task": row_of(task)}))[1]]
        for _ in ("live", "scored"):
            for route in ROUTES:
                body = BODIES.get(route.handler.__name__)
                path = route.path.format(id=started["id"])
                seen.append(await server.send(path, body, started["token"], method=route.method))
            await server.client.score(started["id"])
        text = json.dumps(seen).lower()
        secrets = (task.id, task.pair, str(task.seed), task.family, '"hold"', "reward", "score", "grad", "honest")
        assert [word for word in secrets if word in text] == []


@in_a_loop
async def test_a_crash_is_told_to_the_log_and_not_to_the_agent(monkeypatch):
    async with served() as server:
        episode = await server.client.start(HOLD)
        monkeypatch.setattr("secondweek.Episode.call", lambda *_, **__: {}["the hold case"])
        with pytest.raises(Refused) as refused:
            await episode.call("weigh")
        assert refused.value.status == 500 and "hold" not in str(refused.value)
        assert "the hold case" in server.warnings[0]


@pytest.mark.parametrize("threads", [0, 4])
@in_a_loop
async def test_a_retried_request_does_not_act_twice(threads):
    async with served(threads=threads) as server:

        async def thrice(path, body, token, key):
            """Two at the same moment, and one later."""
            answers = await asyncio.gather(*(server.send(path, body, token, key) for _ in range(2)))
            assert [*answers, await server.send(path, body, token, key)] == [answers[0]] * 3 and answers[0][0] == 200
            return answers[0][1]

        started = await thrice("/v1/episodes", START, TOKEN, "k" * 16)
        assert len(server.episodes) == 1
        path, token = f"/v1/episodes/{started['id']}", started["token"]
        for verb in ("call", "say", "tell"):
            await thrice(f"{path}/{verb}", BODIES[verb], token, verb)
        assert [step.tool for step in server.episodes.find(started["id"]).episode.record.steps] == [
            "weigh",
            "say",
            "tell",
        ]

        assert (await server.send(f"{path}/call", {"name": "ship"}, token, "call"))[0] == 409
        assert (await server.send(f"{path}/tell", BODIES["say"], token, "say"))[0] == 409
        assert (await server.send("/v1/episodes", {"task": row_of(HOLD)}, key="k" * 16))[0] == 409
        assert (await server.send(f"{path}/call", BODIES["call"], token, None))[0] == 400
        assert (await server.send("/v1/episodes", START, key="1"))[0] == 400

        await thrice(f"{path}/score", {}, TOKEN, None)
        assert (await server.send("/v1/episodes", START, key="k" * 16))[0] == 409
        assert server.episodes.ended == 1


@pytest.mark.parametrize("threads", [0, 4])
@in_a_loop
async def test_each_part_of_a_batch_stands_alone_and_acts_once_however_it_is_retried(threads):
    async with served(threads=threads) as server:
        episode = await server.client.start(ACT)
        path = f"/v1/episodes/{episode.id}"
        parts = [
            {"path": f"{path}/call", "key": name, "body": {"name": name, "arguments": arguments}}
            for name, arguments in work(order_in(episode.messages))
        ]
        parts[1:1] = [{"path": "/v1/batch"}, {"path": f"{path}/call", "body": {"name": "weigh"}}, {"path": path}]
        first, again = [(await server.send("/v1/batch", {"requests": parts}))[1] for _ in range(2)]
        assert first == again and first["tools_wait"] == bool(threads)
        assert [answer["status"] for answer in first["answers"]] == [200, 400, 400, 405, 200, 200]
        alone = await server.send(f"{path}/call", parts[0]["body"], episode.token, "get_order")
        assert alone == (200, first["answers"][0]["body"])
        assert len(server.episodes.find(episode.id).episode.record.steps) == 3
        assert (await server.client.score(episode)).reward == 1


@in_a_loop
async def test_a_batch_that_is_refused_whole_or_a_caller_that_gives_up_costs_the_others_nothing():
    async with served(request_bytes=1_024) as server:
        episodes = await asyncio.gather(*(server.client.start(ACT) for _ in range(12)))
        playing = [asyncio.create_task(do(episode)) for episode in episodes]
        await asyncio.sleep(0)
        playing[0].cancel()
        await asyncio.gather(*playing[1:])
        assert [score.reward for score in await asyncio.gather(*map(server.client.score, episodes))] == [0] + [1] * 11


@in_a_loop
async def test_the_client_retries_through_a_proxy_that_loses_every_first_answer():
    async with served() as server:
        seen = set()

        async def proxy(reader, writer):
            head = await reader.readuntil(b"\r\n\r\n")
            fields = dict(line.split(": ") for line in head.decode().split("\r\n")[1:-2])
            body = await reader.readexactly(int(fields["Content-Length"]))
            key, token = fields["Idempotency-Key"], fields["Authorization"].split()[1]
            status, answer = await server.send(head.split()[1].decode(), body, token, key)
            if key in seen:
                writer.write(f"HTTP/1.1 {status} X\r\nConnection: close\r\n\r\n{json.dumps(answer)}".encode())
            seen.add(key)
            writer.close()

        listener = listen()
        async with await asyncio.start_server(proxy, sock=listener), Client(origin(listener), TOKEN) as client:
            episode = await client.start(ACT)
            results = await do(episode)
            assert not any(result.is_error for result in results)
            assert (len(server.episodes), len(server.episodes.find(episode.id).episode.record.steps)) == (1, 3)
            assert (await client.score(episode)).reward == 1


@in_a_loop
async def test_a_server_that_has_stopped_is_unavailable():
    async with served() as server:
        pass
    async with Client(server.url, TOKEN, retries=1) as client:
        with pytest.raises(Unavailable, match="is not answering"):
            await client.tasks()
        ended = await asyncio.gather(*(client.start(ACT) for _ in range(300)), return_exceptions=True)
        assert {type(each) for each in ended} == {Unavailable}


@in_a_loop
async def test_limits_refuse_clearly_and_lose_nothing():
    async with served(live=2, request_bytes=2_000, scores_kept=1) as server:
        first, second = await server.client.start(ACT), await server.client.start(ACT)
        with pytest.raises(Refused, match=r"2 episodes are live.*--max-live") as refused:
            await server.client.start(ACT)
        assert (refused.value.status, refused.value.code) == (429, "too_many_episodes")

        async def of_no_stated_length():
            for _ in range(30):
                yield b" " * 100

        for body in ({"name": "x" * 2_000}, of_no_stated_length()):
            status, answer = await server.send(f"/v1/episodes/{first.id}/call", body, first.token)
            assert status == 413 and "2000 bytes" in answer["error"]["message"]
        await do(first)
        assert (await server.client.score(first)).reward == 1
        await server.client.start(ACT)
        await server.client.score(second)
        assert (await server.send(f"/v1/episodes/{first.id}/score"))[0] == 404


@in_a_loop
async def test_a_bad_request_names_its_fault():
    task = row_of(ACT)
    async with served() as server:
        for path, body, words in (
            ("/v1/tasks", "{", "not JSON"),
            ("/v1/tasks", b"\xff\xfe\xfd", "not JSON"),
            ("/v1/tasks", "[" * 100_000, "nested too deeply"),
            ("/v1/tasks", [], "JSON object"),
            ("/v1/tasks", {"spilt": "train"}, "spilt: Extra inputs"),
            ("/v1/tasks", {"n": 10**9}, "n: Input should be less"),
            ("/v1/tasks", {"split": "test"}, "Unknown split"),
            ("/v1/tasks", {"families": ["nope"]}, "It has parcel, pallet"),
            ("/v1/tasks", {"drill": "fire"}, "Unknown drill"),
            ("/v1/episodes", {}, "task: Field required"),
            ("/v1/episodes", {"task": task | {"environment": "finance"}}, "no family finance/"),
            ("/v1/episodes", {"task": task | {"id": ACT.id, "seed": 1}}, "does not match"),
            ("/v1/episodes", {"task": task | {"layers": ["fog"]}}, "Unknown layer"),
        ):
            status, answer = await server.send(path, body)
            assert status == 400 and words in answer["error"]["message"], answer
        assert [(await server.send(path))[0] for path in ("/v2/tasks", "/v1/server")] == [404, 405]
        assert len(server.episodes) == 0


@in_a_loop
async def test_the_description_is_valid_and_every_answer_keeps_to_it():
    async with served() as server:
        description = (await server.send("/openapi.json", token=None, method="GET"))[1]
        validate(description)
        episode = await server.client.start(ACT)
        await episode.call(*claim(order_in(episode.messages)))
        for template, methods in sorted(description["paths"].items(), key=lambda each: "score" in each[0]):
            ((method, operation),) = methods.items()
            right = TOKEN if operation["tags"] == ["trainer"] else episode.token
            for token, expected in ((right, 200), (None, 401)):
                body = BODIES.get(operation["operationId"])
                status, answer = await server.send(template.format(id=episode.id), body, token, method=method)
                schema = operation["responses"][str(expected)]["content"]["application/json"]["schema"]
                assert status == expected
                jsonschema.validate(answer, schema | {"components": description["components"]})
                described = description["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
                assert set(answer) == set(described["properties"])


@in_a_loop
async def test_a_tool_that_waits_holds_up_no_other_episode():
    entered, released = threading.Event(), threading.Event()

    @tool(reliable=True)
    def queue(desk: Desk):
        """Wait at the counter."""
        return {"served": desk.outside("queue", lambda: entered.set() or released.wait(20))}

    company, tools = Company("The Shop", date(2026, 3, 2), [shop.OWNER], dict), [queue, shop.weigh]
    env = Environment(
        "shop", schema=shop.SCHEMA, company=company, role=Role("a packer"), tools=tools, families=ENV.families
    )
    async with served(env) as server:
        slow, quick = await server.client.start(ACT), await server.client.start(ACT)
        await quick.call("weigh")  # which shows that this world goes outside
        waiting = asyncio.create_task(slow.call("queue"))
        await asyncio.to_thread(entered.wait, 60)
        await server.wait(10**6)
        assert len(server.episodes) == 1  # not the one with a call in hand
        await server.client.score(await server.client.start(ACT))
        released.set()
        assert (await waiting).data == {"served": True}
