"""All output passes through here, so that an agent's or a file's text is never more than text."""

import json
import os
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress

import typer


def inert(text: str) -> str:
    """One line, with whatever a terminal might obey written as a JSON escape."""
    return text if text.isprintable() else "".join(c if c.isprintable() else _escaped(c) for c in text)


def say(text: str = "", colour: str | None = None, *, bold: bool = False, err: bool = False) -> None:
    text = "\n".join(map(inert, text.split("\n")))
    _write(typer.style(text, fg=colour, bold=bold) if colour or bold else text, err)


def warn(text: str) -> None:
    say(f"Warning: {inert(text)}", "yellow", err=True)


def paragraph(lead: str, text: str, colour: str | None = None, *, bold: bool = False) -> None:
    """Wrapped and indented under its lead, so that no line of it can pass for one of ours."""
    indent = " " * len(lead)
    for line in text.split("\n"):
        room = max(width() - len(lead), 20)
        for part in textwrap.wrap(inert(line), room, break_on_hyphens=False, break_long_words=False):
            say(lead + part, colour, bold=bold)
            lead = indent


def table(rows: Sequence[Sequence[object]], *, heading: bool = True) -> None:
    cells = [[inert(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        say(
            "  ".join(cell.ljust(room) for cell, room in zip(row, widths, strict=True)).rstrip(),
            bold=heading and number == 0,
        )


def width() -> int:
    return min(shutil.get_terminal_size((120, 24)).columns, 140)


def shortened(text: str, room: int) -> str:
    text = inert(text)
    return text if len(text) <= room else text[: max(room - 3, 10)] + "..."


def figure(value: float | None) -> str:
    """Two decimals, or as many as it takes not to pass for 0 or 1."""
    if value is None:
        return "-"
    return next((f"{value:.{n}f}" for n in range(2, 7) if value in (0, 1) or round(value, n) not in (0, 1)), f"{value}")


def command(*words: object) -> str:
    return inert(shlex.join(["secondweek", *map(str, words)]))


def print_json(value: object) -> None:
    from secondweek._runs.lines import dumps

    _write(dumps(value), err=False)


def report_failure(message: str, *, as_json: bool = False) -> None:
    say(f"Error: {inert(message)}", "red", err=True)
    if as_json:
        with suppress(OSError):
            _write(json.dumps({"error": message}), err=False)


@contextmanager
def stray_output_to_stderr() -> Iterator[None]:
    """Around users' code, whose prints and child processes would otherwise spoil `--json`."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        with suppress(OSError, ValueError):
            if sys.__stdout__:
                sys.__stdout__.flush()
        os.dup2(kept, 1)
        os.close(kept)


def _escaped(character: str) -> str:
    return "\\u007f" if character == "\x7f" else json.dumps(character)[1:-1]


def _write(text: str, err: bool) -> None:
    stream = sys.stderr if err else sys.stdout
    encoding = getattr(stream, "encoding", None) or "utf-8"
    try:
        typer.echo(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)
    except OSError as error:
        # Or Python would try again, and complain, on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not err and not isinstance(error, BrokenPipeError):  # a reader such as `head` may leave when it likes
            raise OSError(error.errno, error.strerror, "standard output") from None
