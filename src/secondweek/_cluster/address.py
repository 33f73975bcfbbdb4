"""Checks a cluster's address before Ray sees it. Ray would retry a wrong one for minutes, or start a cluster."""

import socket
from urllib.parse import urlsplit

from secondweek._errors import SecondweekError

_SECONDS = 10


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
        socket.create_connection((host, port), _SECONDS).close()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SecondweekError(
            f"No Ray cluster answers at {address} ({cause}). Check the address, or start one: ray start --head"
        ) from None
