"""secondweek tasks"""

import dataclasses
from typing import Annotated

from typer import Option

from secondweek._cli.options import AsJson, CleanRoom, Drill, Env, Families, Layers, Seed, Split
from secondweek._cli.terminal import print_json, stray_output_to_stderr, table


def tasks(
    env: Env,
    n: Annotated[int, Option("-n", "--tasks", help="How many. An odd number is rounded up to whole pairs.")] = 20,
    split: Split = "train",
    layers: Layers = "all",
    family: Families = None,
    clean_room: CleanRoom = False,
    drill: Drill = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """List the tasks that `run` plays with the same options."""
    from secondweek._loading import load

    with stray_output_to_stderr():
        found = load(env).tasks(n, split, layers, seed, families=family or None, clean_room=clean_room, drill=drill)
    numbered = enumerate(found, 1)
    if as_json:
        print_json({"tasks": [{"number": i, "id": t.id, "pair": t.pair, **dataclasses.asdict(t)} for i, t in numbered]})
        return
    rows: list[tuple[object, ...]] = [("#", "task", "family", "case", "watched", "layers", "drill")]
    for i, t in numbered:
        watched, on = "yes" if t.watched else "no", ",".join(t.layers) or "none"
        rows.append((i, t.id, t.family, t.case, watched, on, t.drill or "none"))
    table(rows if drill else [row[:-1] for row in rows])
