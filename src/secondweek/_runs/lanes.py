"""Plays jobs side by side. A lane is a thread that plays them itself, or waits on a worker process."""

import threading
from collections.abc import Callable, Iterable, Sequence

from secondweek._errors import Halt
from secondweek._runs.playing import Job
from secondweek._runs.worker import Worker

Player = Callable[[Job], bytes]


def play_all(jobs: Iterable[Job], players: Sequence[Player], keep: Callable[[bytes], None]) -> None:
    """`keep` gets each line as its episode ends, one at a time.

    After an error, the episodes in hand are finished and kept, and the first error is raised.
    Ctrl-C waits for nothing, and keeps nothing more.
    """
    waiting = iter(jobs)
    lock = threading.Lock()
    errors: list[BaseException] = []
    abandoned = threading.Event()

    def lane(player: Player) -> None:
        try:
            while not errors and not abandoned.is_set():
                with lock:
                    job = next(waiting, None)
                if job is None:
                    return
                line = player(job)
                with lock:
                    if not abandoned.is_set():
                        keep(line)
        except BaseException as error:
            errors.append(error)
        finally:
            if isinstance(player, Worker):
                player.close()

    # Daemons, as a request to a model cannot be called back, and may take minutes.
    threads = [threading.Thread(target=lane, args=(player,), daemon=True) for player in players]
    try:
        for thread in threads:
            try:
                thread.start()
            except RuntimeError:
                raise Halt(f"This machine cannot run {len(threads)} workers. Try fewer --workers.") from None
        for thread in threads:
            while thread.is_alive():
                thread.join(0.2)  # a signal that lands on another thread does not end an endless wait
    finally:
        with lock:
            abandoned.set()
        for player in players:
            if isinstance(player, Worker):
                player.kill()
    if errors:
        raise errors[0]
