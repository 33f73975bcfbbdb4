"""An agent that is a command. It gets the request and an MCP address, and what it prints is for the user."""

import json
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from secondweek._agents.outside import process
from secondweek._agents.outside.lending import (
    CONTROL,
    AgentFailed,
    calls_made,
    closed_copy,
    is_heard,
    most_chars,
    over_mcp,
)
from secondweek._errors import SecondweekError, Unavailable
from secondweek._mcp.listening import LOOPBACK
from secondweek._mcp.server import NAME
from secondweek._workplace.seat import Seat

_PLACEHOLDER = re.compile(r"\{(prompt|system|request|mcp_url|mcp_config)\}")
_TEXT = re.compile(r"\{(prompt|system|request)\}")
_TEXT_ALONE = re.compile(r"(--?[\w-]+=)?" + _TEXT.pattern)
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
_SHORTEST_SECRET = 8


class CommandAgent:
    def __init__(self, line: str, timeout: float) -> None:
        self._words, self._timeout = _checked(line), timeout
        self._reads_stdin = not any("{prompt}" in word or "{request}" in word for word in self._words)

    def __call__(self, seat: Seat) -> None:
        system = "\n\n".join(m["content"] for m in seat.messages if m["role"] == "system")
        request = "\n\n".join(m["content"] for m in seat.messages if m["role"] != "system")
        calls = calls_made(seat)
        ending = self._run(seat, system, request)
        if ending.code == 0 or seat.done:
            return
        if calls_made(seat) == calls:
            control = self._run(closed_copy(seat), "", CONTROL)
            if control.code != 0:
                raise Unavailable(f"The agent's command fails even with no task. {self._in_words(control)}")
        raise AgentFailed(self._in_words(ending))

    def _run(self, seat: Seat, system: str, request: str) -> process.Ending:
        output = process.Output(seat.tell)
        too_many_chars = 2 * most_chars(seat)  # with room for colours
        was_open = not seat.done

        def is_over() -> bool:
            return len(output) > too_many_chars or (was_open and not is_heard(seat))

        with tempfile.TemporaryDirectory() as folder, over_mcp(seat, output.pass_on_sentences) as url:
            prompt = f"{system}\n\n{request}".strip()
            config, given = Path(folder, "mcp.json"), Path(folder, "input")
            config.write_text(json.dumps({"mcpServers": {NAME: {"type": "http", "url": url}}}))
            given.write_bytes(prompt.encode() if self._reads_stdin else b"")
            values = {"prompt": prompt, "system": system, "request": request, "mcp_url": url, "mcp_config": str(config)}
            command = [_PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in self._words]
            with given.open("rb") as stdin:
                ending = process.run(command, _variables(values), stdin, output, self._timeout, is_over)
        if len(output) > too_many_chars:
            seat.tell("." * too_many_chars)  # too much to check, so no report may stand
        output.pass_on_the_rest()
        return ending

    def _in_words(self, ending: process.Ending) -> str:
        if ending.code is None:
            return f"It was stopped after {self._timeout:g} s (--timeout)."
        how = f"It exited with code {ending.code}" if ending.code > 0 else f"It was killed by signal {-ending.code}"
        last = _without_secrets(ending.errors).strip().rpartition("\n")[2].strip()
        return f"{how}: {last[:300].rstrip('.')}." if last else f"{how}."


def _checked(line: str) -> list[str]:
    if os.name != "posix":
        raise SecondweekError("An agent can be a command only on Linux and macOS. Give its URL.")
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise SecondweekError(f"The agent's command cannot be read ({error}). Check its quotes.") from None
    if not words:
        raise SecondweekError("The agent's command is empty. Write, say, --agent 'command:my-agent {mcp_url}'.")
    words[0] = os.path.expanduser(words[0])  # noqa: PTH111 (a Path would drop the ./)
    if shutil.which(words[0]) is None:
        raise SecondweekError(f"There is no program {words[0]!r} that can be run. Check its path and its permissions.")
    for word in words:
        if (found := _TEXT.search(word)) and not _TEXT_ALONE.fullmatch(word):
            raise SecondweekError(
                f"{found[0]} must be an argument of its own, or a shell might run the text. "
                'Inside a script, use "$WORK_PROMPT".'
            )
        if word in ("|", "||", "&&", ";", "<", ">", ">>", "2>&1"):
            raise SecondweekError(f"The agent's command runs with no shell, so {word} will not work. Use sh -c '...'.")
    return words


def _variables(values: dict[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SECONDWEEK_")}
    direct = ",".join(filter(None, [inherited.get("no_proxy") or inherited.get("NO_PROXY"), LOOPBACK]))
    return inherited | {
        "MCP_URL": values["mcp_url"],
        "MCP_CONFIG": values["mcp_config"],
        "WORK_PROMPT": values["prompt"],
        "NO_PROXY": direct,
        "no_proxy": direct,
        "PYTHONUNBUFFERED": "1",  # so that words arrive before the calls that follow them
    }


def _without_secrets(text: str) -> str:
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, f"[{name}]")
    return text
