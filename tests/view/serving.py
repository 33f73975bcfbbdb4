"""The real server, in a thread, on a free loopback port; and what its pages say."""

import socket
import threading
from dataclasses import dataclass
from html.parser import HTMLParser
from http.client import HTTPConnection, HTTPMessage

import uvicorn

from secondweek._view.server import application


class Page(HTMLParser):
    """`text` has all white space as single spaces. `tags` has each opening tag, with its attributes."""

    def __init__(self, html):
        super().__init__()
        self.tags, self._words = [], []
        self.feed(html)
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._words.append(" " if tag in ("p", "td", "div", "li", "b", "br", "small", "h2") else "")

    def handle_data(self, data):
        self._words.append(data)

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


@dataclass
class Reply:
    status: int
    headers: HTTPMessage
    body: str

    @property
    def page(self):
        return Page(self.body)


def fetch(port, path, method="GET", headers=None):
    connection = HTTPConnection("127.0.0.1", port, timeout=90)
    try:
        connection.request(method, path, headers=headers or {})
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers, reply.read().decode("utf-8-sig"))
    finally:
        connection.close()


class Viewer:
    def __init__(self, root):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._server = uvicorn.Server(uvicorn.Config(application(root.resolve()), lifespan="off", log_config=None))
        self._thread = threading.Thread(target=self._server.run, args=([self._listener],), daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._server.should_exit = self._server.force_exit = True
        self._thread.join(60)
        self._listener.close()

    def get(self, path, method="GET", **headers):
        return fetch(self.port, path, method, headers)

    def page(self, path):
        """As it stands once the server has read all that it wants to."""
        while True:
            reply = self.get(path, **{"X-Following": "1"})
            assert reply.status == 200, reply.page.text
            if (page := reply.page).values("data-again") != ["100"]:
                return page

    def text(self, path):
        return self.page(path).text
