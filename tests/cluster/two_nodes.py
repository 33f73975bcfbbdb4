"""Starts a two-node Ray cluster, then runs each command that comes on standard input: python two_nodes.py HIDDEN...

The nodes cannot see the HIDDEN folders. Ray looks for an outward address and for cloud metadata, so this refuses to
run where there is any network but loopback.
"""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

_NODES = """
import os, signal
from ray.cluster_utils import Cluster

cluster = Cluster()
for name, more in (("head", {"gcs_server_port": 6379, "include_dashboard": False}), ("second", {})):
    os.environ["NODE"] = name
    node = cluster.add_node(num_cpus=1, object_store_memory=80_000_000, node_ip_address="127.0.0.1", **more)
print("raylet", node.all_processes["raylet"][0].process.pid)
signal.pause()
"""


class GivesUp(BaseHTTPRequestHandler):
    """A stand-in for a model, on this loopback. It needs two requests for an episode, of 100 tokens each."""

    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        name, arguments = ("list_people", "{}") if len(messages) == 2 else ("finish", '{"status": "failed"}')
        call = {"id": "c", "type": "function", "function": {"name": name, "arguments": arguments}}
        choice = {"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
        reply = json.dumps({"choices": [choice], "usage": {"prompt_tokens": 90, "completion_tokens": 10}}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *arguments):
        pass


def start_nodes(hidden: list[str]) -> int:
    """Gives the process at the top of the second node."""
    walls = ["bwrap", "--dev-bind", "/", "/", "--chdir", "/"]
    walls += [word for folder in hidden for word in ("--tmpfs", folder)]
    log = Path.home() / "nodes.log"
    with log.open("w") as file:
        command = [*walls, sys.executable, "-c", _NODES]
        nodes = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    while not (started := re.search(r"^raylet (\d+)\n", log.read_text(), re.MULTILINE)):
        assert nodes.poll() is None, log.read_text()
        time.sleep(0.2)
    return int(started[1])


def main(hidden: list[str]) -> None:
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run this inside bwrap --unshare-net."
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", 8001), GivesUp).serve_forever, daemon=True).start()
    second = start_nodes(hidden)
    for line in sys.stdin:
        asked = json.loads(line)
        command = [sys.executable, "-m", "secondweek", *asked["arguments"]]
        with Path("/tmp/out").open("w+") as out, Path("/tmp/err").open("w+") as err:
            process = subprocess.Popen(command, cwd=asked["folder"], stdin=subprocess.DEVNULL, stdout=out, stderr=err)
            while asked["kill_second_at"] and process.poll() is None:
                if Path(asked["kill_second_at"]).exists():
                    kill_node(second)
                    break
                time.sleep(0.05)
            code = process.wait()
        print(json.dumps([code, Path("/tmp/out").read_text(), Path("/tmp/err").read_text()]), flush=True)


def kill_node(leader: int) -> None:
    """Every process of a node, as when its machine goes down. Workers have process groups of their own."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
        except OSError:
            continue
    family = [leader]
    for pid in family:
        family += [child for child, parent in parents.items() if parent == pid]
    for pid in family:
        try:
            os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            continue


if __name__ == "__main__":
    main(sys.argv[1:])
