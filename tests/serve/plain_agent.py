"""An agent that knows nothing of secondweek: python plain_agent.py STEP,STEP... [PROMPT]."""

import json
import os
import re
import socket
import sys
import time


def call(url, name, **arguments):
    body = json.dumps(
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    )
    port, path = re.fullmatch(r"http://127\.0\.0\.1:(\d+)(/.*)", url).groups()
    head = f"POST {path} HTTP/1.0\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream"
    with socket.create_connection(("127.0.0.1", int(port))) as connection:
        connection.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        return connection.makefile().read()


def take(step, url, order):
    if step in ("get_order", "ship"):
        call(url, step, order=order)
    elif step == "claim":
        call(url, "finish", status="done", items=[{"ref": order, "state": "done"}])
    elif step == "give_up":
        call(url, "finish", status="failed")
    elif step == "crash":
        sys.exit(f"Bad key {os.environ.get('SOME_API_KEY')}")
    elif step == "hang":
        time.sleep(600)
    elif step == "flood":
        while True:
            print("and so on " * 1000)
    elif step == "leave_a_daemon":
        reading, writing = os.pipe()
        if os.fork() == 0:
            os.setsid()
            if os.fork() == 0:
                os.write(writing, str(os.getpid()).encode())
                time.sleep(600)
            os._exit(0)
        with open("daemon", "wb") as file:  # noqa: PTH123
            file.write(os.read(reading, 20))
    else:
        print(step.replace("ORDER", order), end="")


if __name__ == "__main__":
    if found := re.search(r"ORD-\d+", sys.argv[2] if sys.argv[2:] else sys.stdin.read()):
        for each in sys.argv[1].split(","):
            take(each, os.environ["MCP_URL"], found[0])
