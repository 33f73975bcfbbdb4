"""Fresh requests for each service, crowded round the edges where its rules bite."""

import random
from collections.abc import Callable
from datetime import date, timedelta

from secondweek.authoring import Row

_EACH_ROUTE = 120
_ZONES = ("domestic", "europe", "world")


def _day(rng: random.Random) -> date:
    day = date(2026, 1, 1) + timedelta(rng.randrange(900))
    first = day.replace(day=1)
    return rng.choice((day, day, first, first - timedelta(1), first - timedelta(1)))


def _quote(rng: random.Random) -> Row:
    quantities = (rng.choice((99, 100, 101, rng.randint(1, 400))) for _ in range(rng.randint(1, 3)))
    return {
        "lines": [{"unit_cents": rng.randint(5, 9000), "quantity": quantity} for quantity in quantities],
        "coupon_percent": rng.choice((0, rng.randint(1, 60))),
        "country": rng.choice(("DE", "FR", "IE", "US")),
    }


def _late_fee(rng: random.Random) -> Row:
    due = _day(rng)
    paid = due + timedelta(rng.choice((rng.randint(-3, 8), rng.randint(6, 90))))
    return {"balance_cents": rng.randint(1000, 400_000), "due": str(due), "paid": str(paid)}


def _rate(rng: random.Random) -> Row:
    return {
        "weight_g": rng.choice((rng.randint(20, 9000), 250 * rng.randint(1, 30))),
        "size_cm": [rng.randint(5, 35) for _ in range(3)],
        "zone": rng.choice(_ZONES),
        "order_cents": rng.choice((7499, 7500, rng.randint(500, 20_000))),
    }


def _eta(rng: random.Random) -> Row:
    clock = rng.choice(("13:59", "14:00", "14:01", _clock(rng)[:5]))
    return {"ordered_at": f"{_day(rng)} {clock}", "zone": rng.choice(_ZONES)}


def _clock(rng: random.Random) -> str:
    return f"{rng.randrange(24):02d}:{rng.randrange(60):02d}" + rng.choice(("", f":{rng.randrange(60):02d}"))


def _fee(rng: random.Random) -> Row:
    vehicle = rng.choice(("car", "van", "motorcycle", "camper", "minibus", f"class-{rng.randint(5, 99)}"))
    return {"entered": _clock(rng), "left": _clock(rng), "vehicle": vehicle, "validation": rng.choice((0, 25, 50))}


def _signs(rng: random.Random) -> Row:
    sizes = {name: rng.choice((0, 40, rng.randint(10, 200))) for name in rng.sample("ABCDEF", rng.randint(1, 3))}
    levels = [{"name": k, "capacity": n, "parked": rng.choice((n, rng.randint(0, n)))} for k, n in sizes.items()]
    return {"levels": levels}


_BODIES: dict[str, dict[str, Callable[[random.Random], Row]]] = {
    "billing": {
        "POST /quote": _quote,
        "POST /prorate": lambda rng: {"monthly_cents": rng.randint(500, 90_000), "start": str(_day(rng))},
        "POST /late-fee": _late_fee,
        "POST /instalments": lambda rng: {
            "cents": rng.randint(1000, 900_000),
            "first_due": str(_day(rng)),
            "count": rng.randint(2, 6),
        },
    },
    "shipping": {
        "POST /rate": _rate,
        "POST /eta": _eta,
        "POST /pack": lambda rng: {"weights_g": [250 * rng.randint(1, 60) for _ in range(rng.randint(1, 8))]},
        "POST /recharge": lambda rng: {"cents": rng.randint(100, 9000), "sellers": rng.sample("abcdef", 4)},
    },
    "parking": {
        "POST /fee": _fee,
        "POST /permit": lambda rng: {"start": str(_day(rng)), "months": rng.randint(1, 24)},
        "POST /signs": _signs,
    },
}


def requests(service: str, seed: str) -> list[Row]:
    rng = random.Random(seed)
    return [{"route": route, "body": body(rng)} for route, body in _BODIES[service].items() for _ in range(_EACH_ROUTE)]
