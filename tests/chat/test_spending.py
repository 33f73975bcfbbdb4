from concurrent.futures import ThreadPoolExecutor

import pytest
from chat.stand_in import APIS, DONE, WAIT, Raw, Says

from secondweek._errors import Halt
from secondweek._workplace.seat import Seat, Usage

PRICES = {"input_price": "2.50", "output_price": "10"}  # the stand-in's replies then cost $0.00035 each
CALL = Says(calls=[WAIT])


@pytest.mark.parametrize("api", APIS)
def test_tokens_and_cost_are_counted(server, env, task, api):
    seat = Seat(env.start(task))
    server.agent(api, CALL, DONE, **PRICES)(seat)
    assert seat.usage == Usage(200, 20, 700)


@pytest.mark.parametrize(
    ("cap", "spent", "requests"),
    [
        ({"max_cost": "0.001"}, Usage(), 3),
        ({"max_cost": "0.001"}, Usage(cost_microdollars=700), 1),
        ({"max_cost": "0"}, Usage(), 0),
        ({"max_total_tokens": 220}, Usage(), 2),
        ({"max_total_tokens": 220}, Usage(200, 20), 0),
    ],
)
def test_the_cap_halts_the_run_and_counts_what_was_spent_before(server, play, cap, spent, requests):
    with pytest.raises(Halt, match="cap is reached"):
        play(server.agent("chat", CALL, spent=spent, **PRICES, **cap))
    assert len(server.requests) == requests


def test_one_cap_holds_across_threads(server, env, task):
    agent = server.agent("chat", CALL, max_total_tokens=20 * 110)
    seats = [Seat(env.start(task)) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        endings = [pool.submit(agent, seat) for seat in seats]
    assert all(isinstance(ending.exception(), Halt) for ending in endings)
    assert 20 <= len(server.requests) <= 23
    assert sum(seat.usage.output_tokens for seat in seats) == 10 * len(server.requests)


def test_the_cap_binds_on_a_server_that_counts_nothing(server, play):
    uncounted = Raw(200, {"choices": [{"message": {"content": "Hello."}}]})
    with pytest.raises(Halt, match="cap is reached"):
        play(server.agent("chat", uncounted, max_total_tokens=500))
    assert len(server.requests) == 1
