"""Runs the llama-server that setup-llama.sh installed, on a free loopback port, and keeps episodes short."""

import http.client
import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from secondweek._workplace.seat import Usage

CACHE = Path(os.environ.get("SECONDWEEK_TEST_CACHE") or Path.home() / ".cache/secondweek-tests")
SERVER, WEIGHTS = CACHE / "llama/bin/llama-server", CACHE / "smollm2-135m.gguf"


@contextmanager
def llama_server(*options, threads=1):
    """Yields the base URL."""
    if not (SERVER.exists() and WEIGHTS.exists()):
        raise RuntimeError(f"llama-server or its model is not in {CACHE}. Run `make llama-server`.")
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    command = [SERVER, "--model", WEIGHTS, "--host", "127.0.0.1", "--port", port, "--threads", threads]
    # conda-forge's CPU build writes several times faster this way, once the prompt is long.
    command += ["--flash-attn", "off", "--cache-type-k", "f32", "--cache-type-v", "f32"]
    command += ["--parallel", 1, "--ctx-size", 8192, "--seed", 0, "--jinja", "--cache-ram", 0, *options]
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([str(part) for part in command], stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 120
            while not _is_ready(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"llama-server did not start:\n{log.read()[-2000:].decode('latin-1')}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
            process.wait()


def _is_ready(port):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


class FirstTurns:
    """A chat agent that leaves after so many replies. `turns` and `usage` are those of its latest episode."""

    def __init__(self, agent, limit):
        self._agent, self._limit = agent, limit
        self.turns, self.usage = 0, Usage()

    def __call__(self, seat):
        self.turns = 0
        try:
            with suppress(_OutOfTurns):
                replace(self._agent, model=self)(seat)
        finally:
            self.usage = seat.usage

    def reply(self, messages, **asked):
        if self.turns == self._limit:
            raise _OutOfTurns
        self.turns += 1
        return self._agent.model.reply(messages, **asked)


class _OutOfTurns(Exception):
    pass
