"""Runs an audit's batches: in this process, in others, or on a cluster."""

import itertools
import multiprocessing
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

from secondweek._audit.native.batch import Batch, Tally, run_batch
from secondweek._cluster import away
from secondweek._cluster.cluster import Lost, bundle_for, connected
from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._loading import load


def tallies_of(env: Environment, batches: Sequence[Batch], workers: int | None, ray: str | None) -> Iterator[Tally]:
    """In the order of the batches, so that the same finding is kept wherever they ran."""
    if ray is not None:
        yield from _on_cluster(env, batches, workers, ray)
    elif (workers or 1) == 1 or env._loaded_from is None:
        yield from (run_batch(env, batch) for batch in batches)
    else:
        with ProcessPoolExecutor(min(workers or 1, len(batches)), multiprocessing.get_context("spawn")) as pool:
            try:
                yield from pool.map(_load_and_run, itertools.repeat(env._loaded_from), batches)
            finally:
                pool.shutdown(cancel_futures=True)


def _load_and_run(spec: str, batch: Batch) -> Tally:
    os.dup2(2, 1)  # an environment's prints must not spoil --json
    return run_batch(load(spec), batch)


def _on_cluster(env: Environment, batches: Sequence[Batch], workers: int | None, address: str) -> Iterator[Tally]:
    if (spec := env._loaded_from) is None:
        raise SecondweekError("A cluster loads the environment for itself. Give its name or path, not the object.")
    ended: dict[int, Tally] = {}
    given = 0
    with connected(address, bundle_for([spec])) as cluster:
        for (number, _, batch), tally in cluster.each(examine, ((n, spec, b) for n, b in enumerate(batches)), workers):
            if isinstance(tally, Lost):
                raise SecondweekError(f"{tally.why} It was auditing {batch.family}. Audit that without --ray.")
            ended[number] = tally
            while given in ended:
                yield ended.pop(given)
                given += 1


def examine(number: int, spec: str, batch: Batch) -> Tally:
    return run_batch(load(away.environment_here(spec)), batch)
