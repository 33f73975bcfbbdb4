"""Checks a cluster's address before Ray sees it. Ray would retry a wrong one for minutes, or start a cluster."""

import os
import socket
from urllib.parse import urlsplit

from secondweek._errors import SecondweekError

_SECONDS = 10
# Ray speaks gRPC, so it answers this with a frame of HTTP/2's settings.
_GREETING, _SETTINGS_FRAME = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"\x04"


def check_address(address: str) -> None:
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
        is_sound = parts.scheme in ("", "ray") and not parts.path and "@" not in parts.netloc
    except ValueError:
        host, port, is_sound = None, None, False
    if not (is_sound and host and port):
        raise SecondweekError(
            "--ray takes the address of a running cluster: HOST:PORT as `ray start` prints it, or auto on one of "
            "its nodes. The dashboard's URL will not do."
        )
    try:
        with socket.create_connection((host, port), _SECONDS) as connection:
            if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true") and not _speaks_grpc(connection):
                raise OSError("something else listens there")
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SecondweekError(
            f"No Ray cluster answers at {address} ({cause}). Check the address, or start one: ray start --head"
        ) from None


def _speaks_grpc(connection: socket.socket) -> bool:
    connection.sendall(_GREETING)
    with connection.makefile("rb") as answer:
        return answer.read(4)[3:] == _SETTINGS_FRAME
